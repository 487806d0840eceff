import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { pong } from "./services.ts";
import { bash, client, cluster, hasQueue, hasSandbox, heard, hosting, obedient, tool, until } from "./support.ts";

const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";
const LOOKUP = { name: "lookup", description: "Finds an order", parameters: { type: "object", properties: {} } };

/** Like `obedient`, but it repeats a call that was stopped, and can make two calls in one reply. */
function model(request) {
  const { prompt, results } = heard(request);
  const commands = ["echo first >> log", "rm -r old; echo second >> log", "echo third >> log"];
  if (prompt === "three calls")
    return results.length
      ? "done"
      : { toolCalls: commands.map((command) => ({ name: "bash", arguments: { command } })) };
  if (!results.at(-1)?.startsWith("This call was stopped")) return obedient(request);
  return { toolCalls: [{ name: "bash", arguments: prompt.slice("bash ".length) }] };
}

for (const [kind, postgres] of [["on files"], ["on Postgres", cluster()]]) {
  describe.skipIf(!hasSandbox || (postgres && !hasQueue))(`questions ${kind}`, () => {
    test("keep a late yes to a host for the session, also if the model does not repeat its command", async () => {
      const site = await hosting(postgres);
      const asked = await pong();
      const alice = await site.user(await site.site([], ["--ask", asked]), "alice");
      const session = await alice.newSession();
      const { events, next } = await session.follow();
      await session.command("prompt", { message: bash(`curl -s ${asked}`) });
      await next("run_waiting");
      const { id, host } = await next("extension_ui_request");
      expect(host).toBe(asked);
      await session.command("extension_ui_response", { id, confirmed: true });
      expect((await next("run_end")).result.text).toContain("This call was stopped");
      await session.command("prompt", { message: bash(`curl -s ${asked}`) });
      expect((await next("run_end", 2)).result.text).toBe("pong");
      expect(events.filter(({ type }) => type === "extension_ui_request")).toHaveLength(1);
    });

    test("wait through a restart and without a worker's slot, and the run goes on where it stood", async () => {
      const site = await hosting(postgres, model);
      const [asked, never] = [await pong(), await pong()];
      const flags = ["-e", "builtin:confirm", "-e", "builtin:ask", "--ask", asked];
      const start = () =>
        Promise.all([site.serve([...flags, "--max-runs=9"]), postgres && site.worker([...flags, "--concurrency=5"])]);
      let processes = await start();
      let alice = await site.user(processes[0], "alice");
      const { workspace } = alice;
      const open = async ({ id }) => (await alice.send("GET", `/sessions/${id}/questions`)).questions;
      const run = (id, query = "") => alice.send("GET", `/runs/${id}${query}`);
      async function begin(message, tools) {
        const session = await alice.newSession();
        if (tools) expect((await session.command("set_tools", { tools })).success).toBe(true);
        const { runId } = (await session.command("prompt", { message })).data;
        return { id: session.id, runId };
      }
      const answer = ({ id }, fields, type = "extension_ui_response") => alice.session(id).command(type, fields);
      const result = async ({ runId }) => (await run(runId, "?wait=40")).result;

      const waiting = [
        await begin("three calls"),
        await begin(tool("ask", { question: "Which?", choices: ["left", "right"] })),
        await begin(tool("lookup", {}), [LOOKUP]),
        await begin(bash(`curl -s ${never}; curl -s ${asked}`)),
        await begin(bash("rm -r log")),
      ];
      const [confirming, choosing, calling, connecting, aborted] = waiting;
      for (const { runId } of waiting) await until(async () => (await run(runId)).state === "waiting");
      expect((await (await alice.newSession()).ask("free?")).text).toBe("You said: free?");
      const images = [{ type: "image", mimeType: "image/png", data: PIXEL }];
      await alice.session(confirming.id).command("follow_up", { message: "afterwards" });
      await alice.session(aborted.id).command("steer", { message: "look", images });

      for (const started of processes) started?.child.kill("SIGKILL");
      await Promise.all(processes.map((started) => started?.done));
      processes = await start();
      alice = client(processes[0].url, alice.token);
      const [[confirm], [select], [call], [grant]] = await Promise.all(waiting.map(open));
      expect(confirm).toMatchObject({ method: "confirm", message: "rm -r old; echo second >> log" });
      expect(grant.title).toBe(`Allow connecting to ${asked}?`);
      const queue = async ({ id }) => (await alice.send("GET", `/sessions/${id}`)).queue;
      expect(await queue(aborted)).toEqual({ steering: ["look"], followUp: [] });
      expect((await alice.session(aborted.id).command("clear_queue")).data).toMatchObject({ images });
      expect((await alice.session(aborted.id).command("abort")).success).toBe(true);
      expect(await open(aborted)).toEqual([]);

      expect((await answer(confirming, { id: confirm.id, value: "yes" })).status).toBe(400);
      expect((await answer(choosing, { id: select.id, value: "up" })).status).toBe(400);
      expect((await answer(choosing, { id: confirm.id, confirmed: true })).status).toBe(404);
      await answer(confirming, { id: confirm.id, confirmed: true });
      await answer(calling, { id: call.id, content: "order\0 7" }, "tool_response");
      await answer(connecting, { id: grant.id, confirmed: true });
      const live = await alice.session(choosing.id).follow();
      await answer(choosing, { id: select.id, value: "Something else…" });
      const input = await until(() => live.events.find(({ method }) => method === "input"));
      await answer(choosing, { id: input.id, value: "the middle" });

      expect(await result(confirming)).toMatchObject({ ok: true, text: "You said: afterwards" });
      for (const one of [confirming, aborted])
        await expect.poll(() => queue(one)).toEqual({ steering: [], followUp: [] });
      expect(readFileSync(join(workspace, "log"), "utf8")).toBe("first\nsecond\nthird\n");
      expect((await result(choosing)).text).toBe("The user answered: the middle");
      expect((await result(calling)).text).toBe("order\0 7");
      expect((await result(connecting)).text).toMatch(/^This call was stopped.*\npong$/);
      expect((await alice.session(connecting.id).ask(bash(`curl -s ${asked}`))).text).toBe("pong");
      expect(site.requests.filter((request) => heard(request).prompt === "three calls")).toHaveLength(2);
      expect((await Promise.all(waiting.map(open))).flat()).toEqual([]);

      const refusing = await begin(bash(`curl -s ${asked}`));
      const [question] = await until(async () => (await open(refusing)).length && open(refusing));
      await answer(refusing, { id: question.id, confirmed: false });
      expect((await result(refusing)).text).not.toContain("pong");
    });

    test("of a command or a tool are asked once, whenever the process dies, and close with their run", async () => {
      const extension = `export default (rein) => {
        rein.registerCommand("release", { async handler(_, { ui }) {
          const version = await ui.input("Version?");
          if (await ui.confirm("Sure?", version)) rein.sendUserMessage("release " + version);
        } });
        rein.registerCommand("hurry", { handler: async (_, { ui }) => rein.sendUserMessage("got " + await ui.confirm("Now?", "", { timeout: 50 })) });
      }`;
      const site = await hosting(postgres, obedient, { files: { "release.js": extension } });
      const flags = ["-e", "./release.js", "-e", "builtin:confirm", "--drain-time=1ms"];
      let server = await site.serve(flags);
      const first = postgres ? await site.worker(flags) : server;
      let alice = await site.user(server, "alice");
      const { id } = await alice.newSession();
      const open = async () => (await alice.send("GET", `/sessions/${id}/questions`)).questions;
      const next = (title) => until(async () => (await open()).find((question) => question.title === title));
      const { runId } = (await alice.session(id).command("prompt", { message: "/release" })).data;
      await alice.session(id).command("extension_ui_response", { id: (await next("Version?")).id, value: "2.0" });
      const sure = await next("Sure?");

      // A worker that is told to stop hands its runs over at once.
      first.child.kill(postgres ? "SIGTERM" : "SIGKILL");
      await first.done;
      if (postgres) await site.worker(flags);
      else server = await site.serve(flags);
      alice = client(server.url, alice.token);
      expect(await open()).toEqual([sure]);
      await alice.session(id).command("extension_ui_response", { id: sure.id, confirmed: true });
      expect((await alice.send("GET", `/runs/${runId}?wait=40`)).result.text).toBe("You said: release 2.0");

      expect((await alice.session(id).ask("/hurry")).text).toBe("You said: got false");
      expect((await alice.session(id).ask(bash("rm -r x"), { budget: { maxTimeMs: 1000 } })).reason).toBe("budget");
      expect(await open()).toEqual([]);
    });
  });
}
