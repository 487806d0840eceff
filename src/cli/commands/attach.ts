import { attachTmux } from "../../env/sandbox/attach.ts";

export function run([name, ...rest]: string[]): Promise<number> {
  if (rest.length || name?.startsWith("-")) throw new Error("Usage: rein attach [TMUX_SESSION]");
  return attachTmux(process.cwd(), name);
}
