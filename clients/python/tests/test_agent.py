import asyncio
import threading
from dataclasses import dataclass
from datetime import date
from pathlib import Path

import pytest
from conftest import call
from pydantic import BaseModel

from rein_agent import Agent, Budget, PromptError, ReinError


@dataclass
class Span:
    start: date
    end: date

    def __post_init__(self):
        if self.end < self.start:
            raise ValueError("it ends before it starts")


def test_prompts_streams_and_goes_on_in_a_saved_session(model):
    model.script("One\u2028two", {"text": "Streamed", "chunkSize": 2}, "Back")
    with Agent(system_prompt="- Be brief") as agent:
        result = agent.prompt("first")
        assert (result.text, result.reason, result.tokens > 0) == ("One\u2028two", "done", True)
        assert [event.text for event in agent.stream("second") if event.text] == ["St", "re", "am", "ed"]
        path = agent.command("get_state")["sessionFile"]
    with Agent(session=path) as agent:
        agent.prompt("third")
    assert "- Be brief" in str(model.requests()[0])
    assert "Streamed" in str(model.requests()[2])


def test_a_class_that_refuses_a_result_is_heard_by_the_model(model):
    model.script(
        call("submit_result", start="2025-02-01", end="2025-01-01"),
        call("submit_result", start="2025-01-01", end="2025-02-01"),
    )
    with Agent() as agent:
        assert agent.prompt("when?", output=Span) == Span(date(2025, 1, 1), date(2025, 2, 1))
    assert "it ends before it starts" in model.tool_results()[0]


def test_a_list_of_pydantic_models(model):
    class Line(BaseModel):
        amount: float

    class Invoice(BaseModel):
        lines: list[Line]

    model.script(call("submit_result", value=[{"lines": [{"amount": 2}]}]))
    with Agent(tools=[]) as agent:
        assert agent.prompt("read", output=list[Invoice]) == [Invoice(lines=[Line(amount=2)])]


def test_only_the_given_tools_exist_and_they_get_typed_arguments(model):
    def days(span: Span, inclusive: bool = False):
        """Counts days."""
        assert threading.current_thread() is threading.main_thread()
        return {"days": (span.end - span.start).days + inclusive, "from": span.start}

    async def fail():
        await asyncio.sleep(0)
        raise KeyError("gone")

    model.script(call("days", span={"start": "2025-01-01", "end": "2025-01-03"}), call("fail"), "ok")
    with Agent(tools=["read", days, fail]) as agent:
        agent.prompt("count")
    offered = {tool["function"]["name"]: tool["function"] for tool in model.requests()[0]["tools"]}
    assert list(offered) == ["read", "days", "fail"]
    assert (offered["days"]["description"], offered["days"]["parameters"]["required"]) == ("Counts days.", ["span"])
    assert model.tool_results() == ['{"days": 2, "from": "2025-01-01"}', "KeyError: 'gone'"]


def test_a_hook_that_raises_blocks_the_call(model):
    def guard(event):
        raise PermissionError(event["input"]["command"])

    model.script(call("bash", command="touch ran"), "ok")
    with Agent(hooks={"tool_call": guard}) as agent:
        agent.prompt("go")
    assert "PermissionError: touch ran" in model.tool_results()[0]
    assert not Path("ran").exists()


def test_the_agent_goes_on_after_a_failure_a_budget_an_interrupt_and_an_abandoned_stream(model):
    def interrupted():
        raise KeyboardInterrupt

    model.script(
        {"status": 401},
        call("absent"),
        call("interrupted"),
        {"text": "x" * 9000, "chunkSize": 1, "delayMs": 20},
        "Fine",
    )
    with Agent(tools=[interrupted], session=False) as agent:
        with pytest.raises(PromptError, match="401"):
            agent.prompt("one")
        with pytest.raises(PromptError) as stopped:
            agent.prompt("two", budget=Budget(max_turns=1))
        assert stopped.value.result.reason == "budget"
        with pytest.raises(KeyboardInterrupt):
            agent.prompt("three")
        for event in agent.stream("four"):
            if event.text:
                assert agent.command("get_state")["isStreaming"]
                break
        assert agent.prompt("five").text == "Fine"


def test_another_thread_can_abort(model):
    def abort_once_asked():
        while not model.requests():
            pass
        agent.abort()

    model.script(None)
    with Agent() as agent:
        other = threading.Thread(target=abort_once_asked)
        other.start()
        with pytest.raises(PromptError) as stopped:
            agent.prompt("wait")
        other.join()
    assert stopped.value.result.reason == "aborted"


@pytest.mark.parametrize(
    ("on_dialog", "answer"), [(None, "false"), (lambda dialog: dialog["title"] == "Sure?", "true")]
)
def test_a_dialog_is_refused_unless_the_program_answers_it(model, on_dialog, answer):
    model.script()
    Path("ask.ts").write_text("""export default (pi) => pi.registerCommand("ask", {
        handler: async (_, { ui }) => ui.notify(String(await ui.confirm("Sure?", ""))) });""")
    with Agent(args=["-e", "ask.ts"], on_dialog=on_dialog) as agent:
        assert [event["message"] for event in agent.stream("/ask")] == [answer]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"args": ["--thinking", "huge"]}, "--thinking"),
        ({"command": ["absent"]}, "Install Rein"),
        ({"hooks": {"nope": print}}, "tool_call"),
    ],
)
def test_a_failed_start_says_why(model, options, message):
    with pytest.raises(ReinError, match=message), Agent(**options):
        pass


def test_options_that_cannot_work_are_named(model, caplog):
    model.script("Done")
    with pytest.raises(TypeError, match="tools must be a list"):
        Agent(tools="read")
    with Agent(tools=["read", "grpe"]) as agent:
        with pytest.raises(TypeError, match="images must be a list"):
            agent.prompt("look", images="a.png")
        agent.prompt("search")
    assert "none has the name: grpe" in caplog.text
