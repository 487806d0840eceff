import { execFileSync } from "node:child_process";
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { expect, test } from "vitest";
import { call, world } from "../support/world.ts";
import { example, openSession, sdk, toolResults } from "./support.ts";

const remove = call("bash", { command: "rm -f -R build" });

test.each([
  ["nobody to ask", undefined, true],
  ["a no", { confirm: async () => false }, true],
  ["a yes", { confirm: async () => true }, false],
])("the permission gate, with %s", async (_name, ui, survives) => {
  const w = await world([call("bash", { command: "echo harmless" }), remove, "Done."], { files: { "build/a": "" } });
  const { session } = await openSession(w, [example("permission-gate.ts")], { ui });
  await session.prompt("clean up");
  expect(toolResults(session.messages)[0]).toContain("harmless");
  expect(existsSync(join(w.cwd, "build"))).toBe(survives);
});

test.each([
  ["ALLOW it is only build output", false],
  ["DENY nothing may be deleted", true],
  ["ASK", true],
  ["I would ALLOW nothing", true],
  [{ status: 401, body: "no key" }, true],
])("the model's gate acts on %j", async (verdict, survives) => {
  const w = await world([remove, verdict, "Done."], { files: { "build/a": "", "permission.md": "Keep the sources." } });
  const { code } = await w.rein([
    "-e",
    example("permission-model.ts"),
    "--permission-model",
    "scripted/scripted",
    "-p",
    "go",
  ]);
  expect(code).toBe(0);
  expect(w.requests[1].text).toMatch(/Keep the sources.*rm -f -R build/);
  expect(existsSync(join(w.cwd, "build"))).toBe(survives);
});

test("git context is sent again only when it has changed", async () => {
  const w = await world("Fine.");
  execFileSync("git", ["init", "-qb", "topic"], { cwd: w.cwd });
  const { session } = await openSession(w, [example("git-context.ts")]);
  await session.prompt("one");
  await session.prompt("two");
  writeFileSync(join(w.cwd, "new.txt"), "");
  await session.prompt("three");
  expect(w.requests.map(({ text }) => text.split("<git>").length - 1)).toEqual([1, 1, 2]);
  expect(w.requests[2].text).toMatch(/topic.*new\.txt/);
});

test("the custom footer shows branch, model and statuses within its width", async () => {
  let footer = null;
  const data = {
    getGitBranch: () => "topic",
    getExtensionStatuses: () => new Map([["a", "busy"]]),
    onBranchChange() {},
  };
  const setFooter = (factory) => {
    footer = factory({}, sdk.theme, data);
  };
  await openSession(await world(), [example("custom-footer.ts")], { ui: { setFooter } });
  const line = (width) => stripVTControlCharacters(footer.render(width)[0]);
  expect(line(80)).toMatch(/^topic · scripted · ░{10} \d+% · busy$/);
  expect(line(12)).toHaveLength(12);
});

test.each([
  [["The handover."], "The handover."],
  [[{ text: "Half a no", cut: true }, "The built-in summary.", "The built-in summary."], "The built-in summary."],
])("the handover replaces the summary, unless it is cut short", async (replies, expected) => {
  const w = await world(["First answer.", "Second answer.", ...replies], {
    settings: { compaction: { keepRecentTokens: 1 } },
  });
  const { session, errors } = await openSession(w, [example("handover-compaction.ts")]);
  await session.prompt("first question");
  await session.prompt("second question");
  expect((await session.compact()).summary).toContain(expected);
  expect(w.requests[2].text).toMatch(/handover note.*first question/);
  expect(errors).toEqual([]);
});
