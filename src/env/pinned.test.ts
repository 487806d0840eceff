import { readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratch } from "../../test/support/scratch.ts";
import { openReal, replaceReal } from "./pinned.ts";

test.runIf(process.platform === "linux")("a path whose folder has become a link is neither read nor written", () => {
  const folder = scratch({ "outside/a": "secret" });
  symlinkSync("outside", join(folder, "swapped"));
  expect(() => openReal(join(folder, "swapped/a"))).toThrow("became a link");
  for (const name of ["a", "new/deeper/b"])
    expect(() => replaceReal(join(folder, "swapped", name), Buffer.from("x"))).toThrow("became a link");
  expect(readdirSync(join(folder, "outside"))).toEqual(["a"]);

  replaceReal(join(folder, "new/deeper/b"), Buffer.from("x"));
  expect(readFileSync(join(folder, "new/deeper/b"), "utf8")).toBe("x");
});
