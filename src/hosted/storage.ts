import { join } from "node:path";
import { dataDir, resolvePath } from "../disk/paths.ts";
import { Accounts } from "./accounts/accounts.ts";
import { fileRecords, postgresRecords } from "./accounts/records.ts";
import { secretIn } from "./accounts/sealing.ts";
import type { Database } from "./postgres/database.ts";
import type { StorageOptions } from "./types.ts";

export interface Storage {
  dataDir: string;
  accounts: Accounts;
  db?: Database;
}

export async function openStorage({ databaseUrl, secret, ...options }: StorageOptions): Promise<Storage> {
  const dir = resolvePath(options.dataDir ?? join(dataDir(), "hosted"));
  if (!databaseUrl) return { dataDir: dir, accounts: new Accounts(fileRecords(dir), () => secret ?? secretIn(dir)) };
  const db = await (await import("./postgres/database.ts")).openDatabase(databaseUrl);
  return { dataDir: dir, db, accounts: new Accounts(postgresRecords(db), () => secret) };
}

export const workspaceOf = ({ dataDir }: Storage, user: string): string => join(dataDir, "workspaces", user);

export type Tokens = Pick<Accounts, "addToken" | "listTokens" | "revokeTokens"> & { close(): Promise<void> };

/** The tokens of a server, which need not be running. */
export async function openTokens(options: StorageOptions = {}): Promise<Tokens> {
  const { accounts, db } = await openStorage(options);
  return Object.assign(accounts, { close: async () => db?.close() });
}
