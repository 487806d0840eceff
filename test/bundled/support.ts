import { spawnSync } from "node:child_process";
import { jsonLines } from "../support/world.ts";

export const installed = (program) => spawnSync("sh", ["-c", `command -v ${program}`]).status === 0;

export const toolsOf = (request) => (request.body.tools ?? []).map((tool) => tool.function.name);

/** The results of tools that a request holds, oldest first. */
export const resultsIn = (request) =>
  request.body.messages.filter(({ role }) => role === "tool").map(({ content }) => content);

/** Drives `rein --mode rpc`. `answer` gets each dialog, and gives the fields of its response. */
export function overRpc({ start }, args, answer = () => ({ cancelled: true })) {
  const { child, output, done } = start(["--mode", "rpc", ...args], { input: null });
  const write = (record) => child.stdin.write(`${JSON.stringify(record)}\n`);
  const records = [];
  const waiting = new Map();
  child.stdout.on("data", () => {
    for (const record of jsonLines(output.stdout.slice(0, output.stdout.lastIndexOf("\n") + 1)).slice(records.length)) {
      records.push(record);
      if (record.type === "response") waiting.get(record.id)(record);
      if (["select", "input", "confirm"].includes(record.method)) {
        write({ type: "extension_ui_response", id: record.id, ...answer(record) });
      }
    }
  });
  const send = (type, fields) =>
    new Promise((resolve) => {
      const id = String(waiting.size);
      waiting.set(id, resolve);
      write({ id, type, ...fields });
    });
  return {
    send,
    records,
    prompt: (message) => send("prompt", { message, wait: true }),
    shown: (method) => records.filter((record) => record.method === method),
    quit() {
      child.stdin.end();
      return done;
    },
  };
}
