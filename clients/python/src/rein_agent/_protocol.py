"""What the two agents share: records to write, and the meaning of those read. It does no waiting."""

import inspect
import itertools
import json
import logging
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from os import PathLike
from typing import Any, get_type_hints

from ._content import Content, Image, prompt_image
from ._text import AnswerText
from ._typed import Fields, load, load_fields, plain, schema_of, schema_of_fields
from ._values import Budget, Event, PromptError, Record, ReinError, Result

Function = Callable[..., Any]
FilePath = str | PathLike[str]

MAX_LINE_BYTES = 64 * 1024 * 1024
DIALOGS = ("select", "confirm", "input", "editor")

log = logging.getLogger("rein_agent")


def encode(record: Record) -> bytes:
    line = json.dumps(record, default=plain, allow_nan=False).encode()
    # Rein's error for such a line has no id, so nothing would ever answer it.
    if len(line) > MAX_LINE_BYTES:
        raise ReinError(f"A record may have {MAX_LINE_BYTES} bytes at most, and this has {len(line)}.")
    return line + b"\n"


def decode(line: bytes) -> Record:
    try:
        record: Record = json.loads(line)
    except RecursionError:
        # A session's tree nests once for each entry. The command fails, and the agent goes on.
        if not (head := re.match(rb'\{"id":"(\d+)","type":"response"', line)):
            raise
        error = "The response is nested too deeply for Python. For a long session, use get_entries."
        return {"id": head[1].decode(), "type": "response", "success": False, "error": error}
    return record


def data_of(response: Record) -> Any:
    if not response["success"]:
        raise ReinError(response["error"])
    return response.get("data")


def prompt_fields(text: str, images: Sequence[Image], budget: Budget | None, output: Any) -> Record:
    check_lists(images=images)
    fields = {"message": text, "wait": True, "images": [prompt_image(each) for each in images]}
    if budget:
        milliseconds = budget.max_seconds and budget.max_seconds * 1000
        limits = {"maxTurns": budget.max_turns, "maxCost": budget.max_cost, "maxTimeMs": milliseconds}
        fields["budget"] = {name: limit for name, limit in limits.items() if limit is not None}
    if output is not None:
        fields["output"] = schema_of(output)
    return fields


def outcome(data: Record, output: Any = None) -> Any:
    if "warning" in data:
        log.warning("%s", data["warning"])
    usage = data["usage"]
    result = Result(data["text"], data["reason"], data.get("error"), usage["totalTokens"], usage["cost"]["total"])
    if not data["ok"] or (output is not None and "value" not in data):
        raise PromptError(result)
    return result if output is None else load(output, data["value"])


class Tool:
    """A function, described by its name, docstring and annotations."""

    def __init__(self, function: Function) -> None:
        described = function.func if isinstance(function, partial) else function
        bound = function.keywords if isinstance(function, partial) else {}
        hints = get_type_hints(described, include_extras=True)
        self.function = function
        self.name = described.__name__
        self.fields: Fields = {
            name: (hints.get(name, Any), parameter.default is parameter.empty)
            for name, parameter in inspect.signature(function).parameters.items()
            if name not in bound and parameter.kind not in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD)
        }
        self.declaration = {
            "name": self.name,
            "description": inspect.getdoc(described) or self.name,
            "parameters": schema_of_fields(self.fields),
        }

    def __call__(self, args: Record) -> Any:
        return self.function(**load_fields(self.fields, args))


@dataclass
class Request:
    """Something that Rein waits for. `call` runs the user's function, and may give an awaitable."""

    head: Record
    call: Callable[[], Any]
    fields: Callable[[Any], Record]

    def answer(self, value: Any) -> bytes:
        return encode(self.head | self.fields(value))

    def failure(self, error: Exception) -> bytes:
        return encode(self.head | {"error": f"{type(error).__name__}: {error}"})


class Protocol:
    def __init__(
        self,
        tools: Sequence[str | Function],
        hooks: Mapping[str, Function],
        commands: Mapping[str, Function],
        on_dialog: Function | None,
    ) -> None:
        self.tools: dict[str, Tool] = {}
        for tool in [Tool(each) for each in tools if not isinstance(each, str)]:
            if self.tools.setdefault(tool.name, tool) is not tool:
                raise ValueError(f'Two tools have the name "{tool.name}".')
        self.hooks = hooks
        self.commands = commands
        self.content = Content()
        self.text = AnswerText()
        self.on_dialog = on_dialog
        self.output: Any = None
        self.ids = map(str, itertools.count())

    def command(self, kind: str, fields: Record) -> tuple[str, bytes]:
        key = next(self.ids)
        return key, encode(fields | {"type": kind, "id": key})

    def setup(self) -> list[tuple[str, Record]]:
        commands = [{"name": name, "description": inspect.getdoc(each) or ""} for name, each in self.commands.items()]
        return [
            ("set_tools", {"tools": [tool.declaration for tool in self.tools.values()]}),
            ("set_hooks", {"events": [*self.hooks, "tool_call"]}),
            *([("set_commands", {"commands": commands})] if commands else []),
        ]

    def request(self, record: Record) -> Request | None:
        """What a record asks of this program, if anything."""
        kind = record["type"]
        head = {"type": kind.replace("_request", "_response"), "id": record.get("id")}
        if kind == "tool_request":
            return Request(head, lambda: self.tools[record["toolName"]](record["args"]), self.tool_fields)
        if kind == "command_request":
            return Request(head, lambda: self.commands[record["name"]](record["args"]), command_fields)
        if kind == "hook_request":
            return Request(head, lambda: self.hook(Event(record["event"])), lambda value: {"result": value})
        if kind == "extension_ui_request" and record["method"] in DIALOGS:
            name = "confirmed" if record["method"] == "confirm" else "value"
            return Request(head, lambda: self.on_dialog and self.on_dialog(Event(record)), lambda value: {name: value})
        return None

    def tool_fields(self, value: Any) -> Record:
        return {"content": self.content.of(value)}

    def hook(self, event: Event) -> Any:
        if event.type != "tool_call" or event["toolName"] != "submit_result" or self.output is None:
            function = self.hooks.get(event.type)
            return function(event) if function else None
        # A class may check more than its schema says, and the model should hear of that too.
        is_object = schema_of(self.output).get("type") == "object"
        try:
            load(self.output, event["input"] if is_object else event["input"].get("value"))
        except Exception as problem:
            return {"block": True, "reason": f"The result is not valid: {problem}"}
        return None


def check_lists(**options: object) -> None:
    """A string is a sequence too, even to a type checker, and would be taken letter by letter."""
    for name, value in options.items():
        if isinstance(value, str):
            raise TypeError(f"{name} must be a list, such as [{value!r}].")


def command_fields(value: Any) -> Record:
    if not isinstance(value, str | None):
        raise TypeError(f"A command returns a prompt or None, not {type(value).__name__}.")
    return {"prompt": value}
