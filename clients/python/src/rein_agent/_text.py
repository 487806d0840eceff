"""The text that events add to an answer, where a retry or a restart has the model write a reply again."""

from ._values import Event, Record


class AnswerText:
    def __init__(self) -> None:
        self._reply = ""
        # What the reader has of a reply that was cut off, until the new one has passed it or left it.
        self._ahead = ""

    def event(self, record: Record) -> Event:
        event = Event(record)
        is_reply = event.type in ("message_start", "message_end") and record["message"].get("role") == "assistant"
        if is_reply and event.type == "message_start":
            self._ahead, self._reply = self._ahead or self._reply, ""
        elif event.type == "agent_settled" or (is_reply and not is_cut_off(record)):
            self._ahead = self._reply = ""
        elif event.text:
            event.text = self._add(event.text)
        return event

    def _add(self, delta: str) -> str:
        self._reply += delta
        if not self._ahead:
            return delta
        if self._ahead.startswith(self._reply):
            return ""
        ahead, self._ahead = self._ahead, ""
        return self._reply[len(ahead) :] if self._reply.startswith(ahead) else f"\n\n{self._reply}"


def is_cut_off(end: Record) -> bool:
    return bool(end.get("interrupted")) or end["message"].get("stopReason") == "error"
