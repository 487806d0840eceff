// A server on the official SDK that speaks the stateless revision. With `only`, it rejects `initialize`.
import { McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";

serveStdio(
  ({ era }) => {
    const server = new McpServer({ name: "stateless", version: "1" });
    server.registerTool("era", { description: "The revision" }, () => ({ content: [{ type: "text", text: era }] }));
    return server;
  },
  process.argv[2] === "only" ? { legacy: "reject" } : {},
);
