import assert from "node:assert/strict";
import { join } from "node:path";
import { prose, sessionWriter } from "../inputs/sessions.js";

const PROGRAM = `
  import { SessionManager } from "SDK";
  const started = performance.now();
  const all = await SessionManager.listAll();
  const found = all.filter((session) => /needle/i.test(session.allMessagesText));
  console.log(JSON.stringify([performance.now() - started, all.length, found.length]));
`;

export default {
  title: "List and search 5,000 sessions, in a new process",
  figures: { first: { unit: "ms" }, warm: { unit: "ms" } },
  async run({ program, write, agentDir, scale }) {
    const count = 5_000 * scale;
    for (let index = 0; index < count; index++) {
      const session = sessionWriter(`s${index}`, `/project-${index % 25}`);
      for (let turn = 0; turn < 4; turn++) {
        session.turn(prose(100, index + turn), prose(1_500, turn), prose(400, index) + (index % 100 ? "" : "Needle"));
      }
      write(join(agentDir, "sessions", `--project-${index % 25}--`, session.name), session.bytes());
    }
    const [first] = JSON.parse((await program(PROGRAM)).stdout);
    const [warm, ...counts] = JSON.parse((await program(PROGRAM)).stdout);
    assert.deepEqual(counts, [count, count / 100]);
    return { first, warm };
  },
};
