import fc from "fast-check";
import { Check } from "typebox/schema";
import { expect, test } from "vitest";
import { coerce } from "./coerce.ts";
import { schemaProblems, validateToolArguments } from "./validate.ts";

const check = (properties, args, required = []) =>
  validateToolArguments({ name: "t", parameters: { type: "object", properties, required } }, { arguments: args });

test.each([
  [{ type: "number" }, "42", 42],
  [{ type: "integer" }, " 7 ", 7],
  [{ type: "boolean" }, "true", true],
  [{ type: "array", items: { type: "number" } }, "3", [3]],
  [{ type: "array", items: { type: "number" } }, '["3", 4]', [3, 4]],
  [{ type: "object", properties: { n: { type: "number" } } }, '{"n":"1"}', { n: 1 }],
  [{ anyOf: [{ type: "number" }, { type: "string" }] }, "42", "42"],
  [{ type: ["number", "null"] }, "42", 42],
  [{ type: ["number", "null"] }, null, null],
  [{ type: "string" }, null, undefined],
  [{ type: "string", pattern: "^a\\-b$" }, "a-b", "a-b"],
])("%j takes %j as %j", (schema, given, wanted) => {
  expect(check({ a: schema }, { a: given })).toEqual({ a: wanted });
});

test.each([
  [{ type: "string" }, null, "a: must be string"],
  [{ type: "number" }, "", "a: must be number"],
  [{ type: "integer" }, "1.5", "a: must be integer"],
  [{ type: "string", enum: ["x", "y"] }, "z", '["x","y"]'],
  [{ type: "string", pattern: "^x" }, "z", "a: must match pattern"],
])("%j refuses %j", (schema, given, problem) => {
  expect(() => check({ a: schema }, { a: given }, ["a"])).toThrow(problem);
});

test("a missing property is named", () => {
  expect(() => check({ path: { type: "string" } }, {}, ["path"])).toThrow(/tool "t".*path/s);
});

const key = fc.constantFrom("a", "b", "c");
const { schema, value } = fc.letrec((tie) => ({
  schema: fc.record(
    {
      type: fc.constantFrom("object", "array", "string", "number", "integer", "boolean", "null"),
      enum: fc.subarray([1, "1", true, null], { minLength: 1 }),
      minimum: fc.constant(1),
      minItems: fc.constant(1),
      required: fc.uniqueArray(key, { maxLength: 1 }),
      additionalProperties: fc.boolean(),
      items: fc.oneof({ maxDepth: 2 }, fc.constant({}), tie("schema")),
      properties: fc.dictionary(key, fc.oneof({ maxDepth: 2 }, fc.constant({}), tie("schema"))),
    },
    { requiredKeys: [] },
  ),
  value: fc.oneof(
    { maxDepth: 2 },
    fc.constantFrom(0, 1, 1.5, "1", "true", "[]", "", true, null),
    fc.array(tie("value"), { maxLength: 2 }),
    fc.dictionary(key, tie("value"), { noNullPrototype: true }),
  ),
}));

test("the quick look agrees with the full checker, and a valid value is left as it is", () => {
  fc.assert(
    fc.property(schema, value, (rules, given) => {
      const valid = Check(rules, given);
      expect(schemaProblems(rules, given).length === 0).toBe(valid);
      if (valid) expect(coerce(rules, given)).toEqual(given);
    }),
    { numRuns: 1500 },
  );
});
