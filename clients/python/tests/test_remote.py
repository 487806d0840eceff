import asyncio
import os
import re
import subprocess
from dataclasses import dataclass

import pytest
from conftest import call

from rein_agent import Agent, AsyncAgent, ReinError


class Server:
    def __init__(self):
        self.token = subprocess.check_output([os.environ["REIN_COMMAND"], "serve", "token", "add", "ann"], text=True)
        self.port = "0"

    def start(self):
        command = [os.environ["REIN_COMMAND"], "serve", "--port", self.port]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
        self.url, self.port = re.search(r"(http:.*:(\d+))", self.process.stdout.readline()).groups()
        return {"url": self.url, "token": self.token}

    def kill(self):
        self.process.kill()
        self.process.wait()
        self.process.stdout.close()


@pytest.fixture
def server(model):
    server = Server()
    yield server
    server.kill()


@dataclass
class Count:
    n: int


def test_prompts_streams_and_tools_outlive_the_server(model, server):
    model.script("Hello there", call("restart", reason="why not"), call("submit_result", n=3), "Still here")
    calls = []

    def restart(reason: str) -> str:
        calls.append(reason)
        server.kill()
        server.start()
        return "restarted"

    address = server.start()
    with Agent(**address, tools=[restart]) as agent:
        assert "".join(event.text for event in agent.stream("Hi")) == "Hello there"
        assert agent.prompt("Count", output=Count) == Count(3)
        session = agent.command("get_state")["sessionId"]
        with pytest.raises(ReinError, match="not offered here"):
            agent.command("bash", command="true")
    assert (calls, model.tool_results()) == (["why not"], ["restarted"])

    async def go_on():
        async with AsyncAgent(**address, session=session) as agent:
            return await agent.prompt("And now?")

    assert asyncio.run(go_on()).text == "Still here"
    assert "Hello there" in str(model.requests()[-1])


@pytest.mark.parametrize(("again", "shown"), [("One two three", "One two three"), ("One, two", "One two\n\nOne, two")])
def test_a_reply_that_is_written_again_is_not_repeated(model, server, again, shown):
    model.script({"stallsAfter": "One two"}, {"text": again, "chunkSize": 2})
    text = ""
    with Agent(**server.start()) as agent:
        for event in agent.stream("Count"):
            text += event.text
            if event.text == "One two":
                server.kill()
                server.start()
    assert text == shown


def test_a_body_over_the_limit_is_refused_and_the_agent_goes_on(model, server):
    model.script(call("dump"), "Too much")

    def dump() -> str:
        return "x" * 30_000_000

    with Agent(**server.start(), tools=[dump], reconnect_seconds=0) as agent:
        with pytest.raises(ReinError, match="over the limit"):
            agent.prompt(dump())
        assert agent.prompt("Dump it").text == "Too much"
    assert "over the limit" in model.tool_results()[0]


def test_mistakes_and_a_server_that_stays_away(model, server):
    model.script(None)
    address = server.start()
    with pytest.raises(ReinError, match="valid token"), Agent(url=server.url, token="rein_wrong"):
        pass
    with pytest.raises(ValueError, match="cwd is not for a server"):
        Agent(**address, cwd=".")
    with Agent(**address, reconnect_seconds=0.2) as agent, pytest.raises(ReinError, match="Cannot reach"):
        for event in agent.stream("Stall"):
            if event.type == "turn_start":
                server.kill()
