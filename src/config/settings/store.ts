import { checkLayer, type Layer, mergeLayers, type SettingsScope, valueAt, withValue } from "./layer.ts";
import { accepted, mismatch, type Row } from "./row.ts";
import type { Backend } from "./storage.ts";
import { type Effective, SETTINGS, type SettingName, type Settings, type SettingValue } from "./table.ts";

export interface SettingsError {
  scope: SettingsScope;
  path?: string;
  error: Error;
}

type Loaded = ReturnType<typeof checkLayer>;
const NOTHING: Loaded = { layer: {}, warnings: [] };

/** The user's settings, under a trusted project's, under a program's overrides. Unreadable settings throw. */
export class SettingsStore {
  /** When a flag or a program gave its yes to the project as it then was. */
  approvedAt?: number;
  /** False while a change to the project's installed packages awaits the user's yes. */
  usesProjectPackages = true;
  #backend: Backend;
  #trust: boolean | undefined;
  #savedTrust: () => boolean | null;
  #global: Loaded;
  #project = NOTHING;
  #overrides: Layer = {};
  #merged: Layer | undefined;
  #writes: Promise<void> = Promise.resolve();
  #errors: SettingsError[] = [];

  constructor(backend: Backend, trusted: boolean | undefined, savedTrust: () => boolean | null = () => null) {
    this.#backend = backend;
    this.#trust = trusted;
    if (trusted) this.approvedAt = Date.now();
    this.#savedTrust = savedTrust;
    this.#global = this.#load("global");
    this.reloadProject();
  }

  /** The value in force, or the default. */
  get<N extends SettingName>(name: N): Effective<N> {
    const value = valueAt(this.#effective(), keysOf(name)) ?? (SETTINGS[name] as Row).default;
    return copy(value);
  }

  /** All that is set under one key, with no defaults. */
  protected section<Key extends keyof Settings>(key: Key): Settings[Key] {
    return copy(this.#effective()[key]);
  }

  /** What one file says, with no default. */
  getIn<N extends SettingName>(scope: SettingsScope, name: N): SettingValue<N> | undefined {
    const value = valueAt((scope === "global" ? this.#global : this.#project).layer, name.split("."));
    return copy(value);
  }

  /** Takes effect at once and is saved in the background; see `flush`. `undefined` removes the setting. */
  set<N extends SettingName>(name: N, value: SettingValue<N> | undefined, scope: SettingsScope = "global"): void {
    this.update(name, () => value, scope);
  }

  /** Like `set`, for a value that builds on the last. `change` runs again under the file's lock. */
  update<N extends SettingName>(
    name: N,
    change: (current: SettingValue<N> | undefined) => SettingValue<N> | undefined,
    scope: SettingsScope = "global",
  ): void {
    const row: Row = SETTINGS[name];
    const path = this.#backend.origin(scope);
    if (scope === "project" && row.project === false) throw new Error(`Only your own settings can set "${name}".`);
    if (scope === "project" && !this.isProjectTrusted()) {
      throw new Error(`${path} was not changed, because the project is not trusted. Pass --approve to trust it.`);
    }
    const checked = (current: unknown): unknown => {
      const given = change(accepted(row, current) as SettingValue<N> | undefined);
      const value = accepted(row, given);
      if (value === undefined && given !== undefined) throw new Error(mismatch(name, row, given));
      return copy(value);
    };
    const keys = name.split(".");
    const { layer, warnings } = scope === "global" ? this.#global : this.#project;
    const changed = { layer: withValue(layer, keys, checked(valueAt(layer, keys))), warnings };
    if (scope === "global") this.#global = changed;
    else this.#project = changed;
    this.#overrides = withValue(this.#overrides, keys, undefined);
    this.#merged = undefined;
    this.#writes = this.#writes
      .then(() => this.#backend.write(scope, keys, checked))
      .catch((error) => void this.#errors.push({ scope, path, error }));
  }

  getSettings(): Settings {
    return copy(this.#effective());
  }

  getGlobalSettings(): Settings {
    return copy(this.#global.layer);
  }

  getProjectSettings(): Settings {
    return copy(this.#project.layer);
  }

  /** One line, with its file, for each setting that is unsupported, misplaced or passed over. */
  getProblems(): string[] {
    return [...this.#global.warnings, ...this.#project.warnings];
  }

  /** Values for this manager alone. They are never saved, and outlast `reload`. */
  applyOverrides(overrides: Settings): void {
    this.#overrides = mergeLayers(this.#overrides, checkLayer(overrides, "global", "overrides").layer);
    this.#merged = undefined;
  }

  /** What this manager was told about a folder. Trust in one project says nothing about another that shares it. */
  getExplicitTrust(cwd: string): boolean | undefined {
    return (this.#backend.project ?? cwd) === cwd ? this.#trust : undefined;
  }

  /** Takes a decision about a folder, if these are that folder's settings. */
  takeDecision(cwd: string, trusted: boolean): void {
    if (this.#backend.project === cwd) this.setProjectTrusted(trusted);
  }

  isProjectTrusted(): boolean {
    return this.#trust ?? this.#savedTrust() ?? this.getIn("global", "defaultProjectTrust") === "always";
  }

  setProjectTrusted(trusted: boolean): void {
    if (trusted === this.#trust) return;
    this.#project = trusted ? this.#load("project") : NOTHING;
    this.#trust = trusted;
    this.#merged = undefined;
  }

  /** Reads the files again. One that cannot be read rejects, and what it said before stays in force. */
  async reload(): Promise<void> {
    await this.flush();
    this.#global = this.#load("global");
    this.reloadProject();
  }

  /** Waits until every change is saved. Those that failed are in `drainErrors`. */
  flush(): Promise<void> {
    return this.#writes;
  }

  /** Like `flush`, but rejects where a change could not be saved. */
  async save(): Promise<void> {
    await this.flush();
    const [failure] = this.drainErrors();
    if (failure) throw new Error(`${failure.path} could not be changed: ${failure.error.message}`);
  }

  drainErrors(): SettingsError[] {
    return this.#errors.splice(0);
  }

  #load(scope: SettingsScope): Loaded {
    return checkLayer(this.#backend.read(scope, this.approvedAt), scope, this.#backend.origin(scope));
  }

  reloadProject(): void {
    this.#merged = undefined;
    this.#project = this.#backend.has("project") && this.isProjectTrusted() ? this.#load("project") : NOTHING;
  }

  #effective(): Layer {
    this.#merged ??= mergeLayers(mergeLayers(this.#global.layer, this.#project.layer), this.#overrides);
    return this.#merged;
  }
}

const KEYS = new Map<string, string[]>();

/** Every turn asks for a dozen settings, and looking up a string that was just cut is slow. */
function keysOf(name: string): string[] {
  const keys = KEYS.get(name) ?? name.split(".");
  KEYS.set(name, keys);
  return keys;
}

// The first call of structuredClone loads a part of Node that start-up otherwise does without.
function copy<T>(value: T): T {
  return typeof value === "object" ? JSON.parse(JSON.stringify(value)) : value;
}
