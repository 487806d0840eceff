import { join } from "node:path";
import { timeKeys } from "../harness/keys.js";
import { inTerminal } from "../harness/terminal.js";
import { prose, sessionWriter } from "../inputs/sessions.js";

export default {
  title: "Terminal: /resume among 1,000 sessions",
  figures: { first: { unit: "ms" }, warm: { unit: "ms" }, search: { unit: "ms" } },
  async run(trial) {
    await trial.model([]);
    const folder = join(trial.agentDir, "sessions", `--${trial.cwd.slice(1).replaceAll("/", "-")}--`);
    const count = 1_000 * trial.scale;
    for (let index = 1; index <= count; index++) {
      const session = sessionWriter(`s${index}`, trial.cwd);
      session.turn(index === 7 ? "Find the zqxj needle." : `Task ${index}.`, prose(1_500, index), prose(400, index));
      for (let turn = 0; turn < 3; turn++) session.turn(prose(100, turn), prose(1_500, turn), prose(400, index));
      trial.write(join(folder, session.name), session.bytes());
    }

    async function openList() {
      const terminal = inTerminal(trial, []);
      await terminal.shown("scripted");
      await timeKeys(terminal, "/resume", "/resume");
      return { terminal, wall: await timeKeys(terminal, "\r", `/${count})`) };
    }
    const first = (await openList()).wall;
    const { terminal, wall: warm } = await openList();
    return { first, warm, search: await timeKeys(terminal, '"zqxj"', "zqxj needle") };
  },
};
