import { fstatSync } from "node:fs";
import { decodeText } from "../../disk/text-file.ts";
import { report } from "../../frontends/output.ts";

const LIMIT_MB = 64;
const SILENCE_MS = 1000;

/** All that is piped or redirected into the command. A slow producer is waited for, and the user is told why. */
export async function readPipedInput(): Promise<string> {
  // A terminal or /dev/null.
  if (fstatSync(0).isCharacterDevice()) return "";

  const advice = "Waiting for standard input to end. With none to give, add </dev/null.";
  const notice = setTimeout(report, SILENCE_MS, advice);
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    await new Promise((resolve, reject) => {
      process.stdin.on("end", resolve).on("error", reject);
      process.stdin.on("data", (chunk: Buffer) => {
        chunks.push(chunk);
        size += chunk.length;
        if (size <= LIMIT_MB * 2 ** 20) return;
        process.stdin.destroy(new Error(`Standard input is over ${LIMIT_MB} MB. Save it and name the file instead.`));
      });
    });
  } finally {
    clearTimeout(notice);
  }
  return size ? decodeText(Buffer.concat(chunks)) : "";
}
