import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { delimiter, join } from "node:path";
import { PROJECTS } from "../outputs/projects.js";

const env = {
  ...process.env,
  PATH: join(import.meta.dirname, "../../node_modules/.bin") + delimiter + process.env.PATH,
};
const shell = (command, cwd) => spawnSync("bash", ["-c", `exec 2>&1; ${command}`], { cwd, env, maxBuffer: 1 << 28 });
// A project whose tools are not installed has no row.
const projects = Object.entries(PROJECTS).filter(([, { needs }]) => shell(needs).status === 0);
/** Each tool runs once, so that both agents get the very same bytes. */
const outputs = new Map();

export default {
  title: "Long output, as sent to the model",
  once: true,
  figures: Object.fromEntries(projects.map(([name]) => [name, { unit: "characters", must: 2 }])),
  async run({ agent, model, command, write, cwd, home }) {
    for (const [index, [name, project]] of projects.entries()) {
      if (!outputs.has(name)) {
        const folder = join(home, `source-${index}`);
        for (const [path, content] of Object.entries(project.files)) write(join(folder, path), content);
        outputs.set(name, shell(project.command, folder).stdout);
      }
      write(join(cwd, `${index}.log`), outputs.get(name));
    }

    const sent = {};
    await model(
      ({ index, body }) => {
        if (index > 0) sent[projects[index - 1][0]] = body.messages.at(-1).content;
        return index < projects.length
          ? { toolCalls: [{ name: "bash", arguments: { command: `cat ${index}.log` } }] }
          : "Done.";
      },
      { contextWindow: 100_000_000 },
    );
    await command(["-p", "run them"]);

    for (const [name, { expect }] of agent.name === "rein" ? projects : []) {
      assert.deepEqual(
        expect.filter((text) => !sent[name].includes(text)),
        [],
        `The model did not see all of ${name}'s failures.`,
      );
    }
    return Object.fromEntries(projects.map(([name]) => [name, sent[name].length]));
  },
};
