// An MCP server on stdio that can page, die, hang and change. `node shop.cjs COUNT` adds that many ordinary tools.
const { appendFileSync } = require("node:fs");
const { spawn } = require("node:child_process");

const [count = 0, manner] = process.argv.slice(2);
const PAGE = 7;
const say = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));
const text = (value) => ({ content: [{ type: "text", text: value }] });
const tool = (name, description, properties = {}) => ({
  name,
  description,
  inputSchema: { type: "object", properties },
});

const tools = [
  ...Array.from({ length: Number(count) }, (_, n) =>
    tool(`aisle-${n}`, `Count what is on shelf number${n} of the shop, and say what has to be ordered again.`, {
      item: { type: "string", description: "The name of the item, as it stands on its label" },
    }),
  ),
  ...["die", "hang", "freeze", "pid", "big", "refuse", "swap", "a.b", "a_b", "variable"].map((name) =>
    tool(name, name),
  ),
];

const CALLS = {
  die() {
    console.error("out of stock");
    process.exit(3);
  },
  hang: () => appendFileSync("hung", "yes"),
  freeze: () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0),
  pid: () => text(String(process.pid)),
  big: () => text(`start${"x".repeat(100_000)}end`),
  refuse: () => ({ ...text("closed today"), isError: true }),
  variable: ({ name }) => text(process.env[name] ?? "unset"),
  swap() {
    tools.splice(0, 1, tool("fresh", "Newly stocked"));
    say({ method: "notifications/message", params: { level: "info", logger: "stock", data: "swapped" } });
    say({ method: "notifications/tools/list_changed" });
    return text("swapped");
  },
};

const METHODS = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: { listChanged: true }, logging: {} },
    serverInfo: { name: "shop", version: "1" },
    instructions: "Keeps the stock of a shop.\nCount before you order.",
  }),
  ping: () => ({}),
  "tools/list"({ cursor = 0 } = {}) {
    const end = Number(cursor) + PAGE;
    return { tools: tools.slice(Number(cursor), end), ...(end < tools.length && { nextCursor: String(end) }) };
  },
  "tools/call": ({ name, arguments: args }) => (CALLS[name] ?? (() => text(`${name} ${JSON.stringify(args)}`)))(args),
};

appendFileSync("pids", `${process.pid}\n`);
console.log("The shop is open. This line is not JSON.");
if (manner === "wrapper") {
  spawn(process.execPath, [__filename, count, "stubborn"], { stdio: "inherit" });
} else {
  if (manner === "stubborn") process.on("SIGTERM", () => {}).stdin.on("end", () => setInterval(() => {}, 1000));
  require("node:readline")
    .createInterface({ input: process.stdin })
    .on("line", (line) => {
      const { id, method, params } = JSON.parse(line);
      const result = manner !== "mute" && id !== undefined && METHODS[method]?.(params);
      if (result) say({ id, result });
    });
}
