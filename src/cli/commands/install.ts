import { ALLOW_SCRIPTS, LOCAL, openPackages, readInvocation, usageError } from "../packages/command.ts";
import { say } from "../stdout.ts";

const USAGE = `rein install SOURCE... [-l]

Installs a package and adds it to settings. A source is one of:
  npm:NAME[@VERSION]
  git:HOST/OWNER/NAME[@REF], or a repository's URL
  the path of a folder or an extension`;

export async function run(args: string[]): Promise<number> {
  const invocation = readInvocation(args, USAGE, { local: LOCAL, "allow-scripts": ALLOW_SCRIPTS });
  if (!invocation) return 0;
  if (invocation.words.length === 0) throw usageError("Say which package to install.", USAGE);
  const { packages } = await openPackages(invocation);
  for (const source of invocation.words) {
    await packages.installAndPersist(source, { local: !!invocation.flags.local });
    say(`Installed ${source}`);
  }
  return 0;
}
