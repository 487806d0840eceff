import { existsSync } from "node:fs";
import { parseArgs } from "node:util";
import { ModelRegistry } from "../../ai/models/registry.ts";
import { ModelRuntime } from "../../ai/models/runtime.ts";
import { loadMcpConfig, serversIn } from "../../bundled/mcp/config.ts";
import { checkServer, namespaceOf } from "../../bundled/mcp/entry.ts";
import { globalFile, projectFile } from "../../bundled/mcp/extension.ts";
import { Server } from "../../bundled/mcp/server.ts";
import { describeServer, NO_SERVERS, placeOf } from "../../bundled/mcp/status.ts";
import { SettingsManager } from "../../config/settings/manager.ts";
import { changesBetween } from "../../disk/json-edit.ts";
import { readJsonObject } from "../../disk/json-file.ts";
import { updateJsonFile } from "../../disk/json-update.ts";
import { getAgentDir } from "../../disk/paths.ts";
import { report } from "../../frontends/output.ts";
import { messageOf } from "../../util/text.ts";
import { entryFrom, type Flags, HELP, OPTIONS } from "../mcp/flags.ts";
import { finish, printJson, say } from "../stdout.ts";

const fileFor = ({ local }: Flags): string => (local ? projectFile(process.cwd()) : globalFile(getAgentDir()));
const isTrusted = (): boolean => SettingsManager.create(process.cwd(), getAgentDir()).isProjectTrusted();
const UNTRUSTED = "This project is not trusted, so its .pi/mcp.json is not read. Start rein here and trust it.";

async function add(flags: Flags, name: string, command: string[]): Promise<number> {
  const path = fileFor(flags);
  let replaced = false;
  await updateJsonFile(path, (file) => {
    const servers = serversIn(file, path);
    const twin = Object.keys(servers).find((other) => namespaceOf(other) === namespaceOf(name));
    if (twin && twin !== name) throw new Error(`Its tools would have the names of those of ${twin}.`);
    replaced = twin === name;
    return changesBetween(["mcpServers", name], twin && servers[name], checkServer(name, entryFrom(flags, command)));
  }).catch((error) => Promise.reject(new Error(`The server ${name} was not added. ${messageOf(error)}`)));
  console.log(`${replaced ? "Replaced" : "Added"} ${name} in ${path}. To try it, run: rein mcp list`);
  if (flags.local && !isTrusted()) report(UNTRUSTED);
  return 0;
}

async function remove(flags: Flags, name: string): Promise<number> {
  const path = fileFor(flags);
  if (!Object.hasOwn(serversIn(readJsonObject(path), path), name)) {
    throw new Error(`${path} has no server named ${name}.${flags.local ? "" : " For one of the project's, add -l."}`);
  }
  await updateJsonFile(path, () => [[["mcpServers", name], undefined]]);
  return finish(`Removed ${name} from ${path}.`);
}

async function withServers(work: (servers: Server[], errors: string[]) => Promise<number>): Promise<number> {
  const [cwd, agentDir, trusted] = [process.cwd(), getAgentDir(), isTrusted()];
  if (!trusted && existsSync(projectFile(cwd))) report(UNTRUSTED);
  const { servers: entries, errors } = loadMcpConfig(agentDir, cwd, trusted);
  const surroundings = { cwd, agentDir, modelRegistry: new ModelRegistry(new ModelRuntime({ agentDir, cwd })) };
  const servers = entries.map((entry) => new Server(entry, surroundings));
  // Exiting in the ordinary way is what ends the servers.
  process.once("SIGINT", () => process.exit(130)).once("SIGTERM", () => process.exit(143));
  try {
    return await work(servers, errors);
  } finally {
    await Promise.all(servers.map((server) => server.stop()));
  }
}

function rowOf(server: Server): object {
  const { name, state, problem: error } = server;
  const { scope, source, config } = server.entry;
  const { enabled = true, exposure = "codemode" } = config;
  const tools = state === "connected" ? server.catalogue?.tools.map((tool) => tool.name) : [];
  return { name, scope, source, enabled, exposure, transport: placeOf(server), state, tools, error };
}

function list({ json }: Flags): Promise<number> {
  return withServers(async (servers, errors) => {
    await Promise.all(servers.map((server) => server.start()));
    if (json) printJson({ servers: servers.map(rowOf), errors });
    else {
      for (const server of servers) say(describeServer(server, true));
      for (const error of errors) report(error);
      if (servers.length + errors.length === 0) say(NO_SERVERS);
    }
    return errors.length || servers.some(({ state }) => state !== "connected" && state !== "disabled") ? 1 : 0;
  });
}

function account(action: "login" | "logout", { local, timeout }: Flags, name: string): Promise<number> {
  if (timeout !== undefined && !(Number(timeout) > 0)) throw new Error(`--timeout takes seconds, not "${timeout}".`);
  return withServers(async (servers, errors) => {
    const server = servers.find(({ entry }) => entry.name === name && (!local || entry.scope === "project"));
    const absent = `There is no MCP server named ${name}${local ? " in this project" : ""}.`;
    if (!server) throw new Error([absent, ...errors].join("\n"));
    const { signIn, signOut } = await import("../../bundled/mcp/sign-in.ts");
    if (action === "logout")
      return finish((await signOut(server)) ? `Signed out of ${name}.` : `You were not signed in to ${name}.`);
    const interaction = (await import("../sign-in.ts")).plainInteraction(true);
    await signIn(server, interaction, timeout ? Number(timeout) : undefined).finally(interaction.close);
    return finish(`Signed in. ${describeServer(server, false)}`);
  });
}

export async function run(words: string[]): Promise<number> {
  // From the command on, every word is the server's, with or without `--` before it.
  const { tokens } = parseArgs({ args: words, options: OPTIONS, strict: false, tokens: true });
  const commandAt = tokens.filter(({ kind }) => kind === "positional")[2]?.index ?? words.length;
  const { values, positionals } = parseArgs({
    args: words.slice(0, commandAt),
    options: OPTIONS,
    allowPositionals: true,
  });
  const [action, name] = positionals;
  if (values.help || !action || action === "help") return finish(HELP);
  if (action === "list" && !name) return list(values);
  if (name && action === "add") return add(values, name, words.slice(commandAt));
  if (name && commandAt === words.length) {
    if (action === "remove") return remove(values, name);
    if (action === "login" || action === "logout") return account(action, values, name);
  }
  throw new Error("Use rein mcp add|remove|login|logout NAME, or rein mcp list. For the options: rein mcp --help");
}
