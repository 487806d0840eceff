import { realpathSync } from "node:fs";
import { readJsonObject } from "../../disk/json-file.ts";
import { updateJsonFile } from "../../disk/json-update.ts";
import { getProviders, providerRow } from "../models/providers.ts";
import { readPastedKey } from "./pasted-key.ts";
import { foldersUpFrom, projectKeysPath } from "./project-keys.ts";
import { AuthStorage } from "./storage.ts";
import type { ApiKeyCredential, Credential } from "./types.ts";

/** Variables that go with a key, and are kept in the credential's `env`. */
const COMPANIONS: Record<string, RegExp> = {
  azure: /^AZURE_OPENAI_(BASE_URL|RESOURCE_NAME|API_VERSION|DEPLOYMENT_NAME_MAP)$/,
  "amazon-bedrock": /^AWS_(PROFILE|REGION|ACCESS_KEY_ID|SECRET_ACCESS_KEY|SESSION_TOKEN)$/,
  "google-vertex": /^GOOGLE_(CLOUD_PROJECT|CLOUD_LOCATION|APPLICATION_CREDENTIALS)$/,
  "llama.cpp": /^LLAMA_BASE_URL$/,
  "cloudflare-workers-ai": /^CLOUDFLARE_ACCOUNT_ID$/,
  "cloudflare-ai-gateway": /^CLOUDFLARE_(ACCOUNT|GATEWAY)_ID$/,
};

/**
 * `rein config set NAME=value` for a provider's variable: into auth.json, or with `project` into Rein's own file.
 * Returns the sentence to print, or `undefined` where the name belongs to no provider.
 */
export async function saveKeyVariable(
  typedName: string,
  typedValue: string,
  { project }: { project?: string } = {},
): Promise<string | undefined> {
  const upper = typedName.trim().toUpperCase();
  const name = upper === "GOOGLE_API_KEY" ? "GEMINI_API_KEY" : upper;
  const providers = getProviders().filter((id) => COMPANIONS[id]?.test(name) || providerRow(id)?.keys.includes(name));
  if (providers.length === 0) return undefined;
  const value = typedValue.trim();
  if (!value) throw new Error(`${name} needs a value. To remove a key, run: rein auth logout ${providers[0]}`);

  function updated(provider: string, current?: Credential): ApiKeyCredential {
    // A stored key would win over this token, which travels in another header.
    if (name === "ANTHROPIC_AUTH_TOKEN") return { type: "api_key", env: { [name]: value } };
    const kept = current?.type === "api_key" ? current : { type: "api_key" as const };
    return COMPANIONS[provider]?.test(name)
      ? { ...kept, env: { ...kept.env, [name]: value } }
      : { ...kept, key: readPastedKey(value) };
  }

  if (project) {
    const folder = realpathSync(project);
    await updateJsonFile(projectKeysPath(), ({ projects }) => [
      [["version"], 1],
      ...providers.map((id): [string[], unknown] => [["projects", folder, id], updated(id, projects?.[folder]?.[id])]),
    ]);
    return `Saved ${name} for ${folder}, outside the project, in ${projectKeysPath()}.`;
  }
  const storage = AuthStorage.create();
  let replaced = "";
  for (const id of providers) {
    await storage.modify(id, async (current) => {
      if (current?.type === "oauth") replaced = ` It takes the place of the sign-in to ${id}.`;
      return updated(id, current);
    });
  }
  return `Saved ${name} for ${providers.join(" and ")} in ${storage.path}.${replaced}`;
}

/** Removes the provider's key that is in force for `cwd`. Says whether there was one. */
export async function removeProjectKey(provider: string, cwd: string): Promise<boolean> {
  const { projects = {} } = readJsonObject(projectKeysPath());
  const folder = foldersUpFrom(cwd).find((each) => projects[each]?.[provider]);
  if (folder) await updateJsonFile(projectKeysPath(), () => [[["projects", folder, provider], undefined]]);
  return folder !== undefined;
}
