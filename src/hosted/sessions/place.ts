// Where a hosted session's tools act, and what they have there.
import { join } from "node:path";
import { readablePathOf } from "../../config/skill-folders.ts";
import { isWithin } from "../../disk/folders.ts";
import { getAgentDir, resolvePath } from "../../disk/paths.ts";
import type { IsolationOptions } from "../../env/sandbox/isolated.ts";
import type { AgentSessionServices } from "../../sdk/services.ts";
import { CHECKOUT_PATH } from "../checkouts/state.ts";
import type { Storage } from "../storage.ts";
import type { HostOptions, Profile } from "../types.ts";

/** A job's folder is the operator's too, and what stands in these would later run with the operator's rights. */
const RUN_FROM_OUTSIDE = [".git", ".pi", ".agents"];

export const protectedIn = (folder: string): string[] => RUN_FROM_OUTSIDE.map((name) => join(folder, name));

/** What every sandbox of a profile has. */
export function isolationOf(host: Storage & Pick<HostOptions, "agentDir">, profile: Profile): IsolationOptions {
  const { maxMemoryMb, maxProcesses } = profile;
  return { hidden: [host.dataDir, resolvePath(host.agentDir ?? getAgentDir())], maxMemoryMb, maxProcesses };
}

export function readablePaths({ resourceLoader }: AgentSessionServices, { readable = [] }: Profile): string[] {
  const skills = resourceLoader.getSkills().skills.map(readablePathOf);
  return [...skills, ...readable].map((path) => resolvePath(path));
}

/**
 * A user's folder stands where a checkout would, so that the conversation does not name the server's path. That path
 * still works, since a virtual environment may hold it. Nothing that the server itself has there may be covered.
 */
export function userFolderMount(folder: string, readable: string[]): Pick<IsolationOptions, "at" | "alsoAt"> {
  const isTaken = [folder, ...readable].some((path) => isWithin(path, CHECKOUT_PATH));
  return isTaken ? {} : { at: CHECKOUT_PATH, alsoAt: folder };
}
