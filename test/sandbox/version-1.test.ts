// Rein 0.1 wrote `version-1/`: `/allow --project` for ../lib, OPENAI_API_KEY and kubectl, and `rein config set -l`.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { writeFiles } from "../support/scratch.ts";
import { bash, success } from "../tools/support.ts";
import { failure, NO_SANDBOX, sandboxWorld } from "./support.ts";

const FIXTURE = join(import.meta.dirname, "version-1");

function upgrade({ home }) {
  for (const name of readdirSync(FIXTURE)) {
    const text = readFileSync(join(FIXTURE, name), "utf8").replaceAll("/home/user", home);
    writeFiles(join(home, ".local/share/rein"), { [name]: text });
  }
}

test.skipIf(NO_SANDBOX)("grants that Rein 0.1 saved still hold", async () => {
  const place = await sandboxWorld({ "lib/a": "", ".kube/config": "" });
  const calls = ["echo b > ../lib/b", 'test -n "$OPENAI_API_KEY"', "cat ~/.kube/config"].map((line) => bash(line));
  const run = () => place.run([calls], [], { env: { OPENAI_API_KEY: "a-providers-key" } });
  expect(await run()).toEqual([failure, failure, failure]);
  upgrade(place);
  expect(await run()).toEqual([success, success, success]);
});

test("a project's key that Rein 0.1 saved is still used", async () => {
  const place = await sandboxWorld();
  upgrade(place);
  expect((await place.rein(["auth", "print-api-key", "--provider", "groq"])).stdout).toBe("of-the-project\n");
});
