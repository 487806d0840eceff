import { withoutShell } from "../../disk/programs.ts";

export interface RunOptions {
  cwd: string;
  output?: "inherit" | "capture";
  env?: Record<string, string>;
}

/** Runs git or npm and gives what it printed, if that is captured. A failure carries the end of its errors. */
export function run(command: string[], { cwd, output = "capture", env }: RunOptions): Promise<string> {
  const [program = "", ...args] = withoutShell(command);
  const captured = output === "capture";
  // Inside a git hook these name the user's own repository, which a package's commands must never touch.
  const { GIT_DIR, GIT_WORK_TREE, GIT_INDEX_FILE, ...inherited } = process.env;
  const noPrompts = captured && { GIT_TERMINAL_PROMPT: "0", SSH_ASKPASS_REQUIRE: "force", SSH_ASKPASS: "false" };
  const child = process.getBuiltinModule("node:child_process").spawn(program, args, {
    cwd,
    env: { ...inherited, ...noPrompts, ...env },
    stdio: captured ? ["ignore", "pipe", "pipe"] : "inherit",
  });
  const printed = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"] as const) {
    child[name]?.setEncoding("utf8").on("data", (text: string) => {
      printed[name] = (printed[name] + text).slice(-2000);
    });
  }
  return new Promise((resolve, reject) => {
    child.on("error", (error) => reject(new Error(`${command[0]} could not be started (${error.message}).`)));
    child.on("close", (code, signal) => {
      if (code === 0) return resolve(printed.stdout.trim());
      const ending = signal ? `was ended by ${signal}` : `exited with code ${code}`;
      reject(new Error(`${command.slice(0, 2).join(" ")} ${ending}.\n${printed.stderr || printed.stdout}`.trim()));
    });
  });
}
