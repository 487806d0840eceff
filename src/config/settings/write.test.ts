import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { scratch } from "../../../test/support/scratch.ts";
import { readJsonObject } from "../../disk/json-file.ts";
import { updateSetting } from "./write.ts";

test("any list becomes any other, in any layout, and no comment is lost", async () => {
  const path = join(scratch(), "settings.json");
  const list = fc.array(
    fc.oneof(
      fc.constantFrom("a", "b", "c"),
      fc.record({ source: fc.constantFrom("a", "b") }, { noNullPrototype: true }),
    ),
    { maxLength: 4 },
  );
  const gap = fc.constantFrom("", " ", "\r\n  ", " /* , */ ", " // ,\n");
  const comments = (text) => text.match(/\/[/*] ,/g)?.length;
  await fc.assert(
    fc.asyncProperty(
      list,
      fc.option(list, { nil: undefined }),
      gap,
      fc.boolean(),
      async (before, after, space, comma) => {
        const items = before.map((item) => JSON.stringify(item)).join(`,${space}`);
        const text = `{${space}"x":1,"list":[${space}${items}${comma && items ? "," : ""}${space}]${space}}`;
        writeFileSync(path, text);
        await updateSetting(path, ["list"], () => after);
        expect(readJsonObject(path)).toEqual({ x: 1, list: after });
        if (after) expect(comments(readFileSync(path, "utf8"))).toBe(comments(text));
      },
    ),
  );
});
