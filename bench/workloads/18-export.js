import assert from "node:assert/strict";
import { statSync } from "node:fs";
import { join } from "node:path";
import { section } from "../inputs/markdown.js";
import { prose, sessionWriter } from "../inputs/sessions.js";

export default {
  title: "Export 2,400 messages to HTML",
  figures: { wall: { unit: "ms" } },
  async run({ command, write, home, cwd, scale }) {
    const session = sessionWriter("long", cwd);
    for (let turn = 0; turn < 600 * scale; turn++) session.turn(`Step ${turn}.`, prose(2_000, turn), section(turn));
    const [path, page] = [session.name, "page.html"].map((name) => join(home, name));
    write(path, session.bytes());
    const { wall } = await command(["--export", path, page]);
    assert.ok(statSync(page).size > 600 * scale * 2_000);
    return { wall };
  },
};
