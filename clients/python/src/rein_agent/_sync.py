import math
import os
import subprocess
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Sequence
from contextlib import contextmanager, suppress
from typing import Any, TypeVar, overload

from ._base import KILL_AFTER_SECONDS, BaseAgent
from ._calls import call_within
from ._content import Image
from ._protocol import Request, data_of, decode, outcome, prompt_fields
from ._stream import Stream
from ._values import Budget, Event, Record, ReinError, Result

T = TypeVar("T")

# Rein's clock starts a moment after this one, and should end the prompt before the model hears of a timeout.
MARGIN_SECONDS = 0.1
LATE_HOOK_SECONDS = 1.0


class Agent(BaseAgent):
    """One conversation, for a `with` block. Tools and hooks run one at a time, in the thread that waits."""

    _process: Any = None
    _events: deque[Event] | None = None
    _deadline = math.inf

    def __enter__(self) -> "Agent":
        self._process = self._start()
        self._responses: dict[str, Record] = {}
        self._reading = threading.RLock()
        try:
            for kind, fields in self._setup():
                self.command(kind, **fields)
        except BaseException:
            self.close()
            raise
        return self

    def _start(self) -> Any:
        if self._server:
            return self._connect(self._server).as_process()
        argv, options = self._argv(), self._spawn_options()
        try:
            return subprocess.Popen(argv, **options)
        finally:
            os.close(options["stderr"])

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Aborts what is running, and waits until the session is saved. On a server, a run goes on."""
        process, self._process = self._process, None
        if process:
            try:
                process.communicate(timeout=KILL_AFTER_SECONDS)
            except subprocess.TimeoutExpired:
                process.kill()
                process.wait()
            self._protocol.content.close()

    @overload
    def prompt(
        self, text: str, *, output: None = None, images: Sequence[Image] = (), budget: Budget | None = None
    ) -> Result: ...
    @overload
    def prompt(
        self, text: str, *, output: type[T], images: Sequence[Image] = (), budget: Budget | None = None
    ) -> T: ...
    @overload
    def prompt(
        self, text: str, *, output: object, images: Sequence[Image] = (), budget: Budget | None = None
    ) -> Any: ...
    def prompt(
        self, text: str, *, output: object = None, images: Sequence[Image] = (), budget: Budget | None = None
    ) -> Any:
        """Runs a prompt to its end, and gives its `Result`, or a value of the type `output`."""
        with self._run(prompt_fields(text, images, budget, output), output, budget) as key:
            return outcome(self._response(key), output)

    @overload
    def stream(
        self, text: str, *, output: None = None, images: Sequence[Image] = (), budget: Budget | None = None
    ) -> Stream[Result]: ...
    @overload
    def stream(
        self, text: str, *, output: type[T], images: Sequence[Image] = (), budget: Budget | None = None
    ) -> Stream[T]: ...
    @overload
    def stream(
        self, text: str, *, output: object, images: Sequence[Image] = (), budget: Budget | None = None
    ) -> Stream[Any]: ...
    def stream(
        self, text: str, *, output: object = None, images: Sequence[Image] = (), budget: Budget | None = None
    ) -> Stream[Any]:
        """The events of a prompt, and then its `result`. Leaving the loop early aborts it."""
        fields = prompt_fields(text, images, budget, output)

        def run(results: list[Any]) -> Generator[Event, None, None]:
            events: deque[Event] = deque()
            with self._run(fields, output, budget) as key:
                self._events = events
                while events or key not in self._responses:
                    self._read_until(lambda: bool(events) or key in self._responses)
                    if events:
                        yield events.popleft()
                results.append(outcome(self._response(key), output))

        return Stream(run)

    def steer(self, text: str) -> None:
        """The model sees this after its current tool calls."""
        self.command("steer", message=text)

    def follow_up(self, text: str) -> None:
        """The model sees this when it would stop."""
        self.command("follow_up", message=text)

    def abort(self) -> None:
        self.command("abort")

    def command(self, kind: str, /, **fields: Any) -> Any:
        """Any command of the protocol. It gives the response's `data`."""
        return self._response(self._send(kind, fields))

    @contextmanager
    def _run(self, fields: Record, output: object, budget: Budget | None) -> Generator[str, None, None]:
        # A command's function may prompt while its own prompt waits.
        outer = self._events, self._protocol.output, self._deadline
        key = self._send("prompt", fields)
        self._protocol.output = output
        if budget and budget.max_seconds is not None:
            self._deadline = min(self._deadline, time.monotonic() + budget.max_seconds)
        try:
            yield key
        except ReinError:
            raise
        except BaseException:
            with suppress(ReinError):
                self.abort()
                self._responses.pop(key, None)
            raise
        finally:
            self._events, self._protocol.output, self._deadline = outer

    def _running(self) -> Any:
        if not self._process:
            raise ReinError("The agent is not running. Use it inside `with Agent() as agent:`.")
        return self._process

    def _send(self, kind: str, fields: Record) -> str:
        key, line = self._protocol.command(kind, fields)
        self._write(line)
        return key

    def _write(self, line: bytes) -> None:
        pipe = self._running().stdin
        # Reading comes next, and tells why the process has gone.
        with suppress(OSError):
            pipe.write(line)
            pipe.flush()

    def _response(self, key: str) -> Any:
        self._read_until(lambda: key in self._responses)
        return data_of(self._responses.pop(key))

    def _read_until(self, done: Callable[[], bool]) -> None:
        while not done():
            # Another thread may be reading, and may come across what this one waits for.
            if self._reading.acquire(timeout=0.01):
                try:
                    if not done():
                        self._read()
                finally:
                    self._reading.release()

    def _read(self) -> None:
        process = self._running()
        line = process.stdout.readline()
        if not line.endswith(b"\n"):
            raise self._ended(process.wait())
        record = decode(line)
        if record["type"] == "response":
            self._responses[record["id"]] = record
        elif request := self._protocol.request(record):
            self._serve(request)
        else:
            event = self._protocol.text.event(record)
            if self._events is not None:
                self._events.append(event)

    def _serve(self, request: Request) -> None:
        left = self._deadline - time.monotonic()
        is_hook = request.head["type"] == "hook_response"
        # Rein takes back all other requests when the time is up. Hooks still hear how the prompt ended.
        if left <= 0 and not is_hook:
            return
        try:
            line = request.answer(call_within(left + MARGIN_SECONDS if left > 0 else LATE_HOOK_SECONDS, request.call))
        except Exception as error:
            line = request.failure(error)
        self._write(line)
