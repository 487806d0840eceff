import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { KEYS, open } from "../terminal/support.ts";
import { withOAuth } from "./remote.ts";
import { mcpWorld, script, shop, toolsOf } from "./support.ts";

async function started(place) {
  // With no program on the PATH, no browser opens.
  const rein = open(place, ["--sandbox", "off"], { columns: 400, env: { PATH: "" } });
  await rein.waitFor(/ of 200k/);
  async function choose(row, wanted) {
    const rows = (await rein.waitFor(row)).split("\n");
    const steps =
      rows.findLastIndex((line) => line.includes(row)) - rows.findLastIndex((line) => /^\s*[→›❯]/.test(line));
    await rein.press(KEYS.down.repeat(steps) + KEYS.enter, wanted);
  }
  return { ...rein, choose };
}

test("/mcp shows a server's tools, and saves a new exposure and a switch", async () => {
  const place = await mcpWorld({ shop: shop(1) }, [script("text((await tools.shop.aisle_0()).content[0].text)")]);
  const saved = () => JSON.parse(readFileSync(join(place.agentDir, "mcp.json"), "utf8")).mcpServers.shop;
  const rein = await started(place);
  await rein.run("/mcp", "shop: starts when needed");
  await rein.press(KEYS.enter, "Show tools");
  await rein.press(KEYS.enter, "Tools: aisle-0, die");
  await rein.choose("shop: connected", "Change exposure");
  await rein.choose("Change exposure", "always declared");
  await rein.choose("direct:", "(direct, global)");
  expect(saved().exposure).toBe("direct");
  await rein.escape();
  await rein.run("go", "Done.");
  expect(toolsOf(place.requests[0])).toContain("mcp__shop__aisle_0");
  expect(await rein.settled("aisle-0 {}")).toContain("tools.shop.aisle_0()");

  await rein.run("/mcp", "MCP servers");
  await rein.press(KEYS.enter, "Disable");
  await rein.choose("Disable", "shop: disabled");
  expect(saved().enabled).toBe(false);
});

test("a prompt says which server it waits for", async () => {
  const mute = { command: process.execPath, args: ["-e", "process.stdin.resume()"], exposure: "direct" };
  const rein = await started(await mcpWorld({ mute }));
  await rein.run("go", "waiting for MCP: mute");
  await rein.press(KEYS.escape, (screen) => screen.includes("Stopped.") && !screen.includes("waiting for MCP"));
});

test("/mcp login signs in", async () => {
  const remote = await withOAuth(shop());
  const rein = await started(await mcpWorld({ shop: { url: remote.url } }));
  const [page] = /http:\S+authorize\S+/.exec(await rein.run("/mcp login shop", "paste the address"));
  await fetch(page);
  expect(await rein.waitFor("Signed in.")).toContain("connected, 10 tools");
});
