// Calls the helpers that pi exports, in pi and in Rein, and compares what they give.
import { join } from "node:path";
import { expect, test } from "vitest";
import { NODE_24, PI_PACKAGE, ROOT, world } from "../support/world.ts";

const FIXTURES = `
const usage = { input: 10, output: 5, cacheRead: 2, cacheWrite: 1, totalTokens: 18, cost: { input: 0, output: 0, cacheRead: 0, cacheWrite: 0, total: 0 } };
const text = (text) => ({ type: "text", text });
const user = (said) => ({ role: "user", content: [text(said)], timestamp: 1 });
const reply = (said) => ({ role: "assistant", content: [text(said)], provider: "p", model: "m", usage, stopReason: "stop", timestamp: 1 });
const timestamp = "2026-01-01T00:00:00.000Z";
const entries = [user("a".repeat(400)), reply("b".repeat(400)), user("c".repeat(400)), reply("d".repeat(400))].map(
  (message, at) => ({ type: "message", id: "e" + at, parentId: at ? "e" + (at - 1) : null, timestamp, message }));
const compaction = { type: "compaction", id: "c", parentId: "e3", timestamp, summary: "s", firstKeptEntryId: "e2", tokensBefore: 9 };
const tool = (name) => ({ name, description: "d", parameters: { type: "object", properties: { n: { type: "number" } } } });
const model = { id: "m", provider: "p", api: "openai-completions", reasoning: true };
const PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
const GIF = "R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7";
const WEBP = "UklGRiIAAABXRUJQVlA4IBYAAAAwAQCdASoBAAEADsD+JaQAA3AAAAAA";
const JPEG = Buffer.from("ffd8ffc0001108000200030301110002110003110000", "hex").toString("base64");
const plain = (lines) => [lines].flat().join("\\n").replace(/\\x1b\\[[\\d;]*m/g, "");
const fails = async (action) => { try { await action(); return false; } catch { return true; } };
const collect = async (items) => { const all = []; for await (const item of items) all.push(item); return all; };
const answer = () => {
  const stream = ai.createAssistantMessageEventStream();
  stream.push({ type: "done", reason: "stop", message: reply("hi") });
  return stream;
};
const loop = { model, convertToLlm: (messages) => messages };
const roles = (messages) => messages.map(({ role }) => role);
const screen = { requestRender() {}, terminal: { rows: 30, columns: 80 } };
const typed = (make, ...keys) => new Promise((resolve) => {
  const dialog = make(resolve, () => resolve("cancelled"));
  if (!plain(dialog.render(40)).includes("Title")) resolve("no title");
  for (const key of keys) dialog.handleInput(key);
});
`;

const CALLS = {
  "pi-coding-agent": [
    "initTheme('dark') ?? [CURRENT_SESSION_VERSION, VIRTUAL_MODEL_STATE_ENTRY]",
    "[1000, 190000].map((tokens) => shouldCompact(tokens, 200000, DEFAULT_COMPACTION_SETTINGS))",
    "[calculateContextTokens(usage), getLastAssistantUsage(entries), estimateTokens(user('a'.repeat(400)))]",
    "[findCutPoint(entries, 0, 4, 200), findTurnStartIndex(entries, 3, 0)]",
    "[getLatestCompactionEntry([...entries, compaction]), getLatestCompactionEntry(entries)]",
    "[sessionEntryToContextMessages(compaction), buildSessionProjection([...entries, compaction]).messages]",
    "prepareBranchEntries(entries).messages",
    `((log) => { const ids = entries.map(({ message }) => log.appendMessage(message));
      return collectEntriesForBranchSummary(log, ids[3], ids[1]).entries.map(({ message }) => message); })(SessionManager.inMemory())`,
    "parseSessionEntries(entries.map((entry) => JSON.stringify(entry)).join('\\n') + '\\n\\n')",
    `((file) => migrateSessionEntries(file) ?? [file[0].version, file[2].parentId === file[1].id])(
      [{ type: "session", id: "s", timestamp, cwd: "/" }, ...[user("a"), reply("b")].map((message) => ({ type: "message", timestamp, message }))])`,
    "(await generateSummaryWithUsage([user('a')], { ...model, contextWindow: 99000, maxTokens: 999 }, 999, 'key', ...Array(5), answer))",
    "[createCodingTools('.'), createReadOnlyTools('.'), [createPowerShellTool('.'), createPowerShellToolDefinition('.')]].map((tools) => tools.map(({ name }) => name))",
    "[await fails(getPowerShellConfig), await fails(() => createLocalPowerShellOperations().exec('1', '.', { onData() {} }))]",
    "[getShellConfig('/bin/sh'), await fails(() => getShellConfig('/absent'))]",
    "[await detectSupportedImageMimeTypeFromFile('dot.gif'), await detectSupportedImageMimeTypeFromFile('AGENTS.md')]",
    "tui.getPngDimensions((await convertToPng(GIF, 'image/gif')).data)",
    "[true, false].map((wasResized) => formatDimensionNote({ wasResized, originalWidth: 4000, originalHeight: 2000, width: 2000, height: 1000 })?.includes('4000'))",
    "['a.ts', 'b.py', 'c.unknown'].map(getLanguageFromPath)",
    "[getDocsPath(), getExamplesPath(), getReadmePath()].map((path) => path.replace(getPackageDir(), ''))",
    "[hasTrustRequiringProjectResources(process.cwd()), hasTrustRequiringProjectResources('/usr')]",
    "loadProjectContextFiles({ cwd: process.cwd(), agentDir: getAgentDir() })",
    "loadSkillsFromDir({ dir: process.cwd() + '/.pi/skills', source: 'path' }).skills.map(({ name, description }) => [name, description])",
    "[readStoredCredential('openai'), readStoredCredential('groq'), stripFrontmatter('---\\na: 1\\n---\\nbody')]",
    `['bash', 'edit', 'find', 'grep', 'ls', 'powershell', 'read', 'write'].map((toolName) =>
      [isBashToolResult, isEditToolResult, isFindToolResult, isGrepToolResult, isLsToolResult, isPowerShellToolResult,
       isReadToolResult, isWriteToolResult, (event) => isToolCallEventType('ls', event)].map((is) => is({ toolName })))`,
    `await (async (registered, runner) => Promise.all([wrapRegisteredTool(registered, runner), ...wrapRegisteredTools([registered], runner)].map((one) => one.execute('id', { n: 1 }))))(
      { definition: { ...tool('t'), execute: async (id, args, _signal, _update, ctx) => ({ content: [text(id + args.n + ctx.cwd)] }) } },
      { createToolContext: () => ({ cwd: 'here' }), getActiveTools: () => [] })`,
    "[plain(rawKeyHint('ctrl+x', 'cut')), truncateToVisualLines('a\\nb\\nc', 2, 4).skippedCount]",
    `[new BranchSummaryMessageComponent({ summary: 'inner' }), new SkillInvocationMessageComponent({ name: 'n', content: 'inner' })].map(
      (view) => [false, true].map((open) => view.setExpanded(open) ?? plain(view.render(60)).includes('inner')))`,
    "await typed((done, cancel) => new ExtensionSelectorComponent('Title', ['a', 'b'], done, cancel), '\\x1b[B', '\\r')",
    "await typed((done, cancel) => new ExtensionSelectorComponent('Title', ['a'], done, cancel), '\\x1b')",
    "await typed((done, cancel) => new ExtensionInputComponent('Title', 'hint', done, cancel), 'a', 'b', '\\r')",
    "await typed((done, cancel) => new ExtensionInputComponent('Title', '', done, cancel, { timeout: 1, tui: screen }))",
    "await typed((done, cancel) => new ExtensionEditorComponent(screen, tui.getKeybindings(), 'Title', 'a', done, cancel), 'b', '\\r')",
  ],
  "pi-ai": [
    "[contentText('a'), contentText([text('a'), { type: 'image' }, text('b')]), contentText([text('a'), text('b')], '+')]",
    "[clampThinkingLevel(model, 'max'), getSupportedThinkingLevels(model), getSupportedThinkingLevels({ ...model, reasoning: false })]",
    "[hasApi(model, model.api), hasApi(model, 'other'), modelsAreEqual(model, { ...model }), modelsAreEqual(model, undefined)]",
    "[createInitialSystemMessage('p', [tool('a')]), createInitialSystemMessage()].map((message) => message && getSystemMessageText(message))",
    "getInitialSystemMessage(normalizeContext({ systemPrompt: 'p', tools: [tool('a')], messages: [user('a')] }).messages).toolsAdded",
    "[toToolDeclaration({ ...tool('a'), label: 'A' }), declarationsEqual(tool('a'), tool('a')), declarationsEqual(tool('a'), tool('b'))]",
    "getToolStateChanges([tool('a'), tool('b')], [tool('b'), tool('c')])",
    "renderSystemMessageUpdate({ role: 'system', content: '', sections: { rules: 'be brief' } }).includes('be brief')",
    `[repairJson('{"a":"x\\ny"}'), parseJsonWithRepair('{"a":"x\\ny"}')]`,
    "[validateToolCall([tool('a')], { name: 'a', arguments: { n: '1' } }), await fails(() => validateToolCall([], { name: 'a' }))]",
    "await ((stream) => [1, 2, 3].forEach((n) => stream.push(n)) ?? Promise.all([collect(stream), stream.result()]))(new EventStream((n) => n === 2, (n) => n * 10))",
    "[await lazyStream(model, async () => answer()).result(), (await lazyStream(model, () => Promise.reject(new Error('no'))).result()).stopReason]",
    "((seen) => { const stop = registerSessionResourceCleanup((id) => seen.push(id)); cleanupSessionResources('a'); stop(); cleanupSessionResources('b'); return seen; })([])",
    "[findEnvKeys('groq', { GROQ_API_KEY: 'k' }), getEnvApiKey('groq', { GROQ_API_KEY: 'k' }), getEnvApiKey('xai')]",
    "registerApiProvider({ api: 'own', stream: answer, streamSimple: answer }, 'mine') ?? await completeSimple({ ...model, api: 'own' }, { messages: [] }, { apiKey: 'k' })",
    "[getApiProviders().some(({ api }) => api === 'own'), unregisterApiProviders('mine') ?? getApiProvider('own')]",
    "registerApiProvider({ api: 'own', stream: answer, streamSimple: answer }) ?? resetApiProviders() ?? [getApiProvider('own')]",
    "await (async (store) => [await store.modify('p', async () => ({ type: 'api_key', key: 'k' })), await store.list(), await store.delete('p'), await store.read('p')])(new InMemoryCredentialStore())",
  ],
  "pi-agent-core": [
    "roles(await agentLoopContinue({ messages: [user('a')] }, loop, undefined, answer).result())",
    "roles(await runAgentLoop([user('a')], { messages: [] }, loop, () => {}, undefined, answer))",
    "roles(await runAgentLoopContinue({ messages: [user('a')] }, loop, () => {}, undefined, answer))",
    `(await runToolCall({ type: 'toolCall', id: 'i', name: 't', arguments: { n: 2 } }, { assistantMessage: reply(''), context: { messages: [] },
      tools: [{ ...tool('t'), execute: async (_, { n }) => ({ content: [text('got ' + n)] }) }] })).result.content`,
  ],
  "pi-tui": [
    "[getPngDimensions(PNG), getGifDimensions(GIF), getWebpDimensions(WEBP), getJpegDimensions(JPEG), getImageDimensions(GIF, 'image/gif'), getPngDimensions('AAAA')]",
    "setCellDimensions({ widthPx: 10, heightPx: 20 }) ?? [getCellDimensions(), calculateImageRows({ widthPx: 400, heightPx: 200 }, 20, getCellDimensions())]",
    "[allocateImageId() !== allocateImageId(), deleteKittyImage(7), imageFallback('image/png', undefined, 'a.png').includes('a.png')]",
    "['truecolor', '256color'].flatMap((mode) => [rgbColor(255, 0, 0), indexedColor(99)].flatMap((color) => [foregroundAnsi(color, mode), backgroundAnsi(color, mode)]))",
    "[okhslColor(120, 0.5, 0.5), oklchColor(0.6, 0.1, 200), mixColors(rgbColor(255, 0, 0), rgbColor(0, 0, 255), 0.5)].map(colorToHex)",
    "[colorToOkhsl(rgbColor(30, 120, 200)), colorToOklch(rgbColor(30, 120, 200)), { l: oklabToOkhslLightness(0.5) }].map((channels) => Object.entries(channels).sort().map(([, n]) => n.toFixed(2)))",
    "[styleText('a', { fg: rgbColor(1, 2, 3) }, 'truecolor'), styleTextWithAnsi('a', undefined, undefined, { bold: true })]",
    "['\\x1b[?997;1n', '\\x1b[?997;2n', 'x'].map(parseTerminalColorSchemeReport)",
    "[decodeKittyPrintable('\\x1b[97u'), decodeKittyPrintable('\\x1b[97;5u'), isKeyRepeat('\\x1b[97;1:2u'), isKeyRepeat('a')]",
    "[true, false].map((active) => setKittyProtocolActive(active) ?? isKittyProtocolActive())",
    "['ab', 'ba'].map((query) => fuzzyMatch(query, 'a-b').matches)",
    "[isFocusable(new Input()), isFocusable(new Spacer()), ...[TuiAltScreen, TuiMainScreen].map((Screen) => isViewportTUI(new Screen(new ProcessTerminal())))]",
    "replaceControlCharacters('a\\x07b').includes('\\x07')",
    "setKeybindings(new KeybindingsManager(TUI_KEYBINDINGS, { 'tui.select.pageDown': 'ctrl+n' })) ?? ['\\x0e', 'x'].map((key) => getSelectPageIndex(getKeybindings(), key, 1, 20, 5))",
    "Object.assign(process.env, { PI_HYPERLINKS: '1', PI_TRUE_COLOR: '0', PI_IMAGE_PROTOCOL: 'kitty' }) && detectCapabilities()",
    "setCapabilityOverrides({ trueColor: true, images: 'kitty' }) ?? [getCapabilities().images, getTerminalColorMode()]",
    "[undefined, () => PNG].map((toPng) => setImageTranscoder(toPng) ?? new Image(GIF, 'image/gif', { fallbackColor: String }).render(40).join().includes('image/gif'))",
    "((loader) => [plain(loader.render(20)).includes('busy'), loader.stop()])(new Loader(screen, String, String, 'busy'))",
    "((loader) => [loader.aborted, loader.handleInput('\\x1b'), loader.signal.aborted, loader.dispose()])(new CancellableLoader(screen, String, String))",
    "((region) => [region.render(3), region.handleMouse({ type: 'click', x: 0, y: 0 }).handled])(new MouseRegion(new Text('abc', 0, 0), () => ({ handled: true })))",
  ],
};

const ENTRIES = {
  "pi-coding-agent": ["index.js", "index.js"],
  "pi-ai": ["compat.js", "ai.js"],
  "pi-agent-core": ["index.js", "agent.js"],
  "pi-tui": ["index.js", "tui.js"],
};

test.each(Object.keys(CALLS))("the helpers of %s give what pi's give", async (name) => {
  const files = {
    "AGENTS.md": "Be brief.",
    ".pi/skills/tidy/SKILL.md": "---\nname: tidy\ndescription: Tidies\n---\nTidy.",
    "dot.gif": Buffer.from(/GIF = "(.*)"/.exec(FIXTURES)[1], "base64"),
  };
  const { launch } = await world([], { files, agentFiles: { "auth.json": { openai: { type: "api_key", key: "k" } } } });
  async function results(pathOf) {
    const load = (name) => `await import(${JSON.stringify(pathOf(name))})`;
    const input = `const ai = ${load("pi-ai")}, tui = ${load("pi-tui")};
      Object.assign(globalThis, ${load(name)});
      ${FIXTURES}
      ${CALLS[name].map((call) => `console.log(JSON.stringify([${call}]));`).join("\n")}`;
    const { code, stdout, stderr } = await launch(NODE_24, ["--input-type=module"], { input }).done;
    expect(code, stderr).toBe(0);
    const lines = stdout.trim().split("\n");
    return Object.fromEntries(CALLS[name].map((call, at) => [call, JSON.parse(lines[at])[0]]));
  }
  const theirs = await results((name) => join(PI_PACKAGE, "..", name, "dist", ENTRIES[name][0]));
  expect(await results((name) => join(ROOT, "dist", ENTRIES[name][1]))).toEqual(theirs);
});
