import { expect, test } from "vitest";
import { world } from "../support/world.ts";
import { assistant, chain, header, jsonl, usage, user } from "./records.ts";

const original = chain([user("a"), assistant("b", { model: "large", usage: usage(100, 10, 300, 2) })]);
const later = chain([
  {
    type: "usage",
    id: "u",
    provider: "p",
    model: "small\x1b[2J",
    usage: usage(50, 0, 0, 0.5),
    timestamp: new Date().toISOString(),
  },
]);
const agentFiles = {
  "sessions/--a--/1.jsonl": jsonl([header({ cwd: "/a" }), ...original]),
  "sessions/--b--/2.jsonl": jsonl([header({ id: "s2", cwd: "/b", parentSession: "1.jsonl" }), ...original, ...later]),
  "sessions/--b--/junk.jsonl": "junk",
};

test("rein usage counts what a fork copied once, by day, model and project", async () => {
  const { rein } = await world([], { agentFiles });
  const report = async (...args) =>
    JSON.parse((await rein(["usage", "--json", ...args], { env: { TZ: "Pacific/Kiritimati" } })).stdout);
  expect(await report()).toMatchObject({
    total: { requests: 2, cost: 2.5, cacheHitRate: 300 / 450 },
    byDay: [{ day: "2025-03-05", cost: 2 }, { cost: 0.5 }],
    byModel: [{ model: "scripted/large", cacheHitRate: 0.75 }, { cost: 0.5 }],
    byProject: [
      { project: "/a", cost: 2 },
      { project: "/b", cost: 0.5 },
    ],
  });
  expect((await report("--days", "2")).total.cost).toBe(0.5);
});

test("rein usage draws a table with bars, and refuses a bad option", async () => {
  const { rein } = await world([], { agentFiles });
  const { stdout } = await rein(["usage", "--by", "model"]);
  expect(stdout).toMatch(/scripted\/large +1 +400 +10 +75% +\$2\.00 +█{30}\n.*\$0\.50 +█{7}▌\n/);
  expect(stdout).not.toMatch(/\x1b|By day/);
  expect(await rein(["usage", "--by", "week"])).toMatchObject({ code: 1, stderr: expect.stringContaining("week") });
});
