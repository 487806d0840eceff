import { BUILT_IN } from "../../bundled/features.ts";
import { RESOURCE_TYPES } from "../../config/resources/types.ts";
import { resolveEverything } from "../../extensions/packages/resolve.ts";
import { report } from "../../frontends/output.ts";
import { LOCAL, openPackages, readInvocation, usageError } from "../packages/command.ts";
import { assign } from "../packages/set.ts";
import { say } from "../stdout.ts";

const USAGE = `rein config [set NAME=VALUE...] [-l]

Alone, it lets you switch extensions, skills, prompts and themes on and off; without a terminal it lists them.
"set" saves a provider's key, such as ANTHROPIC_API_KEY, or a setting, such as compaction.enabled.
An empty value removes a setting. With -l, a key is kept for this project, outside the repository.`;

export async function run(args: string[]): Promise<number> {
  const invocation = readInvocation(args, USAGE, { local: LOCAL });
  if (!invocation) return 0;
  const [action, ...pairs] = invocation.words;
  if (action !== undefined) {
    if (action !== "set" || pairs.length === 0 || !pairs.every((pair) => /^[^=]+=/.test(pair))) {
      throw usageError("To save something, write set NAME=VALUE.", USAGE);
    }
    for (const [name = "", value = ""] of pairs.map((pair) => pair.split(/=(.*)/s))) {
      await assign(invocation, name.trim(), value);
    }
    return 0;
  }
  const { place } = await openPackages(invocation);
  const { local } = invocation.flags;
  if (local && !place.trusted) throw new Error("This project is not trusted. Pass --approve to change its settings.");
  const resolved = await resolveEverything(place, BUILT_IN);
  for (const { path, message } of resolved.diagnostics) report(`${path}: ${message}`);
  if (process.stdin.isTTY && process.stdout.isTTY) {
    const { pickResources } = await import("../packages/picker.ts");
    await pickResources(place, local ? "project" : "user", BUILT_IN);
    return 0;
  }
  for (const type of RESOURCE_TYPES) {
    say(`${type}:`);
    for (const { path, enabled } of resolved[type]) say(`  [${enabled ? "x" : " "}] ${path}`);
  }
  return 0;
}
