import asyncio
import inspect
import os
import subprocess
import threading
from collections import deque
from collections.abc import Awaitable, Callable, Generator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import Any, TypeVar, overload

from ._base import KILL_AFTER_SECONDS, BaseAgent
from ._protocol import FilePath, Request, data_of, decode
from ._values import Budget, Event, Record, ReinError, Result

T = TypeVar("T")


class Agent(BaseAgent):
    """One conversation, for a `with` block. Tools and hooks run one at a time, in the thread that waits."""

    _process: "subprocess.Popen[bytes] | None" = None
    _events: deque[Event] | None = None

    def __enter__(self) -> "Agent":
        argv, options = self._argv(), self._spawn_options()
        try:
            self._process = subprocess.Popen(argv, **options)
        finally:
            os.close(options["stderr"])
        self._responses: dict[str, Record] = {}
        self._reading = threading.RLock()
        try:
            for kind, fields in self._protocol.setup():
                self.command(kind, **fields)
        except BaseException:
            self.close()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Aborts what is running, and waits until the session is saved."""
        process, self._process = self._process, None
        if process:
            try:
                process.communicate(timeout=KILL_AFTER_SECONDS)
            except subprocess.TimeoutExpired:
                process.kill()
                process.wait()

    @overload
    def prompt(
        self, text: str, *, output: None = None, images: Sequence[FilePath] = (), budget: Budget | None = None
    ) -> Result: ...
    @overload
    def prompt(
        self, text: str, *, output: type[T], images: Sequence[FilePath] = (), budget: Budget | None = None
    ) -> T: ...
    @overload
    def prompt(
        self, text: str, *, output: object, images: Sequence[FilePath] = (), budget: Budget | None = None
    ) -> Any: ...
    def prompt(
        self, text: str, *, output: object = None, images: Sequence[FilePath] = (), budget: Budget | None = None
    ) -> Any:
        """Runs a prompt to its end, and gives its `Result`, or a value of the type `output`."""
        with self._run(self._protocol.prompt(text, images, budget, output)) as key:
            return self._protocol.outcome(self._response(key), output)

    def stream(
        self, text: str, *, images: Sequence[FilePath] = (), budget: Budget | None = None
    ) -> Generator[Event, None, None]:
        """The events of a prompt. Leaving the loop early aborts it."""
        events: deque[Event] = deque()
        with self._run(self._protocol.prompt(text, images, budget, None)) as key:
            self._events = events
            while events or key not in self._responses:
                self._read_until(lambda: bool(events) or key in self._responses)
                if events:
                    yield events.popleft()
            self._protocol.outcome(self._response(key))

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
    def _run(self, fields: Record) -> Generator[str, None, None]:
        key = self._send("prompt", fields)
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
            self._events = None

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
            self._write(serve(request))
        elif self._events is not None:
            self._events.append(Event(record))


def serve(request: Request) -> bytes:
    try:
        value = request.call()
        if inspect.isawaitable(value):
            # In another thread, since this one may have a loop running, as in a notebook.
            with ThreadPoolExecutor(1) as pool:
                value = pool.submit(asyncio.run, awaited(value)).result()
        return request.answer(value)
    except Exception as error:
        return request.failure(error)


async def awaited(value: Awaitable[T]) -> T:
    return await value
