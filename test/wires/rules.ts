// The rules that each provider documents for a request. A mock answers 400 to a request that breaks one.
import assert from "node:assert";
import { ChatCompletionStreamRequest$outboundSchema } from "@mistralai/mistralai/models/components/chatcompletionstreamrequest";

const NAME = /^[\w-]{1,128}$/;
const filled = (text) => assert(typeof text === "string" && text.trim(), "text must not be blank");
const distinct = (ids) => assert.equal(new Set(ids).size, ids.length, "call ids must be unique");

function objectAtRoot(schema) {
  assert(schema.type === "object" && schema.properties && !schema.anyOf && !schema.oneOf && !schema.allOf);
}

/** Claude, on its own API and on Bedrock. `turns` hold `{ text, call, result, signature, image }` blocks. */
function claudeRules(turns, thinking, signedBy) {
  assert.equal(turns[0].role, "user");
  assert.equal(turns.at(-1).role, "user");
  distinct(turns.flatMap((turn) => turn.blocks.flatMap((block) => block.call ?? [])));
  turns.forEach(({ role, blocks }, index) => {
    assert(blocks.length && role !== turns[index - 1]?.role, "turns must alternate and have content");
    const asked = turns[index - 1]?.blocks.flatMap((block) => block.call ?? []) ?? [];
    assert.deepEqual(
      blocks.slice(0, asked.length).map((block) => block.result),
      asked,
      "results must come first",
    );
    assert(!blocks.slice(asked.length).some((block) => block.result), "a result must answer the turn before");
    for (const block of blocks) {
      if (block.text !== undefined) filled(block.text);
      if (block.call) assert(/^[\w-]{1,64}$/.test(block.call) && NAME.test(block.name));
      if (block.thinks) assert.match(block.signature, signedBy, "invalid signature");
    }
  });
  const turnStart = turns.findLastIndex((turn) => turn.role === "user" && !turn.blocks[0].result);
  if (thinking?.type === "enabled" && turns[turnStart + 1])
    assert(turns[turnStart + 1].blocks[0].thinks, "must begin with thinking");
}

function chatRules({ messages, tools = [] }, validId) {
  for (const tool of tools) objectAtRoot(tool.function.parameters);
  distinct(messages.flatMap((message) => message.tool_calls ?? []).map((call) => call.id));
  let open = [];
  for (const message of messages) {
    if (message.role === "tool") {
      assert.equal(message.tool_call_id, open.shift(), "a result must answer an open call");
      filled(message.content);
      continue;
    }
    assert.deepEqual(open, [], "every call needs a result");
    assert(message.content?.length || message.tool_calls?.length, "a message needs content or calls");
    for (const { id, function: call } of message.tool_calls ?? [])
      assert(validId.test(id) && NAME.test(call.name) && JSON.parse(call.arguments));
    open = (message.tool_calls ?? []).map((call) => call.id);
  }
  assert.deepEqual(open, []);
}

export const RULES = {
  "openai-chat": (body) => chatRules(body, /^.{1,40}$/),
  mistral(body) {
    chatRules(body, /^[a-zA-Z0-9]{9}$/);
    assert.doesNotMatch(body.messages.map((message) => message.role).join(), /tool,user|assistant$/);
    const camel = (key) => key.replace(/_(.)/g, (_, letter) => letter.toUpperCase());
    for (const key of Object.keys(body))
      assert(camel(key) in ChatCompletionStreamRequest$outboundSchema.in.shape, `extra field ${key}`);
  },
  anthropic(body) {
    for (const tool of body.tools ?? []) objectAtRoot(tool.input_schema);
    assert(JSON.stringify(body).split('"cache_control"').length <= 5, "at most four cache markers");
    if (body.thinking?.type === "enabled")
      assert(body.thinking.budget_tokens >= 1024 && body.thinking.budget_tokens < body.max_tokens);
    const view = (block) => ({
      ...block,
      call: block.id,
      result: block.tool_use_id,
      thinks: block.type === "thinking",
    });
    claudeRules(
      body.messages.map(({ role, content }) => ({ role, blocks: content.map(view) })),
      body.thinking,
      /^signature_/,
    );
  },
  bedrock(body) {
    const view = ({ text, toolUse, toolResult, reasoningContent }) => ({
      text,
      call: toolUse?.toolUseId,
      name: toolUse?.name,
      result: toolResult?.toolUseId,
      thinks: !!reasoningContent,
      signature: reasoningContent?.reasoningText.signature,
    });
    const turns = body.messages.map(({ role, content }) => ({ role, blocks: content.map(view) }));
    assert(
      body.toolConfig || !turns.some((turn) => turn.blocks.some((block) => block.call)),
      "toolConfig must be defined",
    );
    claudeRules(turns, body.additionalModelRequestFields?.thinking, /^bedrock_/);
  },
  "openai-responses"({ input, store }) {
    assert.equal(store, false);
    const ids = (type) => input.filter((item) => item.type === type).map((item) => item.call_id);
    distinct(ids("function_call"));
    assert.deepEqual(ids("function_call_output"), ids("function_call"));
    input.forEach((item, index) => {
      if (item.type === "reasoning") {
        assert.match(item.encrypted_content, /^sealed_/);
        assert.match(input[index + 1].type, /^(message|function_call)$/, "reasoning needs its following item");
      }
      if (item.type === "function_call") assert(/^[\w-]{1,64}$/.test(item.call_id) && NAME.test(item.name));
      if (item.id) assert.match(item.id, { reasoning: /^rs_/, message: /^msg_/, function_call: /^fc_/ }[item.type]);
      if (item.id?.startsWith("fc_")) assert(input[index - 1].id, "an item needs the reasoning that it came with");
    });
  },
  google({ contents, tools = [] }) {
    assert.doesNotMatch(JSON.stringify(tools), /"(const|patternProperties|\$schema)"/);
    assert.equal(contents.at(-1).role, "user");
    contents.forEach(({ parts }, index) => {
      assert(parts.length);
      const calls = parts.filter((part) => part.functionCall);
      for (const { thoughtSignature: signature } of parts) {
        if (signature)
          assert(signature === "skip_thought_signature_validator" || atob(signature).startsWith("gemini_"));
      }
      if (!calls.length) return;
      assert(calls[0].thoughtSignature, "the first call of a step needs a signature");
      assert.equal(contents[index - 1].role, "user", "a call must follow a user turn or results");
      const names = (list, field) => list.map((part) => part[field] && `${part[field].id} ${part[field].name}`);
      assert.deepEqual(names(contents[index + 1].parts, "functionResponse"), names(calls, "functionCall"));
    });
  },
};
