import type { Store } from "../../log/store.ts";
import { storeOn } from "./sessions.ts";

export interface PostgresStore extends Store, AsyncDisposable {
  /** Close the sessions first. */
  close(): Promise<void>;
}

/** Sessions in the schema `rein` of a Postgres database. The tables are made on first use. */
export async function postgresStore(databaseUrl: string): Promise<PostgresStore> {
  const db = await (await import("./database.ts")).openDatabase(databaseUrl);
  return { ...storeOn(db), close: db.close, [Symbol.asyncDispose]: db.close };
}
