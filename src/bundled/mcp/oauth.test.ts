import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { expect, test } from "vitest";
import { scriptedModel } from "../../testing/scripted-model.ts";
import { authFetch } from "./oauth.ts";

test("a request to a silent authorization server ends at its limit, also after a garbage collection", async () => {
  setFlagsFromString("--expose-gc");
  await using silent = await scriptedModel({ raw: () => runInNewContext("gc")() });
  await expect(authFetch(undefined, 1000)(silent.model.baseUrl)).rejects.toThrow();
});
