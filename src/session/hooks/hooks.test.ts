import { expect, test } from "vitest";
import { Hooks } from "./hooks.ts";

function withHandlers(type, ...handlers) {
  const hooks = new Hooks();
  const errors = [];
  hooks.onError((error) => errors.push(error));
  const removers = handlers.map((handler, index) => hooks.on(type, handler, `extension-${index}`));
  return { hooks, errors, removers, emit: (fields = {}) => hooks.emit({ type, ...fields }) };
}
const fail = () => {
  throw new Error("broken");
};
const text = (value) => [{ type: "text", text: value }];

test("a handler that throws is reported, and the others run", async () => {
  const seen = [];
  const { emit, errors } = withHandlers("agent_start", fail, () => seen.push("second"));
  expect(await emit()).toBeUndefined();
  expect(seen).toEqual(["second"]);
  expect(errors).toMatchObject([{ extensionPath: "extension-0", event: "agent_start", error: "broken" }]);
});

test("a dispatch keeps the handlers that it began with", async () => {
  const seen = [];
  const { hooks, emit, removers } = withHandlers(
    "agent_start",
    () => removers.map((remove) => remove()),
    () => seen.push("second"),
  );
  await emit();
  expect(seen).toEqual(["second"]);
  expect(hooks.has("agent_start")).toBe(false);
});

test("a gate closes on the first block, and when a handler throws", async () => {
  const first = withHandlers(
    "tool_call",
    () => ({ block: false }),
    () => ({ block: true, reason: "no" }),
    fail,
  );
  expect(await first.emit()).toEqual({ block: true, reason: "no" });
  expect(first.errors).toEqual([]);
  expect(await withHandlers("tool_call", fail).emit()).toEqual({
    block: true,
    reason: expect.stringContaining("broken"),
  });
  await expect(withHandlers("user_bash", fail).emit()).rejects.toThrow("broken");
  await expect(withHandlers("user_bash", () => ({})).emit()).rejects.toThrow("operations");
});

test("input is transformed in turn until it is handled", async () => {
  const append = (suffix) => (event) => ({ action: "transform", text: event.text + suffix });
  const chain = withHandlers("input", append("b"), append("c"), () => ({ action: "continue" }));
  expect(await chain.emit({ text: "a" })).toMatchObject({ action: "transform", text: "abc" });
  const handled = withHandlers("input", () => ({ action: "handled" }), append("b"));
  expect(await handled.emit({ text: "a" })).toEqual({ action: "handled" });
});

test("patches of a tool result add up, and new content drops the structured content", async () => {
  const { emit } = withHandlers(
    "tool_result",
    () => ({ content: text("redacted") }),
    () => ({ isError: true }),
  );
  const outcome = await emit({ content: text("secret"), structuredContent: "secret", details: 1, isError: false });
  expect(outcome).toEqual({ content: text("redacted"), details: 1, isError: true });
});

test("a replaced message must keep its role", async () => {
  const { emit, errors } = withHandlers("message_end", () => ({ message: { role: "user" } }));
  expect(await emit({ message: { role: "assistant" } })).toBeUndefined();
  expect(errors[0].error).toContain("role assistant");
});

test("a cancel ends the round, and otherwise the last answer stands", async () => {
  const answers = [() => ({ label: "a" }), () => ({ label: "b" }), () => undefined];
  expect(await withHandlers("session_before_tree", ...answers).emit()).toEqual({ label: "b" });
  expect(await withHandlers("session_before_tree", () => ({ cancel: true }), ...answers).emit()).toEqual({
    cancel: true,
  });
});

test("a boundary handler replaces only the fields that it returns", async () => {
  const entry = { type: "custom", customType: "note" };
  const { emit } = withHandlers(
    "turn_end",
    () => ({ continue: true }),
    (event) => ({ entries: [...event.entries, entry] }),
  );
  expect(await emit({ entries: [], continue: false })).toEqual({ entries: [entry], continue: true });
});
