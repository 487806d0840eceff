import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { assistant, user } from "../../../test/sessions/records.ts";
import { cacheDir } from "../../disk/paths.ts";
import { SessionManager } from "../session-manager.ts";
import { searchSessions } from "./list.ts";

function start(cwd, prompt, timestamp) {
  const log = SessionManager.create(cwd);
  log.appendMessage({ ...user(prompt), timestamp });
  return log;
}

test("the list follows every change to the files, whatever state its cache is in", async () => {
  const [a, b, c] = [start("/one", "Größe (a+b)", 1), start("/one", "fix the parser", 2), start("/two", "the fix", 3)];
  writeFileSync(join(a.getSessionDir(), "junk.jsonl"), "not a session");
  const prompts = async (query = "") =>
    searchSessions(await SessionManager.listAll(), query).map((info) => info.firstMessage);
  expect(await prompts()).toEqual(["the fix", "fix the parser", "Größe (a+b)"]);
  expect(await prompts("FIX the")).toEqual(["the fix", "fix the parser"]);
  expect(await prompts('"fix the"')).toEqual(["fix the parser"]);
  expect(await prompts("GRÖßE (a+")).toEqual(["Größe (a+b)"]);
  expect(await prompts("re:pars.r$")).toEqual(["fix the parser"]);

  a.appendMessage(assistant("done"));
  a.appendSessionInfo("Sizes");
  rmSync(b.getSessionFile());
  const expected = [{ name: "Sizes", cwd: "/one", messageCount: 2, allMessagesText: "Größe (a+b) done" }];
  expect(await SessionManager.list("/one")).toMatchObject(expected);

  const cache = join(cacheDir(), "session-list-1");
  for (const name of readdirSync(cache))
    writeFileSync(join(cache, name), readFileSync(join(cache, name)).subarray(0, -3));
  expect(await SessionManager.listAll()).toMatchObject([
    ...expected,
    { id: c.getSessionId(), allMessagesText: "the fix" },
  ]);
  await expect(SessionManager.listAll(undefined, AbortSignal.abort())).rejects.toThrow();
});

test("what was said leaves the cache with its folder", async () => {
  const log = SessionManager.create("/gone");
  log.appendMessage(user("private words"));
  const root = join(cacheDir(), "session-list-1");
  const cached = () => readdirSync(root).map((name) => readFileSync(join(root, name), "utf8"));
  await SessionManager.listAll();
  expect(cached().join()).toContain("private words");
  rmSync(log.getSessionDir(), { recursive: true });
  await SessionManager.list("/another");
  expect(cached().join()).not.toContain("private words");
});
