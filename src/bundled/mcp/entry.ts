// One entry of `mcpServers`: what it may hold, and what it means.
import { type McpExposure, type McpServerConfig, matchesWildcard } from "rein-agent";

type Rule = [expected: string, holds: (value: any) => boolean];

export const EXPOSURES: McpExposure[] = ["codemode", "deferred", "direct", "hidden"];
const LOOPBACK = /^http:\/\/(localhost|127\.0\.0\.1|\[::1\])(:\d+)?(\/|$)/i;

export const isObject = (value: unknown): value is Record<string, any> =>
  typeof value === "object" && value !== null && !Array.isArray(value);
const isText = (value: unknown): value is string => typeof value === "string";
const isPrivate = (url: unknown): boolean => isText(url) && (/^https:\/\//i.test(url) || LOOPBACK.test(url));
const oneOf = (...words: string[]): Rule => [`one of ${words.join(", ")}`, (value) => words.includes(value)];
const mapOf = ([expected, holds]: Rule): Rule => [
  `an object whose values are each ${expected}`,
  (value) => isObject(value) && Object.values(value).every(holds),
];

const TEXT: Rule = ["a string in quotes", isText];
const RULES: Record<string, Rule> = {
  type: oneOf("stdio", "http", "streamable-http"),
  command: ["the name or path of one program", (value) => isText(value) && value !== ""],
  args: ["a list of strings, each in quotes", (value) => Array.isArray(value) && value.every(isText)],
  env: mapOf(TEXT),
  cwd: TEXT,
  url: ["an http or https address", (value) => isText(value) && /^https?:\/\//i.test(value) && URL.canParse(value)],
  headers: mapOf(TEXT),
  oauth: ["an object", isObject],
  auth: ['{ "provider": "NAME" }', (value) => isText(value?.provider) && value.provider !== ""],
  description: TEXT,
  enabled: ["true or false", (value) => typeof value === "boolean"],
  timeout: ["a number of seconds above 0", (value) => typeof value === "number" && value > 0],
  protocol: oneOf("auto", "2026-07-28"),
  exposure: oneOf(...EXPOSURES),
  toolExposure: mapOf(oneOf(...EXPOSURES)),
};
const OAUTH_RULES: Record<string, Rule> = {
  clientId: TEXT,
  clientSecret: TEXT,
  clientName: TEXT,
  scope: TEXT,
  callbackPort: ["a port number", (value) => Number.isInteger(value) && value > 0 && value < 65536],
  callbackUrl: [
    "an http address on this machine, with no query",
    (value) => LOOPBACK.test(value) && !/[?#]/.test(value),
  ],
  clientRegistration: ["auto or dcr (Rein has no client metadata document)", oneOf("auto", "dcr")[1]],
  authServerMetadataUrl: ["an https address", isPrivate],
};

function check(fields: Record<string, unknown>, rules: Record<string, Rule>, prefix = ""): void {
  for (const [key, [expected, holds]] of Object.entries(rules)) {
    if (fields[key] !== undefined && !holds(fields[key])) throw new Error(`${prefix}${key} must be ${expected}.`);
  }
}

const word = (value: unknown): unknown =>
  isText(value) ? value.toLowerCase().replace("codemode-deferred", "codemode") : value;

/** `8080` and `true` stand for their text. A long id needs quotes, since as a number it has lost its last digits. */
const asText = (value: unknown): unknown =>
  typeof value === "boolean" || (typeof value === "number" && Number.isSafeInteger(Math.trunc(value)))
    ? String(value)
    : value;
const mapValues = (object: object, change: (value: unknown) => unknown): Record<string, unknown> =>
  Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value)]));

/** The fields of an entry, checked one by one. Throws a sentence. */
export function checkFields(entry: unknown): Partial<McpServerConfig> {
  if (!isObject(entry)) throw new Error("It must be an object.");
  const fields = Object.fromEntries(Object.entries(entry).filter(([, value]) => value !== null));
  for (const key of ["type", "exposure"]) if (key in fields) fields[key] = word(fields[key]);
  if (isObject(fields.toolExposure)) fields.toolExposure = mapValues(fields.toolExposure, word);
  if (Array.isArray(fields.args)) fields.args = fields.args.map(asText);
  for (const key of ["env", "headers"]) if (isObject(fields[key])) fields[key] = mapValues(fields[key], asText);
  // Other clients switch a server off this way, and one that the user takes to be off must not run.
  if (typeof fields.disabled === "boolean") {
    fields.enabled ??= !fields.disabled;
    delete fields.disabled;
  }
  if (fields.type === "sse")
    throw new Error("SSE is not supported. Most such servers also answer at /mcp, with type http.");
  check(fields, RULES);
  check(fields.oauth ?? {}, OAUTH_RULES, "oauth.");
  return fields;
}

/** A whole server. Throws a sentence. */
export function checkServer(name: string, entry: unknown): McpServerConfig {
  if (!/^[\w-]+$/.test(name)) throw new Error("Its name may hold only letters, digits, _ and -.");
  const { command, url, ...rest }: Record<string, any> = checkFields(entry);
  const isLocal = rest.type ? rest.type === "stdio" : url === undefined;
  if (command && url && !rest.type) throw new Error("It has both command and url. Keep one.");
  if (!(isLocal ? command : url))
    throw new Error(`It needs ${rest.type ? (isLocal ? "a command" : "a url") : "a command or a url"}.`);
  if (rest.auth && !isPrivate(url)) throw new Error("auth sends a provider's key, so url must be https.");
  const { callbackUrl, callbackPort } = rest.oauth ?? {};
  const port = callbackUrl && new URL(callbackUrl).port;
  if (port && callbackPort && Number(port) !== callbackPort)
    throw new Error("oauth.callbackUrl and oauth.callbackPort name different ports.");
  return isLocal ? { command, ...rest } : { url, ...rest };
}

/** Fields that Rein does nothing with: slips of the pen, or another client's. */
export const unknownFields = (config: McpServerConfig): string[] =>
  Object.keys(config).filter((key) => !Object.hasOwn(RULES, key));

export const namespaceOf = (server: string): string => `mcp__${server.replaceAll("-", "_")}`;

/** An exact name wins, then the first pattern that matches, then the server's own exposure. */
export function exposureOf({ exposure = "codemode", toolExposure = {} }: McpServerConfig, tool: string): McpExposure {
  const matches = (pattern: string): boolean => matchesWildcard(pattern, tool);
  const key = Object.hasOwn(toolExposure, tool) ? tool : Object.keys(toolExposure).find(matches);
  return (key !== undefined && toolExposure[key]) || exposure;
}

/** Whether any tool of the server may have one of these exposures. */
export function mayExpose(
  { exposure = "codemode", toolExposure = {} }: McpServerConfig,
  ...as: McpExposure[]
): boolean {
  return [exposure, ...Object.values(toolExposure)].some((one) => as.includes(one));
}
