import { expect, test } from "vitest";
import { KEYS, terminal } from "../support/terminal.ts";
import { REIN, world } from "../support/world.ts";
import { readJson, skill } from "./support.ts";

test("rein config switches a resource off for the user, and on again for one project", async () => {
  const agentFiles = { "prompts/review.md": "", "skills/release/SKILL.md": skill("d") };
  const { cwd, env, agentDir, rein } = await world([], { agentFiles });
  const screen = terminal(process.execPath, [REIN, "config", "--approve"], { cwd, env });
  await screen.waitFor(/release.*on/);
  screen.type("review", KEYS.enter);
  await screen.waitFor(/review.*off/);
  screen.type(KEYS.tab);
  await screen.waitFor("This project's resources");
  screen.type("review", KEYS.enter);
  await screen.waitFor(/review\.md +\(user\) +on/);
  screen.type(KEYS.escape);
  expect(await screen.exited).toMatchObject({ exitCode: 0 });

  expect(readJson(agentDir, "settings.json").prompts).toEqual(["-prompts/review.md"]);
  expect((await rein(["config"])).stdout).toMatch(/\[ \] .*review/);
  expect((await rein(["config", "--approve"])).stdout).toMatch(/\[x\] .*review/);
});
