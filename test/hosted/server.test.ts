import { cpSync, existsSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { writeFiles } from "../support/scratch.ts";
import { jsonLines } from "../support/world.ts";
import {
  bash,
  client,
  cluster,
  hasQueue,
  hasSandbox,
  heard,
  held,
  hosting,
  nodeRunsQueue,
  obedient,
  until,
} from "./support.ts";

const started = (user, name) => until(() => existsSync(join(user.workspace, `${name}.started`)));
const release = (user, name) => writeFileSync(join(user.workspace, `${name}.go`), "");

for (const [kind, postgres] of [["on files"], ["on Postgres", cluster()]]) {
  describe.skipIf(postgres && !hasQueue)(`rein serve ${kind}`, () => {
    test("makes, lists, prompts and exports sessions, and events resume from an id", async () => {
      const site = await hosting(postgres, (request) => ({ text: obedient(request), chunkSize: 3 }));
      const server = await site.site();
      const alice = await site.user(server, "alice");
      const [older, session] = [await alice.newSession(), await alice.newSession()];
      expect((await alice.send("GET", "/sessions")).sessions.map(({ id }) => id)).toEqual([session.id, older.id]);

      const live = await session.follow();
      expect(await session.command("prompt", { message: "one\0" })).toMatchObject({
        status: 200,
        data: { disposition: "started" },
      });
      expect((await live.next("run_end")).result).toMatchObject({ ok: true, text: "You said: one\0" });
      expect(await session.ask("two")).toMatchObject({ ok: true, reason: "done", text: "You said: two" });
      await live.next("run_end", 2);
      const { events } = live;
      expect(events.map(({ eventId }) => eventId - events[0].eventId)).toEqual([...events.keys()]);
      expect(events.map((event) => event.assistantMessageEvent?.delta ?? "").join("")).toBe(
        "You said: one\0You said: two",
      );

      const resumed = await session.follow(events[6].eventId);
      await resumed.next("run_end", 2);
      expect(resumed.events).toEqual(events.slice(7));
      const lost = await session.follow(events.at(-1).eventId + 1000);
      expect(await lost.next("events_lost")).toMatchObject({ eventId: events.at(-1).eventId });

      const exported = (await alice.send("GET", `/sessions/${session.id}/export`)).text;
      expect(jsonLines(exported)[0]).toMatchObject({ type: "session", id: session.id });
      expect(exported).not.toContain(site.home);
      writeFiles(site.cwd, { "saved.jsonl": exported });
      expect(await site.rein(["--fork", "saved.jsonl", "-p", "three"])).toMatchObject({ code: 0 });
      expect(site.requests.at(-1).text).toContain("You said: two");

      const { messages } = (await session.command("get_fork_messages")).data;
      await session.command("navigate_tree", { entryId: messages[1].entryId });
      await live.next("session_changed");
      const fork = alice.session((await alice.send("POST", "/sessions", { fork: session.id })).id);
      for (const one of [session, fork]) {
        await one.ask("instead");
        expect(site.requests.at(-1).text).not.toContain("You said: two");
      }
      expect((await session.command("get_outline")).data.points.slice(1)).toMatchObject([
        { title: "two", reply: "You said: two", startsBranch: true, isActive: false },
        { title: "instead", startsBranch: true, isActive: true },
      ]);
    });

    test.skipIf(!hasSandbox)("a running session takes steering, follow-ups, commands and an abort", async () => {
      const site = await hosting(postgres);
      const alice = await site.user(await site.site(), "alice");
      const session = await alice.newSession();
      const live = await session.follow();
      await session.command("prompt", { message: held("a") });
      await started(alice, "a");
      expect(await session.command("prompt", { message: "too" })).toMatchObject({ status: 409 });
      await session.command("steer", { message: "taken back" });
      expect((await session.command("clear_queue")).data).toEqual({ steering: ["taken back"], followUp: [] });
      const images = [{ type: "image", data: "AAAA", mimeType: "image/png" }];
      expect((await session.command("steer", { message: "look", images })).error).toContain("corrupt");
      await session.command("steer", { message: "left" });
      const later = { message: "later", streamingBehavior: "followUp", budget: { maxTurns: 1 } };
      expect((await session.command("prompt", later)).data).toMatchObject({
        disposition: "queued",
        warning: expect.stringContaining("that run's budget"),
      });
      expect(await session.command("set_session_name", { name: "Mine" })).toMatchObject({ success: true });
      expect((await session.command("get_state")).data).toMatchObject({
        isStreaming: true,
        pendingMessageCount: 2,
        sessionName: "Mine",
      });
      release(alice, "a");
      await live.next("run_end");
      expect(site.requests.slice(1).map((request) => heard(request).prompt)).toEqual(["left", "later"]);

      await session.command("prompt", { message: held("b") });
      await started(alice, "b");
      expect(await session.command("abort")).toMatchObject({ success: true });
      expect((await live.next("run_end", 2)).result.reason).toBe("aborted");
      expect((await session.command("get_state")).data).toMatchObject({ isStreaming: false, pendingMessageCount: 0 });
      expect((await session.ask("again")).text).toBe("You said: again");
    });

    test("a command that cannot succeed is refused before any request, and errors hide the provider's address", async () => {
      const site = await hosting(postgres, () => ({ raw: (response) => response.destroy() }), {
        settings: { retry: { enabled: false } },
      });
      const alice = await site.user(await site.site(), "alice");
      const session = await alice.newSession();
      expect(await alice.send("GET", "/runs?stat=failed")).toMatchObject({
        status: 400,
        error: expect.stringMatching(/no "stat".* state,/),
      });
      expect((await alice.send("DELETE", `/sessions/${session.id}?dryRun=true`)).status).toBe(400);
      expect((await alice.send("GET", "/health?probe=1")).status).toBe("ok");
      const output = { type: "object", properties: { n: { type: "int" } } };
      expect(await session.command("prompt", { message: "x", output })).toMatchObject({
        status: 400,
        error: expect.stringContaining('"int"'),
      });
      expect((await session.command("prompt", { message: "x", id: [] })).status).toBe(400);
      expect(await session.command("prompt", { message: "x", budgets: {}, untill: "true" })).toMatchObject({
        status: 400,
        error: expect.stringContaining('no "budgets" or "untill"'),
      });
      expect((await session.command("undo", { dry_run: true })).error).toContain('no "dry_run"');
      expect(await session.command("get_state", { id: 7, type: "get_state" })).toMatchObject({ status: 200, id: 7 });
      expect(site.requests).toEqual([]);

      const follower = await session.follow();
      expect((await session.ask("x")).error).toContain("connection to scripted failed");
      await follower.next("run_end");
      const seen = JSON.stringify([follower.events, await session.command("get_entries")]);
      expect(seen).not.toContain(new URL(site.model.model.baseUrl).host);
      expect(seen).not.toContain("extensions.md");
    });

    test("a compaction shows as work, and can be aborted through any server", async () => {
      const settings = { compaction: { keepRecentTokens: 1 } };
      const site = await hosting(postgres, ["First.", "Second.", { raw() {} }, { raw() {} }], { settings });
      const [server, other = server] = await Promise.all([site.site(), postgres && site.serve()]);
      const alice = await site.user(server, "alice");
      const session = await alice.newSession();
      const state = async () => (await alice.send("GET", `/sessions/${session.id}`)).state;
      for (const message of ["one", "two"]) await session.ask(message);
      const compacting = session.command("compact");
      await until(() => site.requests.length > 2);
      expect(await state()).toBe("working");
      expect((await client(other.url, alice.token).session(session.id).command("abort")).success).toBe(true);
      expect((await compacting).success).toBe(false);
      await expect.poll(state).toBe("idle");
    });

    test("the tree of a long session is given whole", async () => {
      const files = {
        "fill.js": `export default (rein) => rein.registerCommand("fill", { handler() { for (let n = 0; n < 5000; n++) rein.appendEntry("n", n) } })`,
      };
      const site = await hosting(postgres, obedient, { files });
      const session = await (await site.user(await site.site([], ["-e", "fill.js"]), "alice")).newSession();
      await session.ask("/fill");
      let [node] = (await session.command("get_tree")).data.tree;
      while (node.children.length) [node] = node.children;
      expect(node.entry.data).toBe(4999);
    });

    test.runIf(postgres)("a server that stops tells whoever waits that the run goes on", async () => {
      const site = await hosting(postgres);
      const server = await site.serve();
      const session = await (await site.user(server, "alice")).newSession();
      const waiting = session.command("prompt", { message: "x", wait: true });
      await until(async () => (await session.command("get_state")).data.isStreaming);
      const joined = await session.ask("y", { streamingBehavior: "followUp" });
      expect(joined).toMatchObject({ disposition: "queued", ok: true, reason: "queued" });
      server.child.kill("SIGTERM");
      expect(await waiting).toMatchObject({ status: 503, error: expect.stringContaining("goes on") });
    });

    test("limits on the body, on runs and on spend refuse by name, and a user's own key is theirs", async () => {
      let isOpen = false;
      const script = () => until(() => isOpen).then(() => ({ text: "ok", usage: { input: 1_000_000, output: 0 } }));
      const model = { contextWindow: 10_000_000, cost: { input: 2, output: 0, cacheRead: 0, cacheWrite: 0 } };
      const site = await hosting(postgres, script, { model });
      const server = await site.site(["--max-body", "1000", "--max-runs", "1", "--max-spend", "3"]);
      const [alice, bob] = [await site.user(server, "alice"), await site.user(server, "bob")];
      const [first, second] = [await alice.newSession(), await alice.newSession()];

      expect(await first.command("prompt", { message: "x".repeat(1000) })).toMatchObject({
        status: 413,
        error: expect.stringContaining("1000 bytes"),
      });
      const chunked = { method: "POST", body: new Blob(["x".repeat(5000)]).stream(), duplex: "half" };
      const headers = { authorization: `Bearer ${alice.token}` };
      expect((await fetch(`${server.url}/sessions`, { ...chunked, headers })).status).toBe(413);
      const running = first.ask("one");
      await until(() => site.requests.length === 1);
      expect(await second.command("prompt", { message: "two" })).toMatchObject({
        status: 429,
        error: expect.stringContaining("runs at once"),
      });
      const bobs = (await bob.newSession()).ask("mine");
      isOpen = true;
      expect([(await running).ok, (await bobs).ok]).toEqual([true, true]);

      await second.command("follow_up", { message: "more" });
      expect(await second.ask("two")).toMatchObject({ ok: false, error: expect.stringContaining("spend limit of $3") });
      expect(await first.command("prompt", { message: "three" })).toMatchObject({ status: 402 });
      expect(site.requests).toHaveLength(3);

      const key = "!echo-$HOME-alices-own-key";
      expect(await alice.send("PUT", "/account/keys/scripted", { key })).toMatchObject({
        keys: ["scripted"],
        spentToday: 4,
      });
      expect((await first.ask("three")).ok).toBe(true);
      expect(site.requests.at(-1).headers.authorization).toBe(`Bearer ${key}`);
      await (await bob.newSession()).ask("mine");
      expect(site.requests.at(-1).headers.authorization).toBe("Bearer scripted-key");
      expect(await alice.send("DELETE", "/account/keys/scripted")).toMatchObject({ keys: [], spentToday: 4 });
    });

    test.skipIf(!hasSandbox)("an extension's command is run or refused, and never queued", async () => {
      const files = {
        "profiles.json": { namer: { extensions: ["name.ts"] } },
        "name.ts": `export default (pi) => pi.registerCommand("call", { handler: (name) => pi.setSessionName(name) });`,
      };
      const site = await hosting(postgres, obedient, { files });
      const alice = await site.user(await site.site([], ["--profiles", "profiles.json"]), "alice", "namer");
      const session = await alice.newSession();
      const live = await session.follow();
      const name = async () => (await session.command("get_state")).data.sessionName;
      await session.command("prompt", { message: held("a") });
      await started(alice, "a");
      for (const type of ["steer", "follow_up"])
        expect((await session.command(type, { message: "/call one" })).error).toContain('"/call" cannot be queued');
      const joined = await session.command("prompt", { message: "/call two", streamingBehavior: "steer" });
      expect([joined.status, await name()]).toEqual(postgres ? [409, undefined] : [200, "two"]);
      await session.command("steer", { message: "/etc is no command" });
      release(alice, "a");
      await live.next("run_end");
      expect(heard(site.requests.at(-1)).prompt).toBe("/etc is no command");
    });

    test("the operator's profile decides a session's tools, skills and extensions, and choices last", async () => {
      const files = {
        "etc/profiles.json":
          '\ufeff{\r\n// Reads only.\r\n"reader": { "tools": ["read", "ping"], "skills": ["skills"], "extensions": ["ping.ts"] },\r\n}',
        "etc/skills/review/SKILL.md": "---\nname: review\ndescription: Reviews code\n---\nLook twice.",
        "etc/ping.ts": `export default (pi) => pi.registerTool({ name: "ping", label: "", description: "Ping",
          parameters: { type: "object", properties: {} }, execute: async () => ({ content: [{ type: "text", text: "pong" }] }) });`,
      };
      const site = await hosting(postgres, obedient, { files, model: { reasoning: true } });
      const server = await site.site([], ["--profiles", "etc/profiles.json"]);
      const tools = () => site.requests.at(-1).body.tools.map((tool) => tool.function.name);
      const reader = await (await site.user(server, "alice", "reader")).newSession();
      await reader.command("set_thinking_level", { level: "high" });
      expect((await reader.ask("ping {}")).text).toBe("pong");
      expect(tools()).toEqual(["read", "ping"]);
      expect(site.requests.at(-1).body.reasoning_effort).toBe("high");
      const skill = join(site.cwd, "etc/skills/review/SKILL.md");
      if (hasSandbox) expect((await reader.ask(`read {"path":"${skill}"}`)).text).toContain("Look twice.");

      await (await (await site.user(server, "bob")).newSession()).ask("hi");
      expect(tools()).toEqual(["read", "bash", "edit", "write"]);
      expect(site.requests.at(-1).text).not.toContain("Reviews code");
    });
  });
}

test("the first start prints a token, binds to loopback, and describes itself", async () => {
  const site = await hosting();
  const server = await site.serve();
  expect(server.url).toMatch(/^http:\/\/127\.0\.0\.1:/);
  const me = client(server.url, /rein_\S+/.exec(server.output.stdout)[0]);
  const nobody = client(server.url, "rein_wrong");
  expect((await nobody.send("GET", "/health")).text).toBe('{"status":"ok"}');
  const { paths } = await nobody.send("GET", "/openapi.json");
  const { id } = await me.newSession();
  for (const [path, methods] of Object.entries(paths).slice(3)) {
    for (const method of Object.keys(methods)) {
      const url = path.replace("{session}", id).replace("{provider}", "scripted");
      expect((await nobody.send(method.toUpperCase(), url)).status, url).toBe(401);
      if (!path.endsWith("events") && method !== "delete")
        expect([200, 201, 400, 404, 409], url).toContain((await me.send(method.toUpperCase(), url)).status);
    }
  }
  for (const body of [
    "{",
    "[]",
    { message: 1 },
    { message: "x", budget: { maxTurns: -1 } },
    { message: "x", output: { pattern: "(a+)+$" } },
  ])
    expect((await me.send("POST", `/sessions/${id}/prompt`, body)).status).toBe(400);
  expect(statSync(join(site.dataDir, "sessions/me", `${id}.jsonl`)).mode & 0o777).toBe(0o600);
});

test("tokens are added, listed and revoked while the server runs", async () => {
  const site = await hosting();
  const token = (await site.rein(["serve", "token", "add", "Alice"])).stdout.trim();
  const alice = client((await site.serve()).url, token);
  await alice.newSession();
  const listed = await site.rein(["serve", "token", "list", "--json"]);
  expect(listed.stdout).not.toContain(token);
  const [{ id, user }] = JSON.parse(listed.stdout);
  expect(user).toBe("alice");
  expect((await site.rein(["serve", "token", "revoke", id])).code).toBe(0);
  expect((await alice.send("GET", "/sessions")).status).toBe(401);
  expect(await site.rein(["serve", "token", "add", "../bob"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("cannot name a user"),
  });
});

test.skipIf(!hasSandbox)("SIGTERM lets a run end, and the session goes on after a restart", async () => {
  const site = await hosting();
  const server = await site.serve();
  const alice = await site.user(server, "alice");
  const session = await alice.newSession();
  const live = await session.follow();
  const answer = session.ask(held("a"));
  await started(alice, "a");
  server.child.kill("SIGTERM");
  await until(async () => (await alice.send("GET", "/health")).status === 503);
  release(alice, "a");
  expect((await answer).text).toContain("went");
  expect((await server.done).code).toBe(0);

  const again = client((await site.serve()).url, alice.token).session(session.id);
  await (await again.follow(live.events[0].eventId)).next("events_lost");
  await again.ask("more");
  expect(site.requests.at(-1).text).toContain("went");
});

test.each(["before", "after"])(
  "a queued message is sent once, if the server dies just %s logging it",
  async (moment) => {
    const files = {
      "die.js": `export default (rein) => rein.on("message_end", ({ message }) => {
      if (!process.env.DIE || message.content[0]?.text !== "queued") return;
      if (process.env.DIE === "before") process.kill(process.pid, "SIGKILL");
      const fs = process.getBuiltinModule("fs");
      fs.cpSync(process.env.QUEUES, "queues", { recursive: true });
    })`,
    };
    const site = await hosting(undefined, obedient, { files });
    const queues = join(site.dataDir, "queues");
    const server = await site.serve(["-e", "./die.js"], { env: { DIE: moment, QUEUES: queues } });
    const alice = await site.user(server, "alice");
    const session = await alice.newSession();
    await session.command("follow_up", { message: "queued" });
    await session.ask("first").catch(() => {});
    server.child.kill("SIGKILL");
    await server.done;
    // The queue as it was when the log took the message.
    if (moment === "after") cpSync(join(site.cwd, "queues"), queues, { recursive: true });

    const again = client((await site.serve()).url, alice.token);
    await until(async () => (await again.send("GET", `/sessions/${session.id}`)).state === "idle");
    await again.session(session.id).ask("last");
    expect(site.requests.at(-1).text.match(/You said: \w+|"queued"/g)).toEqual([
      "You said: first",
      '"queued"',
      "You said: queued",
    ]);
  },
);

test("without a sandbox no tool runs, and one container for all users is refused", async () => {
  const site = await hosting();
  const server = await site.serve([], { env: { PATH: site.cwd } });
  const alice = await site.user(server, "alice");
  const { text } = await (await alice.newSession()).ask(
    `${bash("echo x > made")}\nwrite {"path":"made","content":"x"}`,
  );
  expect(text.match(/No tool was run/g)).toHaveLength(2);
  expect(existsSync(join(alice.workspace, "made"))).toBe(false);
  expect(server.output.stderr).toContain("no tool is run");
  expect((await site.rein(["serve", "--env", "docker:shared"])).stderr).toContain("docker:rein-{user}");
});

test("--env runs each user's tools in their own container", async () => {
  const site = await hosting();
  const docker = join(site.cwd, "docker");
  writeFileSync(docker, '#!/bin/sh\nname=$3; shift 3; exec env -i PATH="$PATH" CONTAINER="$name" "$@"\n', {
    mode: 0o755,
  });
  const env = { PATH: `${site.cwd}:${process.env.PATH}`, REIN_SECRET: "kept-on-the-server" };
  const alice = await site.user(await site.serve(["--env", "docker:rein-{user}"], { env }), "alice");
  expect((await (await alice.newSession()).ask(bash("echo $CONTAINER $REIN_SECRET"))).text.trim()).toBe("rein-alice");
});

test.skipIf(nodeRunsQueue)("on an older Node, whatever needs the queue says so", async () => {
  const site = await hosting();
  const env = { REIN_DATABASE_URL: `postgres:///none?host=${site.cwd}` };
  for (const args of [["serve"], ["worker"], ["jobs", "submit", "x"]])
    expect(await site.rein(args, { env })).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("needs Node 22.12 or later"),
    });
});
