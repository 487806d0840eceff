import { join } from "node:path";
import { changesBetween } from "../../disk/json-edit.ts";
import { readJsonObject } from "../../disk/json-file.ts";
import { updateJsonFile } from "../../disk/json-update.ts";
import { getAgentDir, resolvePath } from "../../disk/paths.ts";
import { inTurn } from "../../util/in-turn.ts";
import { messageOf } from "../../util/text.ts";
import type { Credential, CredentialChange, CredentialInfo, CredentialStore } from "./types.ts";

/** Credentials in `auth.json`, or in memory. */
export class AuthStorage implements CredentialStore {
  /** Keys for this process only. They win over stored credentials and are never written. */
  readonly runtimeKeys: Map<string, string> = new Map();
  readonly path: string | undefined;
  /** Why the file could not be read, the last time that it was. */
  error: string | undefined;
  #entries: Record<string, unknown>;
  readonly #inTurn = inTurn();

  constructor(path?: string, entries: Record<string, Credential> = {}) {
    this.path = path;
    this.#entries = { ...entries };
    this.reload();
  }

  static create(path: string = join(getAgentDir(), "auth.json")): AuthStorage {
    return new AuthStorage(resolvePath(path));
  }

  static inMemory(entries?: Record<string, Credential>): AuthStorage {
    return new AuthStorage(undefined, entries);
  }

  reload(): void {
    if (!this.path) return;
    try {
      this.#entries = readJsonObject(this.path);
      this.error = undefined;
    } catch (error) {
      this.error = messageOf(error);
    }
  }

  /** The credential as it was last read. */
  get(provider: string): Credential | undefined {
    const entry = this.#entries[provider] as Credential | undefined;
    const isValid =
      entry?.type === "oauth"
        ? typeof entry.access === "string"
        : entry?.type === "api_key" && typeof (entry.key ?? "") === "string";
    return isValid ? entry : undefined;
  }

  providers(): string[] {
    return Object.keys(this.#entries).filter((provider) => this.get(provider));
  }

  /** What is wrong with the file or with its entries. */
  problems(): string[] {
    if (this.error) return [this.error];
    return Object.keys(this.#entries)
      .filter((provider) => !this.get(provider) && !provider.startsWith("$"))
      .map((provider) => `${this.path}: "${provider}" must look like {"type": "api_key", "key": "…"}.`);
  }

  async read(provider: string): Promise<Credential | undefined> {
    this.reload();
    return this.get(provider);
  }

  async list(): Promise<readonly CredentialInfo[]> {
    this.reload();
    return this.providers().map((providerId) => ({ providerId, type: (this.get(providerId) as Credential).type }));
  }

  async modify(provider: string, change: CredentialChange): Promise<Credential | undefined> {
    await this.#write(provider, change);
    return this.get(provider);
  }

  async set(provider: string, credential: Credential): Promise<void> {
    await this.#write(provider, async () => credential);
  }

  async delete(provider: string): Promise<void> {
    this.reload();
    if (provider in this.#entries || this.error) await this.#write(provider, async () => null);
  }

  setRuntimeApiKey(provider: string, apiKey: string): void {
    this.runtimeKeys.set(provider, apiKey);
  }

  removeRuntimeApiKey(provider: string): void {
    this.runtimeKeys.delete(provider);
  }

  /** `decide` returns the new credential, `undefined` to change nothing, or `null` to remove it. */
  #write(provider: string, decide: (current?: Credential) => Promise<Credential | undefined | null>): Promise<void> {
    return this.#inTurn(async () => {
      if (!this.path) {
        const next = await decide(this.get(provider));
        if (next) this.#entries[provider] = next;
        else if (next === null) delete this.#entries[provider];
        return;
      }
      await updateJsonFile(
        this.path,
        async (entries) => {
          this.#entries = entries;
          const next = await decide(this.get(provider));
          return next === undefined ? [] : changesBetween([provider], entries[provider], next ?? undefined);
        },
        0o600,
      );
      this.reload();
    });
  }
}

export function readStoredCredential(provider: string, path?: string): Credential | undefined {
  return AuthStorage.create(path).get(provider);
}
