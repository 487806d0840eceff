import asyncio

import pytest
from conftest import call

from rein_agent import AsyncAgent, ReinError


def test_tools_run_side_by_side_and_results_are_typed(model):
    async def main():
        second_began = asyncio.Event()

        async def first():
            await second_began.wait()
            return "é" * 200_000

        async def second():
            second_began.set()

        def double(n: int):
            return n * 2

        async def rewrite(event):
            return {"input": {"n": 21}} if event["toolName"] == "double" else None

        async with AsyncAgent(tools=[first, second, double], hooks={"tool_call": rewrite}) as agent:
            return await agent.prompt("go", output=int)

    model.script(
        {"toolCalls": [{"name": "first"}, {"name": "second"}]}, call("double", n=1), call("submit_result", value=42)
    )
    assert asyncio.run(main()) == 42
    assert model.tool_results()[1:] == ["Done.", "42"]


def test_cancelling_a_prompt_cancels_its_tool_and_leaving_a_stream_aborts_it(model):
    async def main():
        began, cancelled = asyncio.Event(), asyncio.Event()

        async def forever():
            began.set()
            try:
                await asyncio.Event().wait()
            finally:
                cancelled.set()

        async with AsyncAgent(tools=[forever]) as agent:
            prompt = asyncio.create_task(agent.prompt("one"))
            await began.wait()
            prompt.cancel()
            await cancelled.wait()
            async for event in agent.stream("two"):
                if event.text:
                    break
            return "".join([event.text async for event in agent.stream("three")])

    model.script(call("forever"), {"text": "x" * 9000, "chunkSize": 1, "delayMs": 20}, "Fine")
    assert asyncio.run(main()) == "Fine"


def test_a_process_that_dies_fails_the_prompt(model):
    async def main():
        async with AsyncAgent(args=["-e", "die.ts"]) as agent:
            for _ in range(2):
                with pytest.raises(ReinError, match="code 7"):
                    await agent.prompt("go")

    model.script()
    with open("die.ts", "w") as extension:
        extension.write('export default (pi) => pi.on("agent_start", () => process.exit(7));')
    asyncio.run(main())


def test_a_tree_too_deep_for_python_fails_only_its_command(model):
    async def main():
        async with AsyncAgent(session=False) as agent:
            # Each name is an entry.
            await asyncio.gather(*[agent.command("set_session_name", name=str(n)) for n in range(8000)])
            with pytest.raises(ReinError, match="get_entries"):
                await agent.command("get_tree")
            return await agent.prompt("hi")

    model.script("Still here.")
    assert asyncio.run(main()).text == "Still here."
