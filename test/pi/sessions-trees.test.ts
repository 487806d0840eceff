import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { SessionManager } from "../../src/log/session-manager.ts";
import { grow, steps, view } from "../sessions/trees.ts";
import { scratch } from "../support/scratch.ts";
import { NODE_24, PI_PACKAGE, world } from "../support/world.ts";

const PROGRAM = `
  import { readFileSync } from "node:fs";
  import { SessionManager } from ${JSON.stringify(join(PI_PACKAGE, "dist/index.js"))};
  import { grow, view } from ${JSON.stringify(join(import.meta.dirname, "../sessions/trees.ts"))};
  const { dir, cases } = JSON.parse(readFileSync(0, "utf8"));
  const answers = cases.map(({ plan, path }) => {
    const own = grow(SessionManager.create("/project", dir), plan).getSessionFile();
    return { ofRein: view(SessionManager.open(path)), own, ofOwn: view(SessionManager.open(own)) };
  });
  console.log(JSON.stringify(answers));
`;

const conversation = ({ context }) =>
  JSON.parse(JSON.stringify(context, (key, value) => (["timestamp", "fromId"].includes(key) ? undefined : value)));

test("Rein and pi rebuild the same conversation from each other's generated trees", async () => {
  const dir = scratch();
  const cases = fc
    .sample(steps, 150)
    .map((plan) => ({ plan, path: grow(SessionManager.create("/project", dir), plan).getSessionFile() }));
  const { launch } = await world();
  const pi = await launch(NODE_24, ["--input-type=module", "-e", PROGRAM], { input: JSON.stringify({ dir, cases }) })
    .done;
  expect(pi.code, pi.stderr).toBe(0);
  const answers = JSON.parse(pi.stdout);
  for (const [index, { path }] of cases.entries()) {
    const { ofRein, own, ofOwn } = answers[index];
    expect(view(SessionManager.open(path))).toEqual(ofRein);
    expect(view(SessionManager.open(own))).toEqual(ofOwn);
    expect(conversation(ofRein)).toEqual(conversation(ofOwn));
  }
});
