// The check after a command, for what no mount can protect: the keys of git's config that run code, and protected
// paths that did not exist when the command began, such as the hooks of a repository that it made.
import { writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { nearest } from "../../disk/folders.ts";
import { findProgram } from "../../disk/programs.ts";
import { STARTED_AT, toolWritesAt } from "../../disk/tool-writes.ts";
import { linkedText, realOf } from "../links.ts";
import { fileText, infoOf } from "../look.ts";
import { replaceReal } from "../pinned.ts";
import { plantedKeys, resetKeys } from "./git-config.ts";
import type { NestedRepositories } from "./nested-repositories.ts";
import type { Policy } from "./policy/policy.ts";
import { gitFilesOf, gitFolderOf, trackedIn } from "./policy/repository.ts";
import type { HeldChange, Outcome } from "./system/boundary.ts";
import { type Item, type Items, isSame, placeAside, readItems, setAside, textOf, writeItem } from "./system/files.ts";

export interface Snapshot {
  /** The text of each config that git reads, by the name under which it does. */
  configs: Map<string, string>;
  exposed: Items;
}

/** A policy, and whether commands were kept from a protected path all the time. */
export interface Watch {
  policy: Policy;
  nested: Pick<NestedRepositories, "roots">;
  covers(path: string): boolean;
}

const isOpen = (policy: Policy, path: string): boolean =>
  !policy.granted.has(path) && policy.judge(dirname(path), true).access === "write";

const needsGuard = (policy: Policy, path: string): boolean =>
  !policy.machine.own.includes(path) && isOpen(policy, path);

/** For each policy, the protected paths that lie in a writable folder. */
const guarded = new WeakMap<Policy, string[]>();

function guardedBy(policy: Policy): string[] {
  let paths = guarded.get(policy);
  if (!paths) {
    const { readOnly, hookFolders } = policy.protection();
    const all = [...hookFolders, ...readOnly, ...policy.machine.protected, ...policy.machine.sealed];
    paths = all.filter((path) => needsGuard(policy, path));
    guarded.set(policy, paths);
  }
  return paths;
}

export function snapshot({ policy, nested, covers }: Watch, known?: Snapshot): Snapshot {
  const git = policy.protection().repositories.map(gitFilesOf);
  if (nested.roots.length) {
    // Most are submodules, whose files the repository around them has.
    const listed = new Set(git.flatMap((files) => files.configs));
    git.push(...nested.roots.filter((root) => !listed.has(join(gitFolderOf(root), "config"))).map(gitFilesOf));
  }
  const configs = new Map<string, string>();
  for (const { texts } of git) for (const [path, text] of texts) if (isOpen(policy, path)) configs.set(path, text);

  const hooks = git.flatMap((files) => files.hooks).map(realOf);
  const exposed: Items = new Map();
  for (const path of new Set([...hooks.filter((path) => needsGuard(policy, path)), ...guardedBy(policy)]))
    if (!covers(path)) readItems(path, known?.exposed ?? exposed, exposed);
  return { configs, exposed };
}

/**
 * Takes repositories that have just been found into `seen`. There is nothing to compare their files with, so those that
 * changed while tools could write count as new, and the others as the user's.
 */
export function admit(watch: Watch, seen: Snapshot, roots: string[], outcome: Outcome): void {
  const { policy } = watch;
  const own = snapshot({ ...watch, nested: { roots: [] } }, seen);
  const found = snapshot({ ...watch, nested: { roots } }, seen);
  const periods = toolWritesAt(policy.workspace).periods.filter(([, to]) => to > STARTED_AT);
  function isByTools(path: string): boolean {
    const times = [path, realOf(path)].map((one) => infoOf(one)?.ctimeMs ?? 0);
    return times.some((time) => periods.some(([from, to]) => time >= from && time <= to));
  }
  function take<Value>(from: Map<string, Value>, others: Map<string, Value>, into: Map<string, Value>): typeof from {
    const added = [...from].filter(([path]) => !others.has(path) && !into.has(path));
    for (const [path, value] of added) into.set(path, value);
    return new Map(added.filter(([path]) => isByTools(path)));
  }
  const configs = take(found.configs, own.configs, seen.configs);
  const exposed = take(found.exposed, own.exposed, seen.exposed);
  compare(policy, { configs: new Map(), exposed: new Map() }, { configs, exposed }, outcome);
}

/** Adds what has been planted since `before` to the outcome. */
export function compare(policy: Policy, before: Snapshot, after: Snapshot, outcome: Outcome): void {
  for (const [path, text] of after.configs) {
    const old = before.configs.get(path) ?? "";
    const keys = text === old ? [] : plantedIn(policy, old, text);
    if (keys?.length !== 0) outcome.held.push(heldConfig(policy, path, old, text, keys));
  }
  for (const [path, item] of after.exposed) {
    const old = before.exposed.get(path);
    if (isSame(old, item) || (nearest(policy.granted, path) && policy.judge(path).access === "write")) continue;
    const folder = nearest(policy.protection().hookFolders, path);
    if (folder && trackedIn(folder, policy.workspace).has(path)) outcome.hooks.push(path);
    else outcome.held.push(heldFile(path, old, item));
  }
}

/** `undefined` where git cannot parse the text, so that nothing is known of it. */
export function plantedIn({ workspace }: Policy, before: string, after: string): string[] | undefined {
  const git = findProgram("git", workspace);
  try {
    return git ? plantedKeys(git, before, after) : [];
  } catch {
    return undefined;
  }
}

function heldConfig(policy: Policy, path: string, before: string, after: string, keys?: string[]): HeldChange {
  const what = keys ? `set ${keys.join(", ")} in ${path}` : `left ${path} so that git cannot parse it`;
  return {
    reason: `A command ${what}. Git would run what it names outside the sandbox.`,
    change: { path, before, after },
    keep() {},
    refuse() {
      const text = linkedText(path);
      const [copy, git] = [placeAside(path), findProgram("git", policy.workspace)];
      const planted = plantedIn(policy, before, text);
      // Git works on a copy, since a command may hold the lock of the real file.
      writeFileSync(copy, text);
      if (git && planted) resetKeys(git, copy, planted, before);
      const bytes = Buffer.from(planted ? fileText(copy) : before);
      writeFileSync(copy, text);
      if (infoOf(path)?.isFile() && realOf(path) === path) replaceReal(path, bytes);
      else writeItem(path, { stamp: "", mode: 0o100644, isLink: false, bytes });
      return `${planted ? "Those keys are as they were" : "It is as it was"}, and a copy with the change is in ${copy}.`;
    },
  };
}

function heldFile(path: string, before: Item | undefined, after: Item): HeldChange {
  return {
    reason: `A command wrote ${path}, which is protected because it would run outside the sandbox.`,
    change: { path, before: textOf(before), after: textOf(after) },
    keep() {},
    refuse() {
      const aside = setAside(path);
      if (before?.bytes) writeItem(path, before);
      return `It was moved to ${aside}.`;
    },
  };
}
