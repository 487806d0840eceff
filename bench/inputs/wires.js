// The tests' replies for each wire. They are TypeScript, which Node 20 does not run, so they are bundled first.
import { join } from "node:path";
import { rolldown } from "rolldown";
import { ROOT, WORK } from "../harness/agents.js";

const entry = `export { familyOf } from ${JSON.stringify(join(ROOT, "test/wires/dialects.ts"))};`;
const bundle = await rolldown({
  input: "entry",
  platform: "node",
  treeshake: { moduleSideEffects: false },
  plugins: [{ resolveId: (id) => (id === "entry" ? id : null), load: (id) => (id === "entry" ? entry : null) }],
});
const file = join(WORK, "dialects.mjs");
await bundle.write({ file, codeSplitting: false });
const { familyOf } = await import(file);

/** An answer as a reply for the scripted model, in the bytes of any wire. */
export function onWire(api, answer) {
  const { frame, events, type = "text/event-stream" } = familyOf(api);
  return { raw: (response) => response.writeHead(200, { "content-type": type }).end(frame(events(answer))) };
}
