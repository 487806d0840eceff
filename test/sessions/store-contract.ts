import { expect, onTestFinished, test } from "vitest";
import { SessionManager } from "../../src/log/session-manager.ts";
import { assistant, chain, header, said, user } from "./records.ts";

/** What every `Store` must do. `makeStore` gives an empty one. */
export function storeContract(makeStore) {
  async function lock(store, id) {
    const writer = await store.lock(id);
    onTestFinished(() => writer.release());
    return writer;
  }

  test("an unknown session is absent, even while it is locked", async () => {
    const store = await makeStore();
    await lock(store, "s1");
    expect(await store.read("s1")).toBeUndefined();
    expect(await store.list()).toEqual([]);
  });

  test("records come back in order, with unknown types and fields and any text", async () => {
    const store = await makeStore();
    const texts = ["nul \0", "lone \ud800", "lines\n\r\u2028", "'; --", "x".repeat(600_000)];
    const records = [header({ extra: 1 }), ...chain([...texts.map(user), { type: "hologram", depth: [1] }])];
    const writer = await lock(store, "s1");
    await writer.append(records.slice(0, 3));
    await writer.append(records.slice(3));
    expect(await store.read("s1")).toEqual(records);
  });

  test("lists headers, newest first and by project", async () => {
    const store = await makeStore();
    const headers = ["/a", "/b", "/a"].map((cwd, n) =>
      header({ id: `s${n}`, cwd, timestamp: `202${n}-01-01T00:00:00.000Z` }),
    );
    for (const record of headers) await (await lock(store, record.id)).append([record]);
    expect(await store.list()).toEqual(headers.toReversed());
    expect(await store.list("/a")).toEqual([headers[2], headers[0]]);
  });

  test("a session has one writer, and a released one can neither write nor unlock", async () => {
    const store = await makeStore();
    const first = await lock(store, "s1");
    await first.append([header()]);
    await expect(store.lock("s1")).rejects.toMatchObject({ name: "SessionBusyError" });
    await first.release();
    const second = await lock(store, "s1");
    await expect(first.append(chain([user("stale")]))).rejects.toThrow();
    await first.release();
    await expect(store.lock("s1")).rejects.toMatchObject({ name: "SessionBusyError" });
    const entries = chain([user("fresh")]);
    await second.append(entries);
    expect(await store.read("s1")).toEqual([header(), ...entries]);
  });

  test("a SessionManager saves, resumes and forks on it", async () => {
    const store = await makeStore();
    const first = await SessionManager.fromStore(store, { id: "s1", cwd: "/a" });
    const prompt = first.appendMessage(user("one"));
    first.appendMessage(assistant("two"));
    await first.close();
    const second = await SessionManager.fromStore(store, { id: "s1" });
    expect([second.getCwd(), ...said(second)]).toEqual(["/a", "one", "two"]);
    second.createBranchedSession(prompt);
    await second.close();
    expect(await store.read(second.getSessionId())).toMatchObject([{ parentSession: "s1" }, { id: prompt }]);
  });
}
