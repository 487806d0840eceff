import { existsSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { readText, writeAtomically } from "../../disk/text-file.ts";
import type { Database } from "../postgres/database.ts";

/** Small JSON values by folder and name. */
export interface Records {
  get<Value>(folder: string, name: string): Promise<Value | undefined>;
  all<Value>(folder: string): Promise<[name: string, value: Value][]>;
  /** `undefined` removes the record. */
  set(folder: string, name: string, value: unknown): Promise<void>;
  add(folder: string, name: string, amount: number): Promise<void>;
}

/** A file for each record, so that `rein serve token` and a running server need no lock. */
export function fileRecords(dir: string): Records {
  const pathOf = (folder: string, name: string): string => join(dir, folder, `${encodeURIComponent(name)}.json`);
  const read = (folder: string, name: string): any => JSON.parse(readText(pathOf(folder, name)) ?? "{}").value;
  function write(folder: string, name: string, value: unknown): void {
    if (value === undefined) rmSync(pathOf(folder, name), { force: true });
    else writeAtomically(pathOf(folder, name), JSON.stringify({ version: 1, value }));
  }
  return {
    get: async (folder, name) => read(folder, name),
    async all(folder) {
      const files = existsSync(join(dir, folder)) ? readdirSync(join(dir, folder)) : [];
      const names = files.filter((file) => file.endsWith(".json")).map((file) => decodeURIComponent(file.slice(0, -5)));
      return names.map((name) => [name, read(folder, name)]);
    },
    set: async (folder, name, value) => write(folder, name, value),
    add: async (folder, name, amount) => write(folder, name, (read(folder, name) ?? 0) + amount),
  };
}

export function postgresRecords(db: Database): Records {
  const upsert = "INSERT INTO rein.records AS old VALUES ($1, $2, $3) ON CONFLICT (folder, name) DO UPDATE SET value =";
  return {
    get: async (folder, name) =>
      (await db.query("SELECT value FROM rein.records WHERE folder = $1 AND name = $2", [folder, name]))[0]?.value,
    async all(folder) {
      const rows = await db.query("SELECT name, value FROM rein.records WHERE folder = $1", [folder]);
      return rows.map(({ name, value }) => [name, value]);
    },
    async set(folder, name, value) {
      if (value !== undefined) await db.query(`${upsert} $3`, [folder, name, JSON.stringify(value)]);
      else await db.query("DELETE FROM rein.records WHERE folder = $1 AND name = $2", [folder, name]);
    },
    async add(folder, name, amount) {
      await db.query(`${upsert} to_jsonb(old.value::numeric + excluded.value::numeric)`, [folder, name, amount]);
    },
  };
}
