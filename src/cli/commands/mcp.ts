import { existsSync } from "node:fs";
import { parseArgs } from "node:util";
import { ModelRegistry } from "../../ai/models/registry.ts";
import { ModelRuntime } from "../../ai/models/runtime.ts";
import { loadMcpConfig } from "../../bundled/mcp/config.ts";
import { checkServer, namespaceOf } from "../../bundled/mcp/entry.ts";
import { globalFile, projectFile } from "../../bundled/mcp/extension.ts";
import { Server } from "../../bundled/mcp/server.ts";
import { describeServer, NO_SERVERS, placeOf } from "../../bundled/mcp/status.ts";
import { SettingsManager } from "../../config/settings/manager.ts";
import { readJsonObject } from "../../disk/json-file.ts";
import { updateJsonFile } from "../../disk/json-update.ts";
import { getAgentDir } from "../../disk/paths.ts";
import { report } from "../../frontends/output.ts";
import { messageOf } from "../../protocol/text.ts";

const HELP = `Usage:
  rein mcp add NAME [options] -- COMMAND [ARGS…]   Add or replace a local server
  rein mcp add NAME [options] --url URL            Add or replace a remote server
  rein mcp remove NAME                             Remove a server, and keep its sign-in
  rein mcp list [--json]                           Connect to each server, and show its tools or its error
  rein mcp login NAME [--timeout SECONDS]          Sign in through the browser
  rein mcp logout NAME                             Delete a sign-in

  -l, --local                     The project's .pi/mcp.json instead of your own
  --exposure MODE                 codemode (the default), deferred, direct or hidden
  --description TEXT              What the server offers, for the model
  --env KEY=VALUE, --cwd FOLDER   For a local server; --env may be repeated
  --header KEY=VALUE              For a remote server; may be repeated
  --bearer-token-env-var NAME     Send that variable as a bearer token
  --oauth-client-id, --oauth-client-secret, --oauth-client-name,
  --oauth-callback-port, --oauth-client-registration`;

const TEXT = { type: "string" } as const;
const OPTIONS = {
  help: { type: "boolean", short: "h" },
  local: { type: "boolean", short: "l" },
  json: { type: "boolean" },
  timeout: TEXT,
  exposure: TEXT,
  description: TEXT,
  env: { ...TEXT, multiple: true },
  cwd: TEXT,
  url: TEXT,
  header: { ...TEXT, multiple: true },
  "bearer-token-env-var": TEXT,
  "oauth-client-id": TEXT,
  "oauth-client-secret": TEXT,
  "oauth-client-name": TEXT,
  "oauth-callback-port": TEXT,
  "oauth-client-registration": TEXT,
} as const;

type Flags = ReturnType<typeof parseArgs<{ options: typeof OPTIONS }>>["values"];

const fileFor = ({ local }: Flags): string => (local ? projectFile(process.cwd()) : globalFile(getAgentDir()));
const isTrusted = (): boolean => SettingsManager.create(process.cwd(), getAgentDir()).isProjectTrusted();
const UNTRUSTED = "This project is not trusted, so its .pi/mcp.json is not read. Start rein here and trust it.";

function pairs(flag: string, words: string[] = []): Record<string, string> | undefined {
  const entries = words.map((word) => {
    const [, key, value] = /^([^=\s]+)=(.*)$/s.exec(word) ?? [];
    if (!key) throw new Error(`--${flag} takes KEY=VALUE.`);
    return [key, value];
  });
  return entries.length ? Object.fromEntries(entries) : undefined;
}

function entryFrom(flags: Flags, [command, ...args]: string[]): object {
  const { url, cwd, exposure, description, "bearer-token-env-var": bearer, "oauth-callback-port": port } = flags;
  const foreign = Object.keys(flags).find((flag) => (url ? /^(env|cwd)$/ : /^(header|bearer|oauth)/).test(flag));
  if (foreign) throw new Error(`--${foreign} is for a server ${url ? "with a command" : "with --url"}.`);
  const oauth = {
    clientId: flags["oauth-client-id"],
    clientSecret: flags["oauth-client-secret"],
    clientName: flags["oauth-client-name"],
    clientRegistration: flags["oauth-client-registration"],
    callbackPort: port && Number(port),
  };
  return {
    command,
    args: args.length ? args : undefined,
    env: pairs("env", flags.env),
    cwd,
    url,
    headers: pairs("header", [...(flags.header ?? []), ...(bearer ? [`Authorization=Bearer \${${bearer}}`] : [])]),
    oauth: Object.values(oauth).some((value) => value !== undefined) ? oauth : undefined,
    exposure,
    description,
  };
}

async function add(flags: Flags, name: string, command: string[]): Promise<number> {
  const path = fileFor(flags);
  let replaced = false;
  await updateJsonFile(path, ({ mcpServers }) => {
    const twin = Object.keys(mcpServers ?? {}).find((other) => namespaceOf(other) === namespaceOf(name));
    if (twin && twin !== name) throw new Error(`Its tools would have the names of those of ${twin}.`);
    replaced = twin === name;
    return [[["mcpServers", name], checkServer(name, entryFrom(flags, command))]];
  }).catch((error) => Promise.reject(new Error(`The server ${name} was not added. ${messageOf(error)}`)));
  console.log(`${replaced ? "Replaced" : "Added"} ${name} in ${path}. To try it, run: rein mcp list`);
  if (flags.local && !isTrusted()) report(UNTRUSTED);
  return 0;
}

async function remove(flags: Flags, name: string): Promise<number> {
  const path = fileFor(flags);
  if (!Object.hasOwn(readJsonObject(path).mcpServers ?? {}, name)) {
    throw new Error(`${path} has no server named ${name}.${flags.local ? "" : " For one of the project's, add -l."}`);
  }
  await updateJsonFile(path, () => [[["mcpServers", name], undefined]]);
  console.log(`Removed ${name} from ${path}.`);
  return 0;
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
  const { name, state, problem: error, entry } = server;
  const { enabled = true, exposure = "codemode" } = entry.config;
  const tools = state === "connected" ? server.catalogue?.tools.map((tool) => tool.name) : [];
  return {
    name,
    scope: entry.scope,
    source: entry.source,
    enabled,
    exposure,
    transport: placeOf(server),
    state,
    tools,
    error,
  };
}

function list({ json }: Flags): Promise<number> {
  return withServers(async (servers, errors) => {
    await Promise.all(servers.map((server) => server.start()));
    if (json) console.log(JSON.stringify({ servers: servers.map(rowOf), errors }, null, 2));
    else if (servers.length || !errors.length)
      console.log(servers.map((one) => describeServer(one, true)).join("\n") || NO_SERVERS);
    if (!json) errors.forEach(report);
    return errors.length || servers.some(({ state }) => state !== "connected" && state !== "disabled") ? 1 : 0;
  });
}

function account(action: "login" | "logout", { local, timeout }: Flags, name: string): Promise<number> {
  if (timeout !== undefined && !(Number(timeout) > 0)) throw new Error(`--timeout takes seconds, not "${timeout}".`);
  return withServers(async (servers, errors) => {
    const server = servers.find(({ entry }) => entry.name === name && (!local || entry.scope === "project"));
    if (!server)
      throw new Error(
        [`There is no MCP server named ${name}${local ? " in this project" : ""}.`, ...errors].join("\n"),
      );
    const { signIn, signOut } = await import("../../bundled/mcp/sign-in.ts");
    if (action === "logout") {
      console.log((await signOut(server)) ? `Signed out of ${name}.` : `You were not signed in to ${name}.`);
      return 0;
    }
    const interaction = (await import("../sign-in.ts")).plainInteraction(true);
    await signIn(server, interaction, timeout ? Number(timeout) : undefined).finally(interaction.close);
    console.log(`Signed in. ${describeServer(server, false)}`);
    return 0;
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
  if (values.help || !action || action === "help") {
    console.log(HELP);
    return 0;
  }
  if (action === "list" && !name) return list(values);
  if (name && action === "add") return add(values, name, words.slice(commandAt));
  if (name && commandAt === words.length) {
    if (action === "remove") return remove(values, name);
    if (action === "login" || action === "logout") return account(action, values, name);
  }
  throw new Error("Use rein mcp add|remove|login|logout NAME, or rein mcp list. For the options: rein mcp --help");
}
