import { join } from "node:path";
import { saveKeyVariable } from "../../ai/auth/save-key.ts";
import { scopeFolder } from "../../config/resources/discover.ts";
import { isUnsupported, withValue } from "../../config/settings/layer.ts";
import { accepted, type Row } from "../../config/settings/row.ts";
import { rowOf, SETTINGS, type SettingName } from "../../config/settings/table.ts";
import { parseJson } from "../../disk/json-file.ts";
import { say } from "../stdout.ts";
import { type Invocation, openPackages } from "./command.ts";

const OAUTH_FIELD = /^rein\.oauth\.([a-z][a-z-]*)\.(clientId|authorizeUrl|deviceUrl|tokenUrl|redirectUri|scope)$/;

/** A value as it is typed in a shell: a list may have commas alone, and lists and objects may be JSON. */
function typedValue(name: string, row: Row, text: string): unknown {
  if (text === "") return undefined;
  if (row.type !== "string" && /^[[{]/.test(text)) return parseJson(text, name);
  return row.type === "strings" ? text.split(",").map((item) => item.trim()) : text;
}

/** Saves one `NAME=value`. The value may be a secret, so no message repeats that of an unknown name. */
export async function assign(invocation: Invocation, name: string, text: string): Promise<void> {
  const { local } = invocation.flags;
  const savedKey = await saveKeyVariable(name, text, { project: local ? process.cwd() : undefined });
  if (savedKey) return say(savedKey);
  const [, provider, field] = OAUTH_FIELD.exec(name) ?? [];
  const row: Row | undefined = field ? { type: "string" } : rowOf(name);
  if (!row) {
    const meant = Object.keys(SETTINGS).find((known) => `.${known}`.toLowerCase().endsWith(`.${name.toLowerCase()}`));
    const hint = meant
      ? `Did you mean ${meant}?`
      : "Keys have names like ANTHROPIC_API_KEY, settings like retry.maxRetries.";
    throw new Error(`${name} is neither a provider's key nor a setting, so nothing was saved. ${hint}`);
  }
  const value = typedValue(name, row, text);
  const checked = accepted(row, value);
  if (checked !== undefined && isUnsupported(row, checked))
    throw new Error(`${name}=${text} is not supported by Rein.`);
  // Whether the project is trusted has no bearing on a setting of your own.
  const { place } = await openPackages(invocation, { quiet: true });
  const scope = local ? "project" : "global";
  if (provider && field)
    place.settings.update("rein.oauth", (all) => withValue(all ?? {}, [provider, field], value), scope);
  else place.settings.set(name as SettingName, value as never, scope);
  await place.settings.save();
  const file = join(scopeFolder(place, local ? "project" : "user"), "settings.json");
  say(value === undefined ? `Removed ${name} from ${file}` : `Saved ${name} in ${file}`);
}
