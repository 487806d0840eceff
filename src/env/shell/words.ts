import type { Variables } from "../environment.ts";

/** One word for a POSIX shell. */
export function quote(word: string): string {
  if (word.includes("\0")) throw new Error("A command cannot hold a NUL character. Write it as printf '\\0'.");
  return `'${word.replaceAll("'", "'\\''")}'`;
}

/** Quoted only where it has to be, for a command that people and permission rules read. */
export const asWord = (word: string): string => (/^[\w./=:,+@%-]+$/.test(word) ? word : quote(word));

/** What has to be set or removed to get from one set of variables to another. */
export function changedVariables(from: Variables, to: Variables): Variables {
  const changes: Variables = {};
  for (const name in from) if (from[name] !== undefined && !(name in to)) changes[name] = undefined;
  for (const name in to) if (from[name] !== to[name]) changes[name] = to[name];
  return changes;
}

/** Shell statements that enter a folder and change variables. */
export function enter(cwd: string, changes: Variables = {}): string {
  let script = `cd -- ${quote(cwd)} || { echo Nothing ran: the working folder cannot be entered. >&2; exit 1; }; `;
  for (const [name, value] of Object.entries(changes)) {
    if (/^[A-Za-z_]\w*$/.test(name))
      script += value === undefined ? `unset ${name}; ` : `export ${name}=${quote(value)}; `;
  }
  return script;
}
