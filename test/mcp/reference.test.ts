// The protocol's own servers, over both transports.
import { once } from "node:events";
import { createServer } from "node:net";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { writeFiles } from "../support/scratch.ts";
import { call } from "../support/world.ts";
import { overHttp } from "./remote.ts";
import { direct, everything, filesystem, mcpWorld, script, stateless } from "./support.ts";

async function everythingOverHttp({ launch }) {
  const probe = createServer();
  await once(probe.listen(0, "127.0.0.1"), "listening");
  const { port } = probe.address();
  await once(probe.close(), "close");
  const { command, args } = everything("streamableHttp");
  const { output } = launch(command, args, { env: { PORT: String(port) } });
  await vi.waitFor(() => expect(output.stderr).toContain("listening"), 30_000);
  return { url: `http://127.0.0.1:${port}/mcp` };
}

test.each([
  ["stdio", everything],
  ["HTTP", everythingOverHttp],
])("server-everything over %s: search, calls, images, progress and resources", async (transport, start) => {
  const place = await mcpWorld(undefined, [
    call("tool_search", { query: "sum of two numbers", limit: 1 }),
    call("mcp__all__get_sum", { a: 2, b: 40 }),
    script(`
      const [echo, weather, picture] = await Promise.all([
        tools.mcp__all__echo({ message: "héllo" }),
        tools.MCP.All.GetStructuredContent({ location: "Chicago" }),
        tools.mcp__all__get_tiny_image(),
        tools.mcp__all__trigger_long_running_operation({ duration: 0.02, steps: 2 }),
      ]);
      image(picture.content.find((block) => block.type === "image"));
      const { resources } = await tools.list_mcp_resources({});
      const { resourceTemplates } = await tools.list_mcp_resource_templates({ server: "all" });
      const { contents } = await tools.read_mcp_resource({ server: "all", uri: resources[0].uri });
      return [echo.content[0].text, typeof weather.structuredContent.temperature, resourceTemplates.length, contents[0].text[0]];`),
    script('return await api("all")'),
  ]);
  const all = await start(transport === "HTTP" ? place : undefined);
  writeFiles(place.agentDir, { "mcp.json": { mcpServers: { all } } });
  const { texts, results, events, code, stderr } = await place.run();
  expect({ code, stderr }).toEqual({ code: 0, stderr: "" });
  expect(texts[0]).toContain("mcp__all__get_sum");
  expect(texts[1]).toContain("42");
  expect(results[1].details).toEqual({ server: "all", tool: "get-sum" });
  expect(texts[2]).toContain('["Echo: héllo","number",2,"#"]');
  expect(results[2].content[1]).toMatchObject({ type: "image", mimeType: "image/png" });
  expect(events.some(({ type, toolName }) => type === "tool_execution_update" && /long_running/.test(toolName))).toBe(
    true,
  );
  expect(texts[3]).toContain("tools.mcp__all__echo(args: { message: string");
});

test.each([
  ["stdio", filesystem],
  ["HTTP", async (folder) => ({ url: (await overHttp(filesystem(folder))).url })],
])("server-filesystem over %s writes, reads and refuses", async (_name, start) => {
  const path = (name) => join(place.cwd, name);
  const place = await mcpWorld(undefined, [
    () => call("mcp__fs__write_file", { path: path("note.txt"), content: "kept" }),
    () => call("mcp__fs__read_text_file", { path: path("note.txt") }),
    () => call("mcp__fs__read_text_file", { path: path("absent.txt") }),
  ]);
  writeFiles(place.agentDir, { "mcp.json": { mcpServers: { fs: direct(await start(place.cwd)) } } });
  const { results } = await place.run();
  expect(place.read("note.txt")).toBe("kept");
  expect(results.slice(1)).toMatchObject([
    { isError: false, text: "kept" },
    { isError: true, text: expect.stringContaining("ENOENT") },
  ]);
});

test("the stateless revision is spoken where it is asked for or the only one", async () => {
  const { run } = await mcpWorld(
    { both: stateless(), pinned: { ...stateless(), protocol: "2026-07-28" }, only: stateless("only") },
    [
      script(
        'return Promise.all(["both", "pinned", "only"].map(async (name) => (await tools[name].era()).content[0].text))',
      ),
    ],
  );
  expect((await run()).texts[0]).toContain('["legacy","modern","modern"]');
});
