import json
import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]


def call(name, **arguments):
    return {"toolCalls": [{"name": name, "arguments": arguments}]}


class Model:
    """A scripted model that is the default of a new home. A step of None never answers."""

    def __init__(self, process, agent_dir):
        self.process = process
        self.agent_dir = agent_dir

    def ask(self, line):
        print(line, file=self.process.stdin, flush=True)
        return self.process.stdout.readline()

    def script(self, *steps):
        (self.agent_dir / "models.json").write_text(self.ask(json.dumps(steps)))
        (self.agent_dir / "settings.json").write_text('{"defaultProvider": "scripted", "defaultModel": "scripted"}')

    def requests(self):
        return json.loads(self.ask(""))

    def tool_results(self):
        return [message["content"] for message in self.requests()[-1]["messages"] if message["role"] == "tool"]


@pytest.fixture
def model(tmp_path, monkeypatch):
    agent_dir = tmp_path / ".pi/agent"
    agent_dir.mkdir(parents=True)
    (tmp_path / "project").mkdir()
    monkeypatch.chdir(tmp_path / "project")
    for name in set(os.environ) - {"PATH", "PYTEST_CURRENT_TEST"}:
        monkeypatch.delenv(name)
    for name, value in {"HOME": tmp_path, "PI_OFFLINE": 1, "REIN_COMMAND": ROOT / "dist/rein.cjs"}.items():
        monkeypatch.setenv(name, str(value))
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen(["node", Path(__file__).with_name("model.js")], **pipes) as process:
        yield Model(process, agent_dir)
