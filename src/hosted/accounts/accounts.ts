import { hash, randomBytes } from "node:crypto";
import type { Records } from "./records.ts";
import { seal, unseal } from "./sealing.ts";

export interface Token {
  /** Names the token in lists. It cannot be used to sign in. */
  id: string;
  user: string;
  profile?: string;
  createdAt: string;
}

const digest = (token: string): string => hash("sha256", token, "hex");
const today = (): string => new Date().toISOString().slice(0, 10);

/** What a server knows of its users: tokens as hashes, provider keys encrypted, and each day's spend. */
export class Accounts {
  readonly #records: Records;
  readonly #secret: () => string | undefined;

  constructor(records: Records, secret: () => string | undefined) {
    this.#records = records;
    this.#secret = secret;
  }

  /** The only time that the token itself can be had. */
  async addToken(name: string, profile?: string): Promise<Token & { token: string }> {
    // The name becomes a folder's, and some file systems ignore case.
    const user = name.toLowerCase();
    if (!/^[a-z\d]([\w.@+-]{0,98}[a-z\d])?$/.test(user)) {
      throw new Error(
        `"${name}" cannot name a user. Use up to 100 letters and digits, with . _ - + or @ between them.`,
      );
    }
    const token = `rein_${randomBytes(32).toString("base64url")}`;
    const record = { id: digest(token).slice(0, 12), user, profile, createdAt: new Date().toISOString() };
    await this.#records.set("tokens", digest(token), record);
    return { ...record, token };
  }

  findToken(token: string): Promise<Token | undefined> {
    return this.#records.get("tokens", digest(token));
  }

  async listTokens(): Promise<Token[]> {
    const tokens = (await this.#records.all<Token>("tokens")).map(([, token]) => token);
    return tokens.sort((a, b) => a.createdAt.localeCompare(b.createdAt));
  }

  /** Takes a token, its id, or a user for all of theirs. Gives those that were revoked. */
  async revokeTokens(which: string): Promise<Token[]> {
    const matches = (await this.#records.all<Token>("tokens")).filter(
      ([hash, { id, user }]) => hash === digest(which) || [id, user].includes(which.toLowerCase()),
    );
    for (const [hash] of matches) await this.#records.set("tokens", hash, undefined);
    return matches.map(([, token]) => token);
  }

  async setKey(user: string, provider: string, key: string | undefined): Promise<void> {
    await this.#records.set(`keys/${user}`, provider, key && seal(key, this.#secret(), `${user}/${provider}`));
  }

  async keyedProviders(user: string): Promise<string[]> {
    return (await this.#records.all(`keys/${user}`)).map(([provider]) => provider);
  }

  async keys(user: string): Promise<[provider: string, key: string][]> {
    const sealed = await this.#records.all<string>(`keys/${user}`);
    return sealed.map(([provider, key]) => [provider, unseal(key, this.#secret(), `${user}/${provider}`)]);
  }

  /** US dollars on the operator's keys since midnight, UTC. */
  async spentToday(user: string): Promise<number> {
    return (await this.#records.get<number>(`spend/${user}`, today())) ?? 0;
  }

  async charge(user: string, dollars: number): Promise<void> {
    if (dollars > 0) await this.#records.add(`spend/${user}`, today(), dollars);
  }
}
