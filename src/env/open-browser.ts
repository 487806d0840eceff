import { spawn } from "node:child_process";

/** Asks the system to open a web address. Show the address too, since this may do nothing. */
export function openBrowser(url: string): void {
  const openers: Record<string, string[]> = { darwin: ["open"], win32: ["rundll32", "url.dll,FileProtocolHandler"] };
  const [program = "xdg-open", ...args] = openers[process.platform] ?? [];
  if (!/^https?:\/\//.test(url)) return;
  spawn(program, [...args, url], { stdio: "ignore", detached: true })
    .on("error", () => {})
    .unref();
}
