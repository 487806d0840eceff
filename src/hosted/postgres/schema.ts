import type { Query } from "./database.ts";

// What users and models write is kept as JSON in `text`, because `jsonb` refuses NUL and lone surrogates.
const TABLES = `
  CREATE TABLE rein.sessions (
    id text PRIMARY KEY,
    owner text,
    length integer NOT NULL DEFAULT 0,
    last_event bigint NOT NULL DEFAULT 0,
    last_command integer NOT NULL DEFAULT 0,
    -- A lease, or "JOB:ATTEMPT", which is held until infinity. Every write names it.
    writer text,
    held_until timestamptz NOT NULL DEFAULT '-infinity'
  ) WITH (fillfactor = 70);
  CREATE INDEX ON rein.sessions (owner) WHERE owner IS NOT NULL;

  CREATE TABLE rein.entries (
    session_id text REFERENCES rein.sessions ON DELETE CASCADE,
    position integer,
    line text NOT NULL,
    PRIMARY KEY (session_id, position)
  );

  CREATE TABLE rein.events (
    session_id text REFERENCES rein.sessions ON DELETE CASCADE,
    last bigint,
    lines text NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (session_id, last)
  );
  CREATE INDEX ON rein.events (created_at);

  CREATE TABLE rein.commands (
    id uuid PRIMARY KEY,
    session_id text NOT NULL REFERENCES rein.sessions ON DELETE CASCADE,
    number integer NOT NULL,
    command text NOT NULL,
    response text,
    UNIQUE (session_id, number)
  );

  CREATE TABLE rein.jobs (
    id uuid PRIMARY KEY,
    key text UNIQUE,
    spec text NOT NULL,
    state text NOT NULL,
    session_id text REFERENCES rein.sessions ON DELETE CASCADE,
    -- The position of the job's first entry in its session.
    starts_at integer NOT NULL DEFAULT 1,
    attempt integer NOT NULL DEFAULT 0,
    cancel_requested boolean NOT NULL DEFAULT false,
    progress text,
    result text,
    base_commit text,
    patch bytea,
    created_at timestamptz NOT NULL DEFAULT now(),
    started_at timestamptz,
    finished_at timestamptz
  );
  CREATE INDEX ON rein.jobs (session_id);
  CREATE INDEX ON rein.jobs (created_at);

  CREATE TABLE rein.records (folder text, name text, value jsonb NOT NULL, PRIMARY KEY (folder, name));`;

/** Each runs once, in order. Add to the list, and never change a released step. */
const MIGRATIONS = [TABLES];

/** Runs in a transaction. Any number of processes may start at once. */
export async function migrate(query: Query): Promise<void> {
  await query("SELECT pg_advisory_xact_lock(hashtext('rein.migrations'))");
  const [{ found }] = await query("SELECT to_regclass('rein.migrations') AS found");
  if (!found)
    await query("CREATE SCHEMA IF NOT EXISTS rein; CREATE TABLE rein.migrations (version integer PRIMARY KEY)");
  const [{ version }] = await query("SELECT count(*)::integer AS version FROM rein.migrations");
  if (version > MIGRATIONS.length) throw new Error("its tables are those of a newer Rein. Update this one.");
  for (const [index, step] of MIGRATIONS.entries()) {
    if (index >= version) await query(`${step}; INSERT INTO rein.migrations VALUES (${index + 1})`);
  }
}
