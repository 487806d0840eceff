import { join } from "node:path";
import { timeKeys } from "../harness/keys.js";
import { inTerminal } from "../harness/terminal.js";
import { prose, sessionWriter } from "../inputs/sessions.js";

export default {
  title: "Terminal: /tree in 2,400 messages",
  figures: { open: { unit: "ms" }, search: { unit: "ms" } },
  async run(trial) {
    await trial.model([]);
    const session = sessionWriter("long", trial.cwd);
    const turns = 600 * trial.scale;
    for (let turn = 1; turn <= turns; turn++)
      session.turn(turn === 7 ? "Find the zqxj needle." : `Do step ${turn}.`, prose(2_000, turn), `End of ${turn}.`);
    const path = join(trial.home, session.name);
    trial.write(path, session.bytes());

    const terminal = inTerminal(trial, ["--session", path]);
    await terminal.shown(`End of ${turns}.`);
    await timeKeys(terminal, "/tree", "/tree");
    const open = await timeKeys(terminal, "\r", trial.agent.name === "pi" ? "Session Tree" : "Session tree");
    return { open, search: await timeKeys(terminal, "zqxj", "zqxj needle") };
  },
};
