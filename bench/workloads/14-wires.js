import assert from "node:assert/strict";
import { join } from "node:path";
import { prose } from "../inputs/sessions.js";
import { onWire } from "../inputs/wires.js";

const WIRES = {
  Anthropic: "anthropic-messages",
  Responses: "openai-responses",
  Gemini: "google-generative-ai",
  Bedrock: "bedrock-converse-stream",
  Mistral: "mistral-conversations",
};

export default {
  title: "30 reads, then a 20 KB answer",
  figures: Object.fromEntries(Object.keys(WIRES).map((name) => [`CPU, ${name}`, { unit: "ms" }])),
  async run({ model, command, write, cwd, agentDir, env, scale }) {
    const reads = 30 * scale;
    const text = prose(20_000 * scale, 1)
      .replace(/\s+/g, " ")
      .trim();
    for (let turn = 0; turn < reads; turn++) write(join(cwd, `${turn}.txt`), prose(2_000, turn));
    Object.assign(env, { AWS_BEDROCK_FORCE_HTTP1: "1", AWS_REGION: "us-east-1", AWS_EC2_METADATA_DISABLED: "true" });

    const figures = {};
    for (const [name, api] of Object.entries(WIRES)) {
      const read = (turn) => ({ turn, toolCalls: [{ name: "read", arguments: { path: `${turn}.txt` } }] });
      const script = ({ index }) => onWire(api, index < reads ? read(index) : { turn: index, text });
      const { modelsJson } = await model(script, { record: false, contextWindow: 100_000_000 });
      write(join(agentDir, "models.json"), { providers: { scripted: { ...modelsJson.providers.scripted, api } } });
      const { cpu, stdout } = await command(["-p", "read them"], { usage: true });
      assert.equal(stdout, `${text}\n`);
      figures[`CPU, ${name}`] = cpu;
    }
    return figures;
  },
};
