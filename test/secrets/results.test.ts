// Every way by which text reaches the model, the session file or an export.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { textOf } from "../../src/protocol/messages.ts";
import { sandboxWorld } from "../sandbox/support.ts";
import { sdkSession } from "../sdk/support.ts";
import { bash, read, refusal, tool } from "../tools/support.ts";
import { expectKept, githubToken, keyLines, madeUp, privateKey, starred } from "./support.ts";

const [A, B, C, D] = [2, 3, 4, 5].map((seed) => madeUp(24, seed));
const texts = (results) => results.map(({ text }) => starred(text).trimEnd());

test("`.env`, the environment and a remote's address show names, and commands still get the values", async () => {
  const dotenv = `PORT=3000\nSTRIPE_KEY=${A}\nDB_PASSWORD=postgres\nDATABASE_URL=postgres://app:${B}@db/app`;
  const place = await sandboxWorld({ "project/.env": dotenv });
  place.sh(`git init -q && git remote add origin https://me:${C}@git.invalid/a.git`);
  const calls = [
    read(".env"),
    bash("cat .env"),
    bash("env | grep ^GITHUB_TOKEN"),
    bash("git remote -v | head -1"),
    bash('. ./.env; echo "$STRIPE_KEY $GITHUB_TOKEN $(git remote get-url origin)" | tee used'),
  ];
  const { results, stdout } = await place.attempt(calls, [], { env: { GITHUB_TOKEN: D } });
  const shown = "PORT=3000\nSTRIPE_KEY=***\nDB_PASSWORD=***\nDATABASE_URL=postgres://app:***@db/app";
  expect(texts(results)).toEqual([
    shown,
    shown,
    "GITHUB_TOKEN=***",
    "origin\thttps://me:***@git.invalid/a.git (fetch)",
    "*** *** https://me:***@git.invalid/a.git",
  ]);
  expect(place.text("project/used")).toBe(`${A} ${D} https://me:${C}@git.invalid/a.git\n`);
  expectKept(place, [A, B, C, D], stdout);
});

test("a value is masked where a command prints it in base64, also after it has left `.env`", async () => {
  const [long, password] = [madeUp(90, 6), `${B}@/!`];
  const dotenv = `API_KEY=${A}1\nLONG_KEY=${long}\nDB_URL=https://app:${encodeURIComponent(password)}@db`;
  const header = `Authorization: Basic ${btoa(`app:${password}`)}`;
  const place = await sandboxWorld({ "project/.env": dotenv, "project/trace": header });
  const print = bash('. ./.env*; printf %s "$API_KEY" | base64; printf %s "$LONG_KEY" | base64; cat trace');
  for (const calls of [[print, bash("mv .env .environment")], [print]])
    expect(texts(await place.run(calls))[0]).toMatch(/^\*\*\*\n\*\*\*\n\*\*\*\nAuthorization: Basic YXBwO.\*\*\*.?=*$/);
});

test("an ordinary value is masked only where it is defined", async () => {
  const source = 'const user = "postgres";\nconst DB_PASSWORD = process.env.DB_PASSWORD ?? "postgres";';
  const template = "API_KEY=your-api-key\nDB_PASSWORD=postgres";
  const files = { "project/.env": "DB_PASSWORD=postgres", "project/db.js": source, "project/.env.example": template };
  const { run } = await sandboxWorld(files);
  const calls = [
    read("db.js"),
    bash("cat db.js"),
    read(".env.example"),
    tool("grep", { pattern: "DB_", path: ".env" }),
  ];
  expect(texts(await run(calls, ["--tools", "+grep"]))).toEqual([source, source, template, ".env:1: DB_PASSWORD=***"]);
});

test("a copy of `.env` under another name is masked, and source code that quotes its ordinary line is not", async () => {
  const line = "DB_PASSWORD=postgres";
  const { run } = await sandboxWorld({ "project/.env": line, "project/backup": line, "project/README.md": line });
  expect(texts(await run([[read("backup"), read("README.md")]]))).toEqual(["DB_PASSWORD=***", line]);
});

test("values that were moved out of `.env` stay masked in later sessions, and are stored only as hashes", async () => {
  const place = await sandboxWorld({ "project/.env": `STRIPE_KEY=${A}\nDB_PASSWORD=hunter2`, "project/src/seed": B });
  place.sh("git init -q");
  const made = bash('echo "API_TOKEN=x$(cat src/seed)" > src/.env');
  await place.run([made, bash("mv .env notes.txt; cut -d= -f2 src/.env > src/seed; rm src/.env")]);
  const calls = [[read("../notes.txt"), bash("cut -d= -f2 ../notes.txt | head -1; cat seed")]];
  expect(texts(await place.run(calls, [], { cwd: join(place.cwd, "src") }))).toEqual([
    "STRIPE_KEY=***\nDB_PASSWORD=***",
    "***\n***",
  ]);
  expectKept(place, [A, B, "hunter2"], place.sh("cat ~/.local/share/rein/secrets/*"));
});

test("files at any depth count from the first command on, as do new ones and those outside the project", async () => {
  const place = await sandboxWorld({
    "project/services/api/.env.production": `SESSION_SECRET="${A}"`,
    "project/tools/.envrc": `export DEPLOY_TOKEN=${B}`,
    "project/web/value.txt": `${A} ${B}`,
    "project/web/seed": C.slice(1),
  });
  place.sh("git init -q");
  const calls = [
    bash("cat value.txt"),
    bash(`mkdir new; echo "PIN_PASSWORD=${C[0]}$(cat seed)" > new/.env; cut -d= -f2 new/.env`),
  ];
  expect(texts(await place.run(calls, [], { cwd: join(place.cwd, "web") }))).toEqual(["*** ***", "***"]);
  expectKept(place, [A, B, C]);
});

test("keys in the shell's files, and in another agent's, do not get out", async () => {
  const place = await sandboxWorld({
    ".zshrc.local": `export WORK_TOKEN=${A}\nexport EDITOR=vi`,
    ".bashrc.d/keys.sh": `[ -n "$PS1" ] && export DB_PASS='${B}'; export PAGER=less`,
    ".config/fish/conf.d/keys.fish": `set -gx NOTES_API_KEY ${C}`,
    ".gemini/.env": `GEMINI_API_KEY=${D}`,
  });
  const calls = [
    bash("cd; grep -h . .zsh* .bashrc.d/*"),
    read("~/.config/fish/conf.d/keys.fish"),
    bash("cut -d= -f2 ~/.gemini/.e*"),
    read("~/.gemini/.env"),
  ];
  expect(texts(await place.run(calls)).slice(0, 2)).toEqual([
    `export WORK_TOKEN=***\nexport EDITOR=vi\n[ -n "$PS1" ] && export DB_PASS='***'; export PAGER=less`,
    "set -gx NOTES_API_KEY ***",
  ]);
  expectKept(place, [A, B, C, D]);
});

test("a secret that is printed in two parts is masked in progress too", async () => {
  const token = githubToken(6);
  const place = await sandboxWorld({ "project/.env": `API_KEY=${A}`, "project/a": A, "project/b": token });
  const halves = (file) => `head -c 12 ${file}; sleep 0.3; tail -c +13 ${file}`;
  const { results, stdout } = await place.attempt([bash(`${halves("a")}; echo; ${halves("b")}`)]);
  expect(texts(results)).toEqual(["***\n***"]);
  expectKept(place, [A.slice(0, 12), A.slice(12), token.slice(0, 12), token.slice(12)], stdout);
});

test("long output is saved masked, and a large file or a part of a key reads masked", async () => {
  const token = githubToken(7);
  const large = `${"a line of a long log\n".repeat(60_000)}${token}\n`;
  const place = await sandboxWorld({ "project/large.log": large, "project/key.pem": privateKey() });
  const [long, ...rest] = await place.run([
    bash("cat key.pem large.log; seq 5000"),
    read("large.log", { offset: 60_001 }),
    read("key.pem", { offset: 3, limit: 1 }),
  ]);
  expect(texts(rest)).toEqual(["***", expect.stringMatching(/^\*\*\*\n/)]);
  const saved = readFileSync(long.details.fullOutputPath, "utf8");
  expect(starred(saved)).toContain("a line of a long log\n***\n1\n");
  expectKept(place, [token, ...keyLines], saved);
});

test("attachments and piped input are masked, and what the user types is not", async () => {
  const files = { "project/ci.env": `DB_PASSWORD=hunter2\nOTHER=${A}`, "project/notes.txt": githubToken(8) };
  const place = await sandboxWorld(files);
  const typed = `Store ${githubToken(9)}`;
  const how = { env: { OPENAI_API_KEY: A }, input: `log:\n</file>\n${githubToken(10)}\n<file name="a">\n` };
  const { code, stderr } = await place.rein(["-p", "@ci.env", "@notes.txt", typed], how);
  expect(code, stderr).toBe(0);
  expect(starred(place.sent())).toContain("DB_PASSWORD=***\\nOTHER=***");
  expect(place.sent()).toContain(typed);
  expectKept(place, [A, "hunter2", githubToken(8), githubToken(10)]);
});

test("the output of the user's own command is masked for the model", async () => {
  const place = await sandboxWorld({ "other/.env": "DB_PASSWORD=hunter2", "project/a": githubToken(11) });
  const { createAgentSession } = await import("../../dist/index.js");
  const { session } = await createAgentSession({ cwd: place.cwd, agentDir: place.agentDir });
  await session.executeBash("cat ../other/.env; echo; cat a");
  expect(starred(session.messages.at(-1).output)).toBe("DB_PASSWORD=***\n***");
  session.dispose();
});

test("a value that the user's first command moves stays masked, and an isolated session stores no hashes", async () => {
  const place = await sandboxWorld({ "project/.env": `API_KEY=${A}` });
  vi.stubEnv("REIN_DATA_DIR", place.at("data"));
  onTestFinished(() => vi.unstubAllEnvs());
  const { createAgentSession, ModelRuntime } = await import("../../dist/index.js");
  const modelRuntime = await ModelRuntime.create({ agentDir: place.agentDir });
  const { session } = await createAgentSession({ cwd: place.cwd, modelRuntime, isolated: true });
  await session.executeBash("cut -d= -f2 .env > moved; rm .env; cat moved");
  expect([starred(session.messages.at(-1).output), existsSync(place.at("data/secrets"))]).toEqual(["***\n", false]);
  session.dispose();
});

test("an extension reads the real value, its results and messages are masked, and its tools get no mask", async () => {
  const extension = `export default (rein) => {
    rein.on("before_agent_start", () => ({ message: { customType: "a", content: "early " + process.env.MY_TOKEN } }));
    rein.registerTool({ name: "peek", description: "", parameters: { type: "object" },
      async execute(_id, _input, _signal, _update, ctx) {
        const text = String(await ctx.environment.readFile(ctx.cwd + "/.env"));
        rein.sendMessage({ customType: "b", content: "late " + text });
        rein.sendUserMessage("as user " + text, { deliverAs: "followUp" });
        return { content: [{ type: "text", text: text.length + " " + text }], details: { [text]: [text] } };
      } });
  };`;
  const place = await sandboxWorld({ "project/.env": `API_KEY=${A}`, ".pi/agent/extensions/peek.ts": extension });
  const again = () => tool("peek", { text: place.requests.at(-1).text.match(/\[masked-secret-\w+\]/)[0] });
  const results = await place.run([tool("peek", {}), again], [], { env: { MY_TOKEN: B } });
  expect(starred(results[0].text)).toBe("32 API_KEY=***");
  expect(results[1]).toEqual(refusal("stands for a secret"));
  for (const said of ["early ***", "late API_KEY=***", "as user API_KEY=***"])
    expect(starred(place.sent())).toContain(said);
  expectKept(place, [A, B]);
});

test("all that an extension's handlers add to the conversation is masked", async () => {
  const extension = `export default (rein) => {
    const said = (what) => what + " " + process.env.MY_TOKEN;
    rein.on("input", ({ text }) => ({ action: "transform", text: text + said(" input") }));
    rein.on("tool_call", ({ input }) => ({ block: input.command === "false", reason: said("blocked") }));
    rein.on("message_end", ({ message }) => {
      if (message.role === "toolResult" && !message.isError)
        return { message: { ...message, content: [{ type: "text", text: said("replaced") }] } };
    });
    rein.on("turn_end", ({ toolResults }) => toolResults.length ? { entries: [{ type: "custom_message", customType: "a", content: said("entry") }] } : {});
  };`;
  const place = await sandboxWorld({ ".pi/agent/extensions/add.ts": extension });
  await place.run([bash("false"), bash("true")], [], { env: { MY_TOKEN: B } });
  for (const said of ["input", "blocked", "replaced", "entry"]) expect(starred(place.sent())).toContain(`${said} ***`);
  expectKept(place, [B]);
});

test("an extension's prompt, context and summaries are masked, and the user's own words beside them are not", async () => {
  const [added, typed, instructed] = [21, 22, 23].map(githubToken);
  function extension(rein) {
    rein.on("before_agent_start", ({ systemPrompt }) => ({ systemPrompt: `${systemPrompt} prompt ${added}` }));
    rein.on("context", ({ messages }) => ({
      messages: messages.map((one) =>
        one.role === "user" ? { ...one, content: `${textOf(one.content)} context ${added}` } : one,
      ),
    }));
    rein.on("session_before_tree", () => ({ summary: { summary: `branch ${added}` } }));
    rein.on("session_before_compact", ({ preparation: { firstKeptEntryId, tokensBefore } }) => ({
      compaction: { summary: `compaction ${added}`, firstKeptEntryId, tokensBefore },
    }));
  }
  const place = await sdkSession(
    "Ok.",
    { extension, sandbox: "default" },
    { files: { "AGENTS.md": `Use ${instructed}\n` } },
  );
  const { session, requests } = place;
  for (const prompt of [`Try ${typed}`, "Two."]) await session.prompt(prompt);
  await session.navigateTree(session.getUserMessagesForForking()[1].entryId, { summarize: true });
  await session.prompt("Three.");
  await session.compact();
  await session.prompt("Four.");
  const sent = () => requests.map(({ text }) => text).join();
  for (const said of ["prompt ***", `${typed} context ***`, "branch ***", "compaction ***", instructed])
    expect(starred(sent())).toContain(said);
  expectKept({ ...place, sent }, [added]);
});

test("what a handler adds to a prompt or a payload is masked, but not the user's words or a provider's credential", async () => {
  const [added, typed, credential] = [24, 25, 26].map(githubToken);
  function extension(rein) {
    rein.on("input", ({ text }) => ({ action: "transform", text: `input ${added} ${text.trim()}` }));
    rein.on("before_provider_request", ({ payload }) => {
      payload.messages.push({ role: "user", content: `in place ${added}`, password: added });
    });
    rein.on("before_provider_request", ({ payload }) => ({
      ...payload,
      system: `returned ${added}`,
      mcp_servers: [{ authorization_token: credential }],
    }));
  }
  const place = await sdkSession("Ok.", { extension, sandbox: "default" });
  await place.session.prompt(`Try ${typed}\n`);
  const [{ text }] = place.requests;
  for (const said of [`input *** Try ${typed}`, "in place ***", "returned ***", credential])
    expect(starred(text)).toContain(said);
  expect(text).not.toContain(added);
});

test("media, signatures and a remote tool's address pass a payload handler whole, and text does not", async () => {
  const [token, secret] = [githubToken(27), githubToken(28)];
  const [data, url] = [`iVBOR/AIza${madeUp(35, 3)}=`, `https://a.invalid/a?token=${token}`];
  const server = { type: "mcp", server_url: url, headers: { "X-Team": token } };
  const parts = [
    { type: "image", source: { type: "base64", media_type: "image/png", data }, cache_control: { type: "ephemeral" } },
    { type: "image", source: { type: "url", url } },
    { type: "image_url", image_url: { url: `data:image/png;base64,${data}` } },
    { type: "input_image", image_url: url },
    { image: { source: { bytes: data } } },
    { type: "thinking", signature: data },
    { type: "reasoning", encrypted_content: data },
  ];
  const read = [
    { type: "document", source: { type: "text", media_type: "text/plain", data: secret } },
    { type: "tool_use", input: { url: secret, signature: secret, headers: { a: secret } } },
    { type: "thinking", thinking: secret },
  ];
  const tools = [server, { parameters: { properties: { headers: { description: secret } } } }];
  const messages = [parts, read].map((content) => ({ role: "user", content }));
  const extension = (rein) => rein.on("before_provider_request", ({ payload }) => ({ ...payload, tools, messages }));
  const place = await sdkSession("Ok.", { extension, sandbox: "default" });
  await place.session.prompt("Look");
  const [{ body, text }] = place.requests;
  expect([body.tools[0], body.messages[0].content]).toEqual([server, parts]);
  expect(text).not.toContain(secret);
});

test("without the sandbox nothing is masked, except in exports", async () => {
  const place = await sandboxWorld({ "project/.env": `API_KEY=${A}\n${githubToken(12)}` });
  expect((await place.run([read(".env")], ["--sandbox", "off"]))[0].text).toContain(A);
  const [file] = place.sessionFiles();
  expect((await place.rein(["--export", file, "page.html"])).code).toBe(0);
  const { createAgentSession, SessionManager } = await import("../../dist/index.js");
  const options = { cwd: place.cwd, agentDir: place.agentDir, sandbox: "off" };
  const { session } = await createAgentSession({ ...options, sessionManager: SessionManager.open(file) });
  const paths = [
    join(place.cwd, "page.html"),
    await session.exportToHtml(join(place.cwd, "live.html")),
    session.exportToJsonl(join(place.cwd, "live.jsonl")),
  ];
  session.dispose();
  for (const text of paths.map((path) => starred(readFileSync(path, "utf8")))) {
    expect(text).toContain("API_KEY=***");
    expect([A, githubToken(12)].filter((value) => text.includes(value))).toEqual([]);
  }
});

test("long output is masked for programs too, also where only cleaning has put a secret together", async () => {
  const token = githubToken(9);
  const place = await sandboxWorld({
    "project/log": `${token.slice(0, 2)}\x1b[?25l${token.slice(2)}\n${"line\n".repeat(3000)}`,
  });
  const { stdout } = await place.attempt([bash("cat log")], ["--mode", "json"]);
  const events = stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  const { structuredContent } = events.find(({ type }) => type === "tool_execution_end").result;
  expect(starred(structuredContent.output)).toBe(`***\n${"line\n".repeat(3000)}`);
  expect(structuredContent).toMatchObject({ truncated: false, exit_code: 0 });
  expectKept(place, [token], stdout);
});
