import { readJsonObject } from "../../disk/json-file.ts";
import { isRecord } from "../../protocol/json.ts";
import { messageOf } from "../../util/text.ts";
import type { ProviderSettings } from "./types.ts";

export interface ModelsFile {
  providers: Map<string, ProviderSettings>;
  /** Providers whose entry has a mistake. They stay unusable: ignoring the entry could bypass a proxy. */
  broken: Map<string, string>;
  /** Why nothing in the file could be read. */
  error?: string;
  /** Parts of the file that Rein leaves out. */
  notices: string[];
}

type Rule = [expected: string, holds: (value: any) => boolean];

const isText = (value: unknown): value is string => typeof value === "string";
const isPrice = (value: unknown): boolean => typeof value === "number" && value >= 0;

const text: Rule = ["text in quotes", isText];
const flag: Rule = ["true or false", (value) => typeof value === "boolean"];
const object: Rule = ["an object", isRecord];
const count: Rule = ["a number above 0", (value) => typeof value === "number" && value > 0];

const RULES: Record<string, Rule> = {
  id: ["a model's id", (value) => isText(value) && value.trim() !== ""],
  name: text,
  api: text,
  apiKey: text,
  baseUrl: ["an address that starts with http:// or https://", (value) => /^\s*https?:\/\/\S/i.test(value)],
  authHeader: flag,
  reasoning: flag,
  contextWindow: count,
  maxTokens: count,
  headers: ["an object of texts", (value) => isRecord(value) && Object.values(value).every(isText)],
  input: [
    'a list of "text" and "image"',
    (value) => Array.isArray(value) && value.every((kind) => kind === "text" || kind === "image"),
  ],
  cost: [
    "an object of prices",
    (value) =>
      isRecord(value) &&
      Object.entries(value).every(([name, price]) => (name === "tiers" ? Array.isArray(price) : isPrice(price))),
  ],
  models: ["a list", Array.isArray],
  modelOverrides: object,
  compat: object,
  inputLimits: object,
  promptCache: object,
  thinkingLevelMap: object,
  samplingParams: object,
  samplingParamsByThinkingLevel: object,
};

const UNSUPPORTED = ["oauth", "imageModelOverrides", "classifierModelOverrides"];
/** Each only saves pi some tokens or bytes, so a model that has one still works. */
const UNSUPPORTED_FLAGS = ["supportsToolSearch", "supportsMidConvoToolChanges", "supportsMessageThreads"];

/** A provider with a stream function of its own may never use the address. */
const OWN_STREAM_RULES: Record<string, Rule> = { ...RULES, baseUrl: text };

function checkFields(value: unknown, where: string, rules: Record<string, Rule>): void {
  if (!isRecord(value)) throw new Error(`${where} must be an object.`);
  for (const [field, content] of Object.entries(value)) {
    const rule = Object.hasOwn(rules, field) ? rules[field] : undefined;
    if (rule && content !== undefined && !rule[1](content)) throw new Error(`${where}.${field} must be ${rule[0]}.`);
  }
}

/** Throws at the first value of the wrong kind, and names its place. */
export function checkProvider(settings: ProviderSettings, where: string, hasOwnStream = false): void {
  const rules = hasOwnStream ? OWN_STREAM_RULES : RULES;
  checkFields(settings, where, rules);
  settings.models?.forEach((model, index) => {
    checkFields(model, `${where}.models[${index}]`, rules);
    if (!model.id) throw new Error(`${where}.models[${index}] needs an "id".`);
  });
  for (const [id, override] of Object.entries(settings.modelOverrides ?? {})) {
    checkFields(override, `${where}.modelOverrides.${id}`, rules);
  }
}

/** Fields that go unread because they are spelt as in another program, as `baseURL` and `api_key` are. */
function misspeltFields(holder: object): [typed: string, meant: string][] {
  return Object.keys(holder).flatMap((typed): [string, string][] => {
    if (Object.hasOwn(RULES, typed)) return [];
    const letters = typed.replace(/[-_\s]/g, "").toLowerCase();
    const meant = Object.keys(RULES).find((field) => field.toLowerCase() === letters);
    return meant && !(meant in holder) ? [[typed, meant]] : [];
  });
}

export function readModelsFile(path: string | undefined): ModelsFile {
  const file: ModelsFile = { providers: new Map(), broken: new Map(), notices: [] };
  let content: Record<string, any>;
  try {
    content = path ? readJsonObject(path) : {};
  } catch (error) {
    return { ...file, error: messageOf(error) };
  }
  const providers = content.providers ?? (Object.keys(content).every((key) => key === "$schema") && {});
  if (!isRecord(providers)) return { ...file, error: `${path}: providers belong in an object under "providers".` };

  for (const [id, settings] of Object.entries<ProviderSettings>(providers)) {
    const where = `${path}: providers.${id}`;
    try {
      checkProvider(settings, where);
    } catch (error) {
      file.broken.set(id, messageOf(error));
      continue;
    }
    const holders = [settings, ...(settings.models ?? []), ...Object.values(settings.modelOverrides ?? {})];
    for (const [typed, meant] of new Map(holders.flatMap(misspeltFields))) {
      const problem = `${where}: "${typed}" is not read. Write "${meant}".`;
      // Without its address, the key and the conversation would go to the provider's usual one.
      if (meant === "baseUrl") file.broken.set(id, problem);
      else file.notices.push(problem);
    }
    if (file.broken.has(id)) continue;
    file.providers.set(id, settings);
    for (const field of UNSUPPORTED) {
      if (field in settings) file.notices.push(`${where}.${field} is not supported by Rein.`);
    }
    for (const flag of UNSUPPORTED_FLAGS) {
      if (holders.some(({ compat }) => compat?.[flag])) file.notices.push(`${where}: ${flag} has no effect in Rein.`);
    }
    for (const { id: model, type = "chat" } of settings.models ?? []) {
      if (type !== "chat") file.notices.push(`${where}: "${model}" is left out; Rein runs no ${type} models.`);
    }
  }
  return file;
}
