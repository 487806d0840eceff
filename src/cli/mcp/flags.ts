// The flags of `rein mcp`, and the entry of mcp.json that they describe.
import type { parseArgs } from "node:util";
import { HELP_FLAG, SWITCH, TEXT } from "../subcommand-flags.ts";

export const HELP = `Usage:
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

export const OPTIONS = {
  ...HELP_FLAG,
  local: { ...SWITCH, short: "l" },
  json: SWITCH,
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

export type Flags = ReturnType<typeof parseArgs<{ options: typeof OPTIONS }>>["values"];

function pairs(flag: string, words: string[] = []): Record<string, string> | undefined {
  const entries = words.map((word) => {
    const [, key, value] = /^([^=\s]+)=(.*)$/s.exec(word) ?? [];
    if (!key) throw new Error(`--${flag} takes KEY=VALUE.`);
    return [key, value];
  });
  return entries.length ? Object.fromEntries(entries) : undefined;
}

export function entryFrom(flags: Flags, [command, ...args]: string[]): object {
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
