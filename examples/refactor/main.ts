import { parseArgs } from "node:util";
import { createAgentSession } from "rein-agent";

const ATTEMPTS = 3;

const { values: flags, positionals } = parseArgs({ allowPositionals: true, options: { check: { type: "string" } } });
if (!positionals.length || !flags.check) {
  console.error('Usage: main.ts --check "npm test" INSTRUCTION');
  process.exit(2);
}

// Without bash, the model can change files but cannot run anything. The program runs the check.
await using made = await createAgentSession({ tools: ["read", "grep", "find", "ls", "edit", "write"] });
const { session } = made;
const start = session.sessionManager.getLeafId() as string;

let prompt = `Refactor this project without changing what it does: ${positionals.join(" ")}`;
let failure: string | undefined;
for (let attempt = 1; attempt <= ATTEMPTS; attempt++) {
  failure = (await session.prompt(prompt, { budget: { maxTurns: 60 } })).error;
  if (failure) break;
  // The model sees the command and its output with the next prompt.
  if ((await session.executeBash(flags.check)).exitCode === 0) break;
  failure = `"${flags.check}" still fails after ${attempt} attempts.`;
  prompt = "The check fails. Mend your change.";
}

if (failure) {
  const { restored, edited } = await session.checkpoints.restore(start);
  console.error(`${failure} Files put back: ${restored.length}.`);
  for (const path of edited) console.error(`Left alone, since something else changed it too: ${path}`);
  process.exitCode = 1;
} else {
  for (const { patch } of (await session.checkpoints.diff()).files) process.stdout.write(patch);
}
