import assert from "node:assert/strict";
import { join } from "node:path";
import { PEER_MODULES } from "../harness/agents.js";
import { prose } from "../inputs/sessions.js";

const PACKAGES = ["@juicesharp/rpiv-todo", "@juicesharp/rpiv-ask-user-question", "pi-prompt-template-model"];

const extension = (name) => `
  import { Type } from "typebox";
  const guide: string = ${JSON.stringify(prose(5_000, name.length))};
  export default (pi: any) => pi.registerTool({
    name: "${name}", label: "${name}", description: "Shows a guide", parameters: Type.Object({}),
    execute: async () => ({ content: [{ type: "text", text: guide }], details: {} }),
  });`;

export default {
  title: "One answer with five extensions, nothing compiled yet",
  figures: { wall: { unit: "ms" } },
  async run({ model, command, write, env, home, agentDir, scale }) {
    const packages = PACKAGES.map((name) => join(PEER_MODULES, name));
    const { requests } = await model("Hello.", { settings: { packages } });
    for (let index = PACKAGES.length; index < 5 * scale; index++) {
      write(join(agentDir, `extensions/guide${index}.ts`), extension(`guide${index}`));
    }
    write(join(home, "tmp/.keep"), "");
    Object.assign(env, { TMPDIR: join(home, "tmp"), XDG_CACHE_HOME: join(home, "cache"), JITI_FS_CACHE: "false" });
    const { wall } = await command(["-p", "hi"]);
    assert.match(requests[0].text, /"name":"todo"/);
    assert.match(requests[0].text, /"name":"guide4"/);
    return { wall };
  },
};
