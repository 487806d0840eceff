import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { dependOnRein } from "../support/installed.ts";
import { terminal } from "../support/terminal.ts";
import { call, world } from "../support/world.ts";
import { app, editorOf, held, KEYS } from "./support.ts";

const source = (body) => `import { Text } from "rein-agent/tui";\nexport default function (rein) {\n${body}\n}\n`;
const extended = (body, script = [], options = {}) =>
  app(script, { ...options, agentFiles: { "extensions/mine.ts": source(body) } });
const command = (name, body) => `rein.registerCommand("${name}", { handler: async (args, ctx) => { ${body} } });`;

test("dialogs come in order and give their answers, and nothing when cancelled or out of time", async () => {
  const rein = await extended(
    command(
      "ask",
      `const answers = [
        await ctx.ui.select("Colour?", ["red", "green"]),
        await ctx.ui.confirm("Sure?", "It is final."),
        await ctx.ui.input("Name?", "yours"),
        await ctx.ui.editor("Notes?", "a\\nb"),
        await ctx.ui.select("Again?", ["x"]),
        await ctx.ui.confirm("Quick?", "", { timeout: 50 }),
      ];
      answers.push(...(await Promise.all([ctx.ui.input("First?"), ctx.ui.select("Second?", ["2"]), ctx.ui.input("Third?")])));
      ctx.ui.notify(JSON.stringify(answers));`,
    ),
  );
  await rein.run("/ask", "Colour?");
  await rein.press(KEYS.down + KEYS.enter, "It is final.");
  await rein.press(KEYS.enter, "Name?");
  await rein.run("Ada", "Notes?");
  await rein.run("c", "Again?");
  await rein.press(KEYS.escape, "First?");
  await rein.run("1", "Second?");
  await rein.press(KEYS.enter, "Third?");
  await rein.run("3", '["green",true,"Ada","a\\nbc",null,false,"1","2","3"]');
});

test("a question is answered by its word, and a sentence typed at it goes to the editor", async () => {
  const rein = await extended(command("ask", 'ctx.ui.notify("said " + (await ctx.ui.confirm("Run?", args)));'));
  await rein.run("/ask first", "→ Yes");
  expect(editorOf(await rein.run("no", "said false"))).toBe("");
  await rein.run("/ask second", "→ Yes");
  await rein.press(`you should wait${KEYS.enter}${KEYS.down}`, "→ No");
  await rein.press(KEYS.enter, (screen) => editorOf(screen) === "you should wait");
  expect(rein.screen()).not.toContain("said true");
});

test("a question taller than the screen can be read to its end", async () => {
  const lines = "Array.from({ length: 40 }, (_, n) => 'step ' + n).join('\\n')";
  const rein = await extended(command("ask", `await ctx.ui.confirm("Run?", ${lines});`), [], { rows: 20 });
  expect(await rein.run("/ask", "→ Yes")).not.toContain("step 39");
  await rein.press(KEYS.pageDown.repeat(9), /step 39.*→ Yes/s);
});

test.each([false, true])("a custom component has the keyboard until it is done (overlay: %s)", async (overlay) => {
  const rein = await extended(
    command(
      "keys",
      `let seen = "";
      const result = await ctx.ui.custom((tui, theme, keys, done) => ({
        render: () => ["seen <" + seen + ">"],
        invalidate() {},
        handleInput(key) {
          if (key === "!") throw new Error("A bad key");
          if (key === "\\r") done(seen); else seen += key;
        },
        dispose: () => ctx.ui.setStatus("mine", "disposed"),
      }), { overlay: ${overlay} });
      ctx.ui.notify("got " + result);`,
    ),
  );
  await rein.run("/keys", "seen <>");
  const screen = await rein.run("ab", "got ab");
  expect(screen).toContain("disposed");
  await rein.run("/keys", "seen <>");
  await rein.press("!", "A bad key");
  await rein.press("back", (screen) => editorOf(screen) === "back");
});

test("header, footer, widgets and the working line are replaced, and /reload takes them away", async () => {
  const reply = held("Answered.");
  const rein = await extended(
    `console.log("loading");
    rein.on("session_start", (_, { ui }) => {
      ui.setHeader(() => new Text("my header", 0, 0));
      ui.setStatus("mine", "my status");
      ui.setFooter((tui, theme, data) => new Text("my footer, " + data.getExtensionStatuses().get("mine"), 0, 0));
      ui.setWidget("up", ["above it"]);
      ui.setWidget("down", () => new Text("below it", 0, 0), { placement: "belowEditor" });
      ui.setWidget("bad", () => ({ render() { throw new Error("No pencil"); }, invalidate() {} }));
      ui.setWorkingMessage("Pondering");
      ui.setEditorText("prefilled");
      console.log("logged", 1);
    });`,
    [reply],
    { ready: "my footer" },
  );
  expect(rein.screen()).toMatch(/my header.*loading.*logged 1.*above it.*prefilled.*below it.*my footer, my status/s);
  await rein.waitFor(/Switched off an extension's widget bad.*No\s+pencil/s);
  await rein.run("", "Pondering");
  await rein.run("/reload", "cannot reload while it is working");
  reply.release();
  await rein.settled("Answered.");

  const path = join(rein.agentDir, "extensions/mine.ts");
  writeFileSync(path, source(command("fresh", 'ctx.ui.notify("It is new")')));
  expect(await rein.run("/reload", "Reloaded")).toMatch(/^(?!.*(my |above|below)).*Answered\..*of 200k/s);
  writeFileSync(path, "export default function ( {");
  await rein.run("/reload", /✗ .*mine\.ts:1.*Reloaded the rest/s);
  await rein.run("/fresh", "It is new");
});

test("shortcuts, raw keys, completion and renderers", async () => {
  const rein = await extended(
    `rein.registerShortcut("ctrl+q", { handler: () => {
      rein.sendMessage({ customType: "card", content: "hello", display: true });
      rein.appendEntry("mark", { n: 7 });
    } });
    rein.registerMessageRenderer("card", (message) => new Text("card: " + message.content, 0, 0));
    rein.registerEntryRenderer("mark", (entry) => new Text("mark: " + entry.data.n, 0, 0));
    rein.registerTool({ name: "dice", label: "Dice", description: "Rolls", parameters: { type: "object" },
      execute: async () => ({ content: [{ type: "text", text: "4" }], details: {} }),
      renderCall: () => new Text("rolling", 0, 0),
      renderResult: (result) => new Text("rolled " + result.content[0].text, 0, 0) });
    rein.on("agent_end", () => { throw new Error("A slip"); });
    rein.on("session_start", (_, { ui }) => {
      ui.onTerminalInput((key) => (key === "%" ? { data: "&" } : undefined));
      ui.addAutocompleteProvider((inner) => ({ ...inner, getSuggestions: async (lines, ...rest) =>
        lines[0] === "#" ? { prefix: "#", items: [{ value: "#12", label: "issue twelve" }] } : inner.getSuggestions(lines, ...rest) }));
    });`,
    [call("dice", {}), "Four."],
  );
  await rein.press(KEYS.ctrl("q"), /card: hello.*mark: 7/s);
  await rein.press("#", "issue twelve");
  await rein.press(`${KEYS.tab}%`, "#12&");
  await rein.run("", /rolling.*rolled 4.*Four\..*A\s+slip/s);
});

test("a command may replace the session and quit, and an open question does not hold the exit up", async () => {
  const rein = await extended(
    `${command("anew", 'await ctx.newSession({ withSession: async (next) => next.ui.notify("In the new one") });')}
    ${command("bye", 'ctx.ui.confirm("Stay?", "Please"); ctx.shutdown();')}`,
    ["Old answer."],
  );
  await rein.run("hi", "Old answer.");
  expect(await rein.run("/anew", "In the new one")).not.toContain("Old answer.");
  rein.send("/bye");
  expect(await rein.exited).toMatchObject({ exitCode: 0 });
});

test("a crash that no extension can be blamed for restores the terminal", async () => {
  const rein = await extended(command("boom", 'setTimeout(JSON.parse, 0, "Kaboom");'));
  rein.send("/boom");
  expect((await rein.exited).exitCode).not.toBe(0);
  expect(rein.term.buffer.active.type).toBe("normal");
  expect(rein.all()).toContain("Kaboom");
});

test("a program runs the application with InteractiveMode", async () => {
  const program = `
    import * as rein from "rein-agent";
    const create = async (target) => {
      const services = await rein.createAgentSessionServices(target);
      return { ...(await rein.createAgentSessionFromServices({ ...target, services })), services, diagnostics: [] };
    };
    const target = { cwd: process.cwd(), agentDir: rein.getAgentDir(), sessionManager: rein.SessionManager.inMemory() };
    const runtime = await rein.createAgentSessionRuntime(create, target);
    console.log("ended with", await new rein.InteractiveMode(runtime, { initialMessage: "hi" }).run());`;
  const { cwd, env } = await world(["Embedded."], { files: { "program.mjs": program } });
  dependOnRein(cwd);
  const screen = terminal(process.execPath, ["program.mjs"], { cwd, env });
  await screen.waitFor("Embedded.");
  screen.type(KEYS.ctrl("d"));
  await screen.exited;
  expect(screen.all()).toMatch(/Embedded\..*ended with 0/s);
});

test("an extension that wraps a built-in tool can call that tool's renderers", async () => {
  const extension = `
    import { createEditToolDefinition } from "@earendil-works/pi-coding-agent";
    import { Container, Text } from "@earendil-works/pi-tui";
    export default (pi) => {
      const edit = createEditToolDefinition(process.cwd());
      pi.registerTool({ ...edit, renderResult(...given) {
        const both = new Container();
        both.addChild(edit.renderResult(...given));
        both.addChild(new Text("reviewed", 0, 0));
        return both;
      } });
    };`;
  const edit = call("edit", { path: "a.js", edits: [{ oldText: "80", newText: "81" }] });
  const files = { "a.js": "port(80);\n", "wrap.ts": extension };
  const rein = await app([edit, "Over."], { files, args: ["-e", "./wrap.ts", "go"] });
  expect(await rein.settled("Over.")).toMatch(/✓ edit a\.js {2}\+1 -1\s+1 - port\(80\);\s+1 \+ port\(81\);\s+reviewed/);
});

test("what is typed at a question shows there, and reaches the editor with its line ends", async () => {
  const rein = await extended(command("ask", 'await ctx.ui.confirm("Sure?", "")'));
  await rein.run("/ask", "Sure?");
  await rein.press("first\rsecond", "For the editor: first second");
  await rein.press(KEYS.escape, (screen) => editorOf(screen) === "first\nsecond");
});

test("a question longer than the screen is read a page at a time, under its title", async () => {
  const text = 'Array.from({ length: 50 }, (_, row) => "row " + row).join("\\n")';
  const rein = await extended(command("ask", `await ctx.ui.confirm("Sure?", ${text})`));
  const last = (screen) => Number(/row (\d+)\n page/.exec(screen)?.[1]);
  const end = last(await rein.run("/ask", "pageDown for more"));
  expect(await rein.press(KEYS.pageDown, (screen) => last(screen) > end)).toContain(`Sure?\n row ${end + 1}\n`);
  await rein.press(KEYS.pageDown.repeat(5), /row 49\n pageUp for more/);
});
