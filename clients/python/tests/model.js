// Serves the script on the first line of input. After that, each line asks for the requests so far.
import { createInterface } from "node:readline";
import { scriptedModel } from "../../../dist/testing.js";

let model;
for await (const line of createInterface({ input: process.stdin })) {
  if (model) {
    console.log(JSON.stringify(model.requests.map(({ body }) => body)));
    continue;
  }
  model = await scriptedModel(JSON.parse(line).map((step) => step ?? { raw() {} }));
  console.log(JSON.stringify(model.modelsJson));
}
await model?.close();
