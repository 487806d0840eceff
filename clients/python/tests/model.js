// Serves the script on the first line of input. After that, each line asks for the requests so far.
import { createInterface } from "node:readline";
import { scriptedModel } from "../../../dist/testing.js";

const stall = (content) => ({
  raw(response) {
    response.writeHead(200, { "content-type": "text/event-stream" });
    response.write(`data: ${JSON.stringify({ choices: [{ index: 0, delta: { content } }] })}\n\n`);
  },
});
const replyOf = (step) => (step?.stallsAfter ? stall(step.stallsAfter) : (step ?? { raw() {} }));

let model;
for await (const line of createInterface({ input: process.stdin })) {
  if (model) {
    console.log(JSON.stringify(model.requests.map(({ body }) => body)));
    continue;
  }
  model = await scriptedModel(JSON.parse(line).map(replyOf));
  console.log(JSON.stringify(model.modelsJson));
}
await model?.close();
