// `--env`: a container or another machine.
import type { Environment } from "./environment.ts";
import { createRemoteEnvironment } from "./remote.ts";
import { quote } from "./shell/words.ts";

export interface Place {
  kind: "docker" | "ssh";
  name: string;
  folder?: string;
}

export function parsePlace(spec: string): Place {
  // A name that began with a dash would be taken for an option.
  const [, kind, name, folder] = /^(docker|ssh):(?:\/\/)?(\w[\w.@-]*(?::\d+)?)(?::(\/.*))?$/i.exec(spec.trim()) ?? [];
  if (!kind || !name)
    throw new Error(
      `"${spec}" is no place to run tools. Write docker:NAME or ssh:HOST, with :/FOLDER after it if you like.`,
    );
  return { kind: kind.toLowerCase() as Place["kind"], name, folder };
}

/** The launcher gets no provider's key, so no setting of ssh's can send one along. */
export function connect({ kind, name }: Place, variables?: () => NodeJS.ProcessEnv): Environment {
  const [host = "", port] = name.split(":");
  const ssh = ["ssh", "-T", "-o", "BatchMode=yes", "-o", "ServerAliveInterval=30", ...(port ? ["-p", port] : []), host];
  return createRemoteEnvironment({
    variables,
    // ssh joins its words for a shell on the other side.
    wrap: (argv) =>
      kind === "ssh" ? [...ssh, `exec ${argv.map(quote).join(" ")}`] : ["docker", "exec", "-i", name, ...argv],
  });
}

/** The folder that was named; else the one with this folder's path, if there is one; else the one where a shell starts. */
export async function folderAt(environment: Environment, { kind, name, folder }: Place, cwd: string): Promise<string> {
  const script = `cd -- "$1" ${folder ? "|| exit" : "2>/dev/null"}; echo; echo "in:$PWD"`;
  const running = await environment.spawn(["sh", "-c", script, "sh", folder ?? cwd], { cwd: "." });
  running.stdin.end();
  const { text } = process.getBuiltinModule("node:stream/consumers");
  const [output, complaint] = await Promise.all([text(running.stdout), text(running.stderr)]);
  const found = /^in:(\/.*)$/m.exec(output)?.[1];
  if (!found) throw new Error(`Cannot run tools at ${kind}:${name}: ${complaint.trim() || "it gave no answer"}`);
  return found;
}
