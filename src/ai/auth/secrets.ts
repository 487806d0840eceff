import { getProviders, providerRow } from "../models/providers.ts";
import type { ProviderSettings } from "../models/types.ts";
import type { Keyring } from "./keyring.ts";
import { interpolate, isCommand, variablesIn } from "./values.ts";

export interface Secrets {
  /** Names to take out of the environment of the commands that a model runs. */
  variables: string[];
  /** Texts to mask in what a model sees, longest first. */
  values: string[];
}

const CLOUD_SECRETS = ["AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN", "AWS_CONTAINER_AUTHORIZATION_TOKEN"];
/** Keys of pi's other providers, and other names that the providers' own tools read. */
const OTHER_KEYS = ["RADIUS_API_KEY", "TYPESAFE_API_KEY", "GOOGLE_API_KEY", "DASHSCOPE_API_KEY"];
export const SECRET_NAME = /auth|key|token|secret|cookie/i;
/** Anything shorter is a dummy such as "ollama", and masking it would damage ordinary text. */
const MIN_SECRET_LENGTH = 12;

/** The variables in which built-in providers' keys are looked for. */
export function providerKeyVariables(): string[] {
  const keys = getProviders().flatMap((id) => providerRow(id)?.keys ?? []);
  return [...new Set([...keys, ...CLOUD_SECRETS, ...OTHER_KEYS])];
}

function secretFields(fields: Record<string, string> = {}): string[] {
  return Object.entries(fields).flatMap(([name, value]) => (SECRET_NAME.test(name) ? value : []));
}

/** Runs no command: a key that comes from one is listed once a request has used it. */
export function secretsOf(keyring: Keyring, configured: ProviderSettings[]): Secrets {
  const literals = [...keyring.used, ...keyring.runtimeKeys.values()];
  const templates = configured.flatMap((settings) => [
    settings.apiKey ?? "",
    ...[settings, ...(settings.models ?? []), ...Object.values(settings.modelOverrides ?? {})].flatMap(({ headers }) =>
      secretFields(headers),
    ),
  ]);
  for (const credential of keyring.kept()) {
    if (credential.type === "oauth") literals.push(credential.access, credential.refresh);
    else templates.push(credential.key ?? "", ...secretFields(credential.env));
  }
  const variables = [...new Set([...providerKeyVariables(), ...templates.flatMap(variablesIn)])];
  const values = [
    ...literals,
    ...variables.map((name) => keyring.env[name]),
    ...templates.filter((value) => !isCommand(value)).map((value) => interpolate(value, keyring.env)),
  ].map((value) => (value ?? "").trim().replace(/^(Bearer|Basic) +/i, ""));
  const secret = [...new Set(values)].filter((value) => value.length >= MIN_SECRET_LENGTH);
  return { variables, values: secret.sort((a, b) => b.length - a.length) };
}
