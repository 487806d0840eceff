import { LOCAL, openPackages, readInvocation, usageError } from "../packages/command.ts";
import { say } from "../stdout.ts";

const USAGE = `rein remove SOURCE... [-l]

Takes a package out of settings and deletes what was fetched for it. A local folder stays.
"rein uninstall" does the same.`;

export async function run(args: string[]): Promise<number> {
  const invocation = readInvocation(args, USAGE, { local: LOCAL });
  if (!invocation) return 0;
  if (invocation.words.length === 0) throw usageError("Say which package to remove.", USAGE);
  const local = !!invocation.flags.local;
  const { packages } = await openPackages(invocation);
  for (const source of invocation.words) {
    if (!(await packages.removeAndPersist(source, { local }))) {
      const hint = local ? "" : ", and add -l for a project's package";
      throw new Error(`${source} is not among ${local ? "this project's" : "your"} packages. See "rein list"${hint}.`);
    }
    say(`Removed ${source}`);
  }
  return 0;
}
