import { openPackages, readInvocation, usageError } from "../packages/command.ts";
import { say } from "../stdout.ts";

const USAGE = `rein list

Lists the packages in your settings and in a trusted project's, with the folder of each.`;

export async function run(args: string[]): Promise<number> {
  const invocation = readInvocation(args, USAGE, {});
  if (!invocation) return 0;
  if (invocation.words.length > 0) throw usageError(`Unexpected argument "${invocation.words[0]}".`, USAGE);
  const configured = (await openPackages(invocation)).packages.listConfiguredPackages();
  if (configured.length === 0) say("No packages installed.");
  for (const [scope, heading] of Object.entries({ user: "User packages:", project: "Project packages:" })) {
    const entries = configured.filter((entry) => entry.scope === scope);
    if (entries.length > 0) say(heading);
    for (const { source, filtered, installedPath } of entries) {
      say(`  ${source}${filtered ? " (filtered)" : ""}\n    ${installedPath ?? "not installed"}`);
    }
  }
  return 0;
}
