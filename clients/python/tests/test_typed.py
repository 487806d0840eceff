from __future__ import annotations

import json
from dataclasses import dataclass, field
from decimal import Decimal
from enum import Enum
from typing import Annotated, Literal, TypedDict

import pytest

from rein_agent._typed import load, plain, schema_of


class Colour(Enum):
    RED = "red"


class Note(TypedDict, total=False):
    text: Annotated[str, "What to say"]


@dataclass
class Tree:
    size: Decimal | None
    children: list[Tree] = field(default_factory=list)


@pytest.mark.parametrize(
    ("kind", "value"),
    [
        (Tree, Tree(Decimal("1.10"), [Tree(None)])),
        (dict[int, set[Colour]], {1: {Colour.RED}}),
        (tuple[str, float], ("a", 1.0)),
        (list[int | bool | Literal["x"] | Note], [1, True, "x", {"text": "hi"}]),
    ],
)
def test_values_survive_json(kind, value):
    json.dumps(schema_of(kind))
    assert repr(load(kind, json.loads(json.dumps(value, default=plain)))) == repr(value)


def test_schemas_describe_optional_and_recursive_fields():
    text = {"type": "string", "description": "What to say"}
    assert schema_of(Note) == {"type": "object", "properties": {"text": text}, "required": []}
    tree = schema_of(Tree)["$defs"]["Tree"]
    assert (tree["required"], tree["properties"]["children"]["items"]) == (["size"], {"$ref": "#/$defs/Tree"})


def test_a_type_without_a_json_form_is_refused():
    with pytest.raises(TypeError, match="complex"):
        schema_of(list[complex])
