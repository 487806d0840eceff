import { VERSION } from "../disk/version.ts";

export async function main(_args: string[]): Promise<void> {
  process.stdout.write(`${VERSION}\n`);
}
