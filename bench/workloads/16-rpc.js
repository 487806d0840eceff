import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { NODE } from "../harness/agents.js";

const ANSWER = "A streamed answer. ".repeat(100);

export default {
  title: "RPC: start, then 100 prompts with streamed answers",
  figures: { "first response": { unit: "ms" }, prompts: { unit: "ms" } },
  async run({ agent, model, cwd, env, scale, defer }) {
    await model({ text: ANSWER, chunkSize: 12 }, { record: false, contextWindow: 100_000_000 });
    const started = performance.now();
    const child = spawn(NODE, [agent.command, "--mode", "rpc"], { cwd, env, stdio: ["pipe", "pipe", "inherit"] });
    defer(() => child.kill());
    const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();

    /** Gives the text that streams before a record of the type `last`. */
    async function exchange(command, last) {
      child.stdin.write(`${JSON.stringify(command)}\n`);
      for (let text = ""; ; ) {
        const { type, assistantMessageEvent } = JSON.parse((await lines.next()).value);
        if (type === last) return text;
        text += assistantMessageEvent?.delta ?? "";
      }
    }

    await exchange({ type: "get_state" }, "response");
    const ready = performance.now();
    for (let count = 0; count < 100 * scale; count++) {
      assert.equal(await exchange({ type: "prompt", message: "go on" }, "agent_settled"), ANSWER);
    }
    const prompts = performance.now() - ready;
    child.stdin.end();
    await once(child, "close");
    return { "first response": ready - started, prompts };
  },
};
