import { writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { SessionManager } from "../../dist/index.js";
import { call, world } from "../support/world.ts";
import { FAST_RETRY, said, sdkSession } from "./support.ts";

const SKILL = "---\nname: tidy\ndescription: Tidies up.\n---\nSweep the floor.";
const systemMessages = (session) => session.messages.filter(({ role }) => role === "system");

test("the default prompt and tools are small, and say how to extend Rein", async () => {
  const { session, requests } = await sdkSession("ok");
  await session.prompt("go");
  const { messages, tools } = requests[0].body;
  expect(messages[0].content).toBe(session.systemPrompt);
  expect(messages[0].content).toMatch(/docs.extensions\.md.*`rein doctor`/);
  expect(messages[0].content.length + JSON.stringify(tools).length).toBeLessThan(2600);
});

test("resources are named sections, and a change is recorded as a patch to one", async () => {
  const agentFiles = { "SYSTEM.md": "Be a pirate.", "APPEND_SYSTEM.md": "Be brief.", "skills/tidy/SKILL.md": SKILL };
  const { session, requests, path } = await sdkSession("ok", {}, { agentFiles, files: { "AGENTS.md": "Use tabs." } });
  await session.prompt("one");
  expect(Object.keys(systemMessages(session)[0].sections)).toEqual([
    "preamble",
    "addendum",
    "project_context",
    "skills",
    "cwd",
  ]);
  expect(requests[0].body.messages[0].content).toMatch(/^Be a pirate\..*Be brief\..*Use tabs\..*Tidies up\./s);
  expect(requests[0].text).not.toContain("Sweep the floor");

  writeFileSync(path("AGENTS.md"), "Use spaces.");
  await session.reload();
  await session.prompt("two");
  expect(
    systemMessages(session)
      .slice(1)
      .map(({ sections }) => Object.keys(sections)),
  ).toEqual([["project_context"]]);
  expect(requests[1].text).toContain("Use spaces.");
});

test.each(["openai-completions", "anthropic-messages"])(
  "on %s each request extends the last, across retries and a resume",
  async (api) => {
    const script = [
      { thinking: "hm", ...call("read", { path: "a.txt", limit: "5" }) },
      { status: 503 },
      call("edit", { path: "a.txt", oldText: "one", newText: "two" }),
      "Done.",
      call("bash", { command: "cat a.txt" }),
      "Done again.",
    ];
    const options = {
      ...FAST_RETRY,
      model: { api },
      files: { "a.txt": "one", "AGENTS.md": "Notes." },
      agentFiles: { "skills/tidy/SKILL.md": SKILL },
    };
    const { session, requests, open } = await sdkSession(script, {}, options);
    await session.prompt("first");
    await session.executeBash("echo mine");
    session.dispose();
    const resumed = await open({ sessionManager: SessionManager.open(session.sessionFile) });
    expect((await resumed.prompt("second")).text).toBe("Done again.");

    const bodies = requests.map(({ text }) => text.replace(/,"cache_control":\{[^}]*\}/g, ""));
    for (const [index, body] of bodies.slice(1).entries()) {
      const shared = bodies[index].slice(0, -"]}".length);
      expect(body.slice(0, shared.length)).toBe(shared);
    }
    expect(systemMessages(resumed)).toHaveLength(1);
  },
);

test("inspectRequest gives the very request, with its parts, and sends and saves nothing", async () => {
  function extension(pi) {
    pi.on("before_agent_start", ({ systemPromptOptions }) => {
      systemPromptOptions.sections.mood = "Cheerful.";
    });
    pi.on("before_provider_request", ({ payload }) => ({ ...payload, seed: 1 }));
  }
  const { session, requests } = await sdkSession("ok", { extension });
  await session.prompt("one");
  const entries = session.sessionManager.getEntries().length;
  const { body, parts, tokens } = await session.inspectRequest("two");
  expect([requests.length, session.sessionManager.getEntries().length]).toEqual([1, entries]);
  await session.prompt("two");
  expect(body).toEqual(requests[1].body);
  expect(parts.map(({ name }) => name)).toEqual(
    expect.arrayContaining(["preamble", "mood", "bash", "user", "assistant"]),
  );
  expect(tokens).toBeGreaterThan(300);
});

test("hooks fire in the documented order", async () => {
  const order = `input before_agent_start agent_start turn_start context context_with_system before_provider_headers
    before_provider_request after_provider_response provider_stream_event message_update tool_execution_start tool_call
    tool_result tool_execution_end turn_end agent_end agent_before_settle agent_settled`.split(/\s+/);
  const seen = new Set();
  const extension = (pi) => {
    for (const type of order) pi.on(type, () => void seen.add(type));
  };
  const { session } = await sdkSession([call("ls", {}), "ok"], { extension, tools: ["ls"] });
  await session.prompt("go");
  expect([...seen]).toEqual(order);
});

test("a forced prompt and a changed context reach the request, but not the log", async () => {
  function extension(pi) {
    pi.on("before_agent_start", ({ prompt }) => (prompt === "two" ? { systemPrompt: "Forced." } : undefined));
    pi.on("context", ({ messages }) => {
      messages.at(-1).content[0].text += "!";
      return { messages: messages.slice(-1) };
    });
  }
  const { session, requests } = await sdkSession("ok", { extension });
  for (const prompt of ["one", "two", "three"]) await session.prompt(prompt);
  expect(requests.map(({ body }) => body.messages[0].content.slice(0, 7))).toEqual(["You are", "Forced.", "You are"]);
  expect([said(requests[1]), requests[1].body.tools.length]).toEqual([["user: two!"], 4]);
  expect(JSON.stringify(session.sessionManager.getEntries())).not.toMatch(/Forced|two!/);
});

test("a message_end handler's replacement is what is saved and sent", async () => {
  const extension = (pi) =>
    pi.on("message_end", ({ message }) =>
      message.role === "assistant"
        ? { message: { ...message, content: [{ type: "text", text: "redacted" }] } }
        : undefined,
    );
  const { session, requests } = await sdkSession("secret", { extension });
  expect((await session.prompt("one")).text).toBe("redacted");
  await session.prompt("two");
  expect(requests[1].text + JSON.stringify(session.sessionManager.getEntries())).not.toContain("secret");
});

test.each(["turn_end", "agent_before_settle"])("%s can add entries and ask for one more request", async (type) => {
  const note = { type: "custom_message", customType: "check", content: "Check it.", display: true };
  const proposals = [
    { entries: [note], continue: true },
    { entries: [note, { type: "context_edit", targetId: "missing", replacement: null }], continue: true },
  ];
  const { session, requests } = await sdkSession("ok", { extension: (pi) => pi.on(type, () => proposals.shift()) });
  const errors = [];
  await session.bindExtensions({ onError: ({ error }) => errors.push(error) });
  await session.prompt("go");
  expect(requests.map(said).at(-1)).toEqual(["user: go", "assistant: ok", "user: Check it."]);
  expect([session.messages.at(-1).role, errors]).toEqual(["assistant", [expect.stringContaining("missing")]]);
});

test("a virtual model routes each request, and keeps its state", async () => {
  const { session, requests, model } = await sdkSession(
    [call("ls", {}), { status: 503 }, "ok"],
    { tools: ["ls"] },
    FAST_RETRY,
  );
  const asked = [];
  session.modelRuntime.registerVirtualModel({
    provider: "router",
    id: "auto",
    name: "Auto",
    route({ reason, state = 0 }) {
      asked.push([reason, state]);
      return { model: model.model, thinkingLevel: "off", state: state + 1 };
    },
  });
  await session.setModel(session.modelRuntime.getModel("router", "auto"));
  await session.prompt("go");
  expect(asked).toEqual([
    ["user", 0],
    ["continuation", 1],
    ["retry", 2],
  ]);
  expect([requests[2].body.model, session.model.id, session.routedModel.model.id]).toEqual([
    "scripted",
    "auto",
    "scripted",
  ]);
});

test("a prompt sent from agent_settled starts when every handler has heard, and is waited for", async () => {
  const heard = [];
  function extension(pi) {
    pi.on("agent_start", () => void heard.push("start"));
    pi.on("agent_settled", () => void (heard.length === 1 && pi.sendUserMessage("more")));
    pi.on("agent_settled", async () => {
      await new Promise((resolve) => setImmediate(resolve));
      heard.push("settled");
    });
  }
  const { session } = await sdkSession("ok", { extension });
  await session.prompt("go");
  expect(heard).toEqual(["start", "settled", "start", "settled"]);
});

test("the httpProxy setting carries the session's requests", async () => {
  const proxy = await world("Through the proxy.");
  const settings = { httpProxy: new URL(proxy.model.model.baseUrl).origin };
  const { session, model } = await sdkSession("Direct.", {}, { settings });
  await session.setModel({ ...model.model, baseUrl: "http://model.invalid/v1" });
  expect((await session.prompt("go")).text).toBe("Through the proxy.");
  expect(proxy.requests[0].path).toBe("http://model.invalid/v1/chat/completions");
});

test("a switch through a model that lacks the thinking level does not raise it for the next", async () => {
  const { session, model } = await sdkSession();
  const usual = { ...model.model, reasoning: true };
  const onlyHigh = { ...usual, id: "other", thinkingLevelMap: { minimal: null, low: null, medium: null } };
  const levelOn = async (next) => session.setModel(next).then(() => session.thinkingLevel);
  expect([await levelOn(usual), await levelOn(onlyHigh), await levelOn(usual)]).toEqual(["medium", "high", "medium"]);
  await session.setModel(onlyHigh);
  session.setThinkingLevel("high");
  expect(await levelOn(usual)).toBe("high");
});
