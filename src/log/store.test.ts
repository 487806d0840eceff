import { describe, expect, test } from "vitest";
import { user } from "../../test/sessions/records.ts";
import { storeContract } from "../../test/sessions/store-contract.ts";
import { scratch } from "../../test/support/scratch.ts";
import { jsonlStore } from "./jsonl/store.ts";
import { memoryStore } from "./memory-store.ts";
import { SessionManager } from "./session-manager.ts";

describe("memory", () => storeContract(memoryStore));
describe("JSONL", () => storeContract(() => jsonlStore(scratch())));

test("an id cannot name a file outside the folder", async () => {
  await expect(jsonlStore(scratch()).read("../x")).rejects.toThrow("cannot be a session id");
});

test("a fenced writer's flush rejects, and nothing later is stored", async () => {
  const inner = memoryStore();
  const writer = await inner.lock("s1");
  const store = { ...inner, lock: async () => writer };
  const log = await SessionManager.fromStore(store, { id: "s1" });
  log.appendMessage(user("kept"));
  await log.flush();
  await writer.release();
  log.appendMessage(user("too late"));
  await expect(log.flush()).rejects.toThrow("no longer holds");
  log.appendMessage(user("later still"));
  await expect(log.flush()).rejects.toThrow("no longer holds");
  expect(await inner.read("s1")).toHaveLength(2);
});
