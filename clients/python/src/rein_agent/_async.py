import asyncio
import inspect
import os
import sys
from collections.abc import AsyncGenerator, Sequence
from contextlib import asynccontextmanager, nullcontext, suppress
from contextvars import ContextVar
from typing import Any, TypeVar, overload

from ._base import KILL_AFTER_SECONDS, BaseAgent
from ._calls import in_thread
from ._content import Image
from ._protocol import Request, data_of, decode, outcome, prompt_fields
from ._stream import AsyncStream
from ._values import Budget, Event, Record, ReinError, Result

T = TypeVar("T")

SERVED_BY: ContextVar[object] = ContextVar("served_by")


class AsyncAgent(BaseAgent):
    """`Agent` for an `async with` block. Tools run side by side: async ones as tasks, plain ones in threads."""

    _process: Any = None
    _events: "asyncio.Queue[Event | None] | None" = None

    async def __aenter__(self) -> "AsyncAgent":
        self._process = await self._start()
        self._responses: dict[str, asyncio.Future[Record]] = {}
        self._serving: dict[str, asyncio.Task[None]] = {}
        self._turn = asyncio.Lock()
        self._reader = asyncio.create_task(self._read(self._process))
        try:
            for kind, fields in self._setup():
                await self.command(kind, **fields)
        except BaseException:
            await self.close()
            raise
        return self

    async def _start(self) -> Any:
        if self._server:
            return await (await asyncio.to_thread(self._connect, self._server)).as_async_process()
        argv, options = self._argv(), self._spawn_options()
        try:
            return await asyncio.create_subprocess_exec(*argv, limit=sys.maxsize, **options)
        finally:
            os.close(options["stderr"])

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        """Aborts what is running, and waits until the session is saved. On a server, a run goes on."""
        process, self._process = self._process, None
        if process:
            process.stdin.close()
            await asyncio.wait([self._reader], timeout=KILL_AFTER_SECONDS)
            if process.returncode is None:
                process.kill()
            await self._reader
            self._protocol.content.close()

    @overload
    async def prompt(
        self, text: str, *, output: None = None, images: Sequence[Image] = (), budget: Budget | None = None
    ) -> Result: ...
    @overload
    async def prompt(
        self, text: str, *, output: type[T], images: Sequence[Image] = (), budget: Budget | None = None
    ) -> T: ...
    @overload
    async def prompt(
        self, text: str, *, output: object, images: Sequence[Image] = (), budget: Budget | None = None
    ) -> Any: ...
    async def prompt(
        self, text: str, *, output: object = None, images: Sequence[Image] = (), budget: Budget | None = None
    ) -> Any:
        """Runs a prompt to its end, and gives its `Result`, or a value of the type `output`. Cancelling aborts it."""
        fields = prompt_fields(text, images, budget, output)
        async with self._run(output):
            return outcome(await self.command("prompt", **fields), output)

    @overload
    def stream(
        self, text: str, *, output: None = None, images: Sequence[Image] = (), budget: Budget | None = None
    ) -> AsyncStream[Result]: ...
    @overload
    def stream(
        self, text: str, *, output: type[T], images: Sequence[Image] = (), budget: Budget | None = None
    ) -> AsyncStream[T]: ...
    @overload
    def stream(
        self, text: str, *, output: object, images: Sequence[Image] = (), budget: Budget | None = None
    ) -> AsyncStream[Any]: ...
    def stream(
        self, text: str, *, output: object = None, images: Sequence[Image] = (), budget: Budget | None = None
    ) -> AsyncStream[Any]:
        """The events of a prompt, and then its `result`. Leaving the loop early aborts it."""
        fields = prompt_fields(text, images, budget, output)

        async def run(results: list[Any]) -> AsyncGenerator[Event, None]:
            events: asyncio.Queue[Event | None] = asyncio.Queue()
            async with self._run(output):
                self._events = events
                response = self._send("prompt", fields)
                response.add_done_callback(lambda _: events.put_nowait(None))
                while event := await events.get():
                    yield event
                results.append(outcome(data_of(await response), output))

        return AsyncStream(run)

    async def steer(self, text: str) -> None:
        """The model sees this after its current tool calls."""
        await self.command("steer", message=text)

    async def follow_up(self, text: str) -> None:
        """The model sees this when it would stop."""
        await self.command("follow_up", message=text)

    async def abort(self) -> None:
        await self.command("abort")

    async def command(self, kind: str, /, **fields: Any) -> Any:
        """Any command of the protocol. It gives the response's `data`."""
        return data_of(await self._send(kind, fields))

    @asynccontextmanager
    async def _run(self, output: object) -> AsyncGenerator[None, None]:
        self._running()
        # Prompts take turns, so one that follows an abandoned stream waits for that stream's abort.
        # A command's function is inside a turn already.
        async with nullcontext() if SERVED_BY.get(None) is self else self._turn:
            outer = self._events, self._protocol.output
            self._protocol.output = output
            try:
                yield
            except ReinError:
                raise
            except BaseException:
                with suppress(ReinError):
                    await self.abort()
                raise
            finally:
                self._events, self._protocol.output = outer

    def _running(self) -> Any:
        if not self._process:
            raise ReinError("The agent is not running. Use it inside `async with AsyncAgent() as agent:`.")
        if self._reader.done():
            raise self._reader.result()
        return self._process

    def _send(self, kind: str, fields: Record) -> "asyncio.Future[Record]":
        key, line = self._protocol.command(kind, fields)
        self._running().stdin.write(line)
        self._responses[key] = asyncio.get_running_loop().create_future()
        return self._responses[key]

    async def _read(self, process: Any) -> ReinError:
        while (line := await process.stdout.readline()).endswith(b"\n"):
            record = decode(line)
            if record["type"] == "response":
                self._resolve(record["id"], record)
            elif record["type"] == "request_cancelled":
                if task := self._serving.pop(record["id"], None):
                    task.cancel()
            elif request := self._protocol.request(record):
                self._serving[record["id"]] = asyncio.create_task(self._serve(process, request))
            else:
                event = self._protocol.text.event(record)
                if self._events is not None:
                    self._events.put_nowait(event)
        ended = await asyncio.to_thread(self._ended, await process.wait())
        for task in self._serving.values():
            task.cancel()
        for key in list(self._responses):
            self._resolve(key, {"success": False, "error": str(ended)})
        return ended

    def _resolve(self, key: str, response: Record) -> None:
        waiting = self._responses.pop(key)
        if not waiting.cancelled():
            waiting.set_result(response)

    async def _serve(self, process: Any, request: Request) -> None:
        if request.head["type"] == "command_response":
            SERVED_BY.set(self)
        try:
            value = await asyncio.wrap_future(in_thread(request.call))
            line = request.answer(await value if inspect.isawaitable(value) else value)
        except Exception as error:
            line = request.failure(error)
        self._serving.pop(request.head["id"], None)
        process.stdin.write(line)
