import { getEncoding } from "js-tiktoken";

export default {
  title: "Default system prompt and tool definitions",
  once: true,
  figures: { characters: { unit: "", must: 1.5, goal: 2 }, "o200k tokens": { unit: "" } },
  async run({ model, command }) {
    const { requests } = await model("Hello.");
    await command(["-p", "hi"]);
    const { messages, tools } = requests[0].body;
    const text = messages[0].content + JSON.stringify(tools);
    return { characters: text.length, "o200k tokens": getEncoding("o200k_base").encode(text).length };
  },
};
