import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import * as sdk from "../../dist/index.js";
import { call, ROOT, world } from "../support/world.ts";
import { said } from "./support.ts";

const KINDS = {
  file: (cwd) => sdk.SessionManager.create(cwd),
  memory: (cwd) => sdk.SessionManager.inMemory(cwd),
  store: (cwd) => sdk.SessionManager.fromStore(sdk.memoryStore(), { cwd }),
};

async function setUp(kind, extension = () => {}) {
  const place = await world("ok");
  const { cwd, agentDir } = place;
  async function create({ cwd, ...target }) {
    const services = await sdk.createAgentSessionServices({
      cwd,
      agentDir,
      resourceLoaderOptions: { extensionFactories: [extension] },
    });
    return { ...(await sdk.createAgentSessionFromServices({ services, ...target })), services, diagnostics: [] };
  }
  const runtime = await sdk.createAgentSessionRuntime(create, {
    cwd,
    agentDir,
    sessionManager: await KINDS[kind](cwd),
  });
  onTestFinished(() => runtime.dispose());
  runtime.setRebindSession((session) => session.bindExtensions({}));
  async function ask(prompt) {
    await runtime.session.prompt(prompt);
    return said(place.requests.at(-1))
      .filter((line) => line.startsWith("user"))
      .join(", ");
  }
  return { ...place, runtime, ask };
}

test.each(Object.keys(KINDS))("a %s session is forked, renewed and imported under one subscription", async (kind) => {
  const { runtime, ask, cwd } = await setUp(kind);
  let settled = 0;
  runtime.subscribe(({ type }) => type === "agent_settled" && settled++);
  await ask("one");
  await ask("two");
  const first = runtime.session;
  const exported = first.exportToJsonl(join(cwd, "export.jsonl"));

  expect(await runtime.fork(first.getUserMessagesForForking()[1].entryId)).toEqual({
    cancelled: false,
    selectedText: "two",
  });
  expect(await ask("forked")).toBe("user: one, user: forked");
  await runtime.newSession();
  expect(await ask("new")).toBe("user: new");
  await runtime.importFromJsonl(exported);
  expect(await ask("imported")).toBe("user: one, user: two, user: imported");
  expect([settled, runtime.session.sessionManager.isPersisted()]).toEqual([5, kind !== "memory"]);
  await expect(first.prompt("stale")).rejects.toThrow("disposed");
});

test.each(["file", "store"])("a %s session is switched back to, and to itself", async (kind) => {
  const { runtime, ask } = await setUp(kind);
  await ask("one");
  const name = runtime.session.sessionFile ?? runtime.session.sessionId;
  await runtime.newSession();
  await runtime.switchSession(name);
  await runtime.switchSession(name);
  expect(await ask("two")).toBe("user: one, user: two");
});

test("extensions hear of a replacement, and may refuse it", async () => {
  const heard = [];
  const { runtime, ask } = await setUp("file", (pi) => {
    for (const type of ["session_before_switch", "session_shutdown", "session_start"]) {
      pi.on(type, ({ reason }) => void heard.push(`${type} ${reason}`));
    }
    pi.on("session_before_fork", () => ({ cancel: true }));
  });
  await ask("one");
  expect(await runtime.fork(runtime.session.sessionManager.getLeafId(), { position: "at" })).toEqual({
    cancelled: true,
  });
  await runtime.newSession();
  await runtime.dispose();
  expect(heard).toEqual([
    "session_before_switch new",
    "session_shutdown new",
    "session_start new",
    "session_shutdown quit",
  ]);
});

test("a replacement that cannot be had leaves the session as it was", async () => {
  const { runtime, ask } = await setUp("file");
  await ask("one");
  await expect(runtime.importFromJsonl("/no/such.jsonl")).rejects.toThrow(sdk.SessionImportFileNotFoundError);
  await expect(runtime.switchSession("0199-no-such-id")).rejects.toThrow(/no session (file .*)?0199-no-such-id/);
  await expect(runtime.fork("nothing")).rejects.toThrow("no entry nothing");
  expect(await ask("two")).toBe("user: one, user: two");
});

test("a program writes nothing of the SDK's, and ends by itself once its sessions are disposed", async () => {
  const many = {
    toolCalls: Array.from({ length: 20 }, (_, n) => ({ name: "bash", arguments: { command: `echo ${n}` } })),
  };
  const program = `
    const { createAgentSession } = await import(${JSON.stringify(join(ROOT, "dist/index.js"))});
    const { session } = await createAgentSession();
    const { text } = await session.prompt("go", { budget: { maxTimeMs: 600_000 } });
    session.prompt("wait for ever");
    await new Promise((resolve) => session.subscribe(({ type }) => type === "tool_execution_update" && resolve()));
    session.dispose();
    console.log(text);`;
  const { launch } = await world([many, "Done.", call("bash", { command: "echo started; sleep 600" })], {
    files: { "bot.mjs": program },
  });
  expect(await launch(process.execPath, ["bot.mjs"]).done).toMatchObject({ code: 0, stdout: "Done.\n", stderr: "" });
});

test("a clone keeps the model in use, though its branch names another", async () => {
  const { runtime, ask, requests, model } = await setUp("file");
  await ask("one");
  const { session } = runtime;
  const leaf = session.sessionManager.getLeafId();
  await session.setModel({ ...model.model, id: "other" });
  await ask("two");
  await session.navigateTree(leaf);
  await runtime.fork(session.sessionManager.getLeafId(), { position: "at" });
  expect(runtime.session.sessionManager.buildSessionContext().model.modelId).toBe("other");
  expect(await ask("three")).toBe("user: one, user: three");
  expect(requests).toHaveLength(3);
});
