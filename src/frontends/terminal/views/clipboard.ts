import { copyRequest } from "../../../tui/text/ansi.ts";

type Command = [program: string, ...args: string[]];

const TIME_LIMIT_MS = 5000;
const LARGEST_PASTE = 50 * 1024 ** 2;

const powershell = (script: string): Command => ["powershell.exe", "-NoProfile", "-Command", script];
const WINDOWS_IMAGE =
  "$i = Get-Clipboard -Format Image; $m = New-Object IO.MemoryStream; $i.Save($m, 'Png'); $m.WriteTo([Console]::OpenStandardOutput())";

/** The programs that may reach this machine's clipboard, likeliest first. */
function commands(job: "copy" | "text" | "image"): Command[] {
  const { env, platform } = process;
  const systems: [unknown, Partial<Record<typeof job, Command>>][] = [
    [
      platform === "darwin",
      { copy: ["pbcopy"], text: ["pbpaste"], image: ["osascript", "-e", "the clipboard as «class PNGf»"] },
    ],
    [env.TERMUX_VERSION, { copy: ["termux-clipboard-set"], text: ["termux-clipboard-get"] }],
    [
      env.WAYLAND_DISPLAY,
      { copy: ["wl-copy"], text: ["wl-paste", "-n", "-t", "text"], image: ["wl-paste", "-t", "image/png"] },
    ],
    [
      env.DISPLAY,
      {
        copy: ["xclip", "-sel", "c"],
        text: ["xclip", "-sel", "c", "-o"],
        image: ["xclip", "-sel", "c", "-t", "image/png", "-o"],
      },
    ],
    [env.DISPLAY, { copy: ["xsel", "-bi"], text: ["xsel", "-bo"] }],
    [
      platform === "win32" || env.WSL_DISTRO_NAME,
      {
        copy: powershell("[Console]::InputEncoding = [Text.Encoding]::UTF8; Set-Clipboard ([Console]::In.ReadToEnd())"),
        text: powershell("[Console]::OutputEncoding = [Text.Encoding]::UTF8; Get-Clipboard -Raw"),
        image: powershell(WINDOWS_IMAGE),
      },
    ],
  ];
  return systems.flatMap(([present, jobs]) => (present && jobs[job] ? [jobs[job]] : []));
}

function write([program, ...args]: Command, text: string): Promise<boolean> {
  return new Promise((resolve) => {
    // Its output is not taken: xclip and wl-copy leave a child behind that would hold the pipe open.
    const child = process
      .getBuiltinModule("node:child_process")
      .spawn(program, args, { stdio: ["pipe", "ignore", "ignore"], timeout: TIME_LIMIT_MS });
    child.on("error", () => resolve(false)).on("exit", (code) => resolve(code === 0));
    child.stdin.on("error", () => {}).end(text);
  });
}

async function read(job: "text" | "image"): Promise<Buffer | undefined> {
  const { execFile } = process.getBuiltinModule("node:child_process");
  for (const [program, ...args] of commands(job)) {
    const options = { encoding: "buffer", timeout: TIME_LIMIT_MS, maxBuffer: LARGEST_PASTE } as const;
    const bytes = await new Promise<Buffer | null>((resolve) =>
      execFile(program, args, options, (error, out) => resolve(error ? null : out)),
    );
    if (bytes?.length) return bytes;
  }
  return undefined;
}

/** Uses the system's clipboard. Over SSH, or where there is none, the terminal is asked to copy (OSC 52). */
export async function copyToClipboard(text: string): Promise<void> {
  const remote = process.env.SSH_CONNECTION && process.stdout.isTTY;
  const alsoTerminal = process.env.PI_CLIPBOARD_OSC52 === "1" && process.stdout.isTTY;
  for (const command of remote ? [] : commands("copy")) {
    if (!(await write(command, text))) continue;
    if (alsoTerminal) break;
    return;
  }
  if (!process.stdout.isTTY) throw new Error("There is no clipboard to copy to. Install wl-clipboard or xclip.");
  process.stdout.write(copyRequest(text));
}

export async function readClipboardText(): Promise<string | undefined> {
  return (await read("text"))?.toString();
}

/** The picture on the clipboard, as a PNG. */
export async function readClipboardImage(): Promise<Buffer | undefined> {
  const output = await read("image");
  // AppleScript prints data in hexadecimal.
  const bytes =
    process.platform === "darwin" ? Buffer.from(/PNGf(\w+)/.exec(String(output))?.[1] ?? "", "hex") : output;
  return bytes?.toString("latin1", 1, 4) === "PNG" ? bytes : undefined;
}
