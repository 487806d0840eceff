from dataclasses import dataclass
from functools import cached_property
from typing import Any

Record = dict[str, Any]


@dataclass(frozen=True)
class Budget:
    """Limits for one prompt. `max_cost` is in US dollars."""

    max_turns: int | None = None
    max_cost: float | None = None
    max_seconds: float | None = None


@dataclass(frozen=True)
class Result:
    """How a prompt ended. `reason` is done, handled, error, aborted or budget."""

    text: str
    reason: str
    error: str | None
    tokens: int
    cost: float


class Event(dict[str, Any]):
    """An event, with the fields that the protocol gives it."""

    @property
    def type(self) -> str:
        return str(self["type"])

    @cached_property
    def text(self) -> str:
        """What this event adds to the answer. Most add nothing."""
        update = self.get("assistantMessageEvent", {})
        return str(update["delta"]) if update.get("type") == "text_delta" else ""


class ReinError(Exception):
    """Rein refused a command, or its process has ended."""


class PromptError(ReinError):
    """A prompt failed, was aborted or ran out of budget. The agent can go on."""

    def __init__(self, result: Result) -> None:
        super().__init__(result.error or "The prompt ended without a result.")
        self.result = result
