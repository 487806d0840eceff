import { mkdirSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { expect, test } from "vitest";
import { editor } from "../rpc/acp-editor.ts";
import { call, NODE_24, REIN, ROOT, world } from "../support/world.ts";

test("pi-acp drives Rein in place of pi", async () => {
  const script = [call("edit", { path: "a.txt", edits: [{ oldText: "one", newText: "two" }] }), "Changed."];
  const { launch, home, cwd, env, read } = await world(script, { files: { "a.txt": "one\n" } });
  const bin = join(home, "bin");
  mkdirSync(bin);
  writeFileSync(join(bin, "pi"), `#!/bin/sh\nexec "${process.execPath}" "${REIN}" "$@"\n`, { mode: 0o755 });
  // The adapter would ask the registry for a newer pi.
  writeFileSync(join(bin, "npm"), "#!/bin/sh\nexit 1\n", { mode: 0o755 });
  const adapter = join(ROOT, "peer/node_modules/pi-acp/dist/index.js");
  const zed = await editor(launch(NODE_24, [adapter], { input: null, env: { PATH: bin + delimiter + env.PATH } }));

  const session = await zed.open(cwd);
  expect(JSON.stringify(session)).toContain("scripted/scripted");
  expect(await zed.prompt(session, "change it")).toMatchObject({ stopReason: "end_turn" });
  expect(zed.text()).toContain("Changed.");
  expect(zed.all("tool_call_update").at(-1)).toMatchObject({ status: "completed" });
  expect(read("a.txt")).toBe("two\n");
});
