// The only code that writes a checkpoint back. It runs outside the sandbox, so it goes through no link.
import {
  chmodSync,
  fchmodSync,
  lchownSync,
  mkdirSync,
  openSync,
  realpathSync,
  renameSync,
  rmdirSync,
  rmSync,
  symlinkSync,
  unlinkSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { infoOf } from "../../env/look.ts";
import { canPin, closing, inRealFolder, openReal } from "../../env/pinned.ts";
import { messageOf } from "../../protocol/text.ts";
import { randomHex } from "../../protocol/uuid.ts";
import type { Action } from "./plan.ts";
import type { Kept } from "./state.ts";
import type { LeftOut } from "./types.ts";

/** Does all that can be done, and gives what could not. A file is replaced in one step or stays as it is. */
export function applyActions(root: string, actions: Action[]): LeftOut[] {
  const failed = new Map<string, string>();
  function each(order: Action[], act: (place: string, action: Action) => void): void {
    for (const action of order) {
      try {
        if (!failed.has(action.path)) act(join(root, action.path), action);
      } catch (error) {
        failed.set(action.path, messageOf(error).replace(/^E[A-Z]+: ([^,]+),.*/s, "$1"));
      }
    }
  }
  const innermostFirst = actions.toReversed();

  // A folder is writable while its content is restored, and gets its own mode last.
  each(actions, (place, { current }) => {
    if (current?.kind === "folder" && (current.mode & 0o700) !== 0o700) setMode(place, current.mode | 0o700);
  });
  each(innermostFirst, (place, { current, target: { state } }) => {
    if (current?.kind === "folder") {
      if (state?.kind !== "folder") inFolder(place, (path) => removeFolder(path, !state));
    } else if (current && (!state || state.kind === "folder")) inFolder(place, unlinkSync);
  });
  each(actions, (place, { target: { state, store } }) => {
    if (!state || state.kind === "unkept") return;
    makeFolder(state.kind === "folder" ? place : dirname(place));
    inFolder(place, (path) =>
      state.kind === "folder" ? setOwner(path, state) : put(path, state, store.get(state.ref)),
    );
  });
  each(innermostFirst, (place, { target: { state } }) => {
    if (state?.kind === "folder") setMode(place, state.mode);
  });
  return [...failed].map(([path, reason]) => ({ path, reason }));
}

function inFolder(place: string, act: (path: string) => void): void {
  const folder = dirname(place);
  if (realpathSync.native(folder) !== folder) throw new Error("its folder is now a link");
  inRealFolder(place, act);
}

function makeFolder(place: string): void {
  if (infoOf(place)) return;
  makeFolder(dirname(place));
  inFolder(place, (path) => mkdirSync(path));
}

function setMode(place: string, mode: number): void {
  inFolder(place, (path) => {
    if (!infoOf(path)?.isDirectory()) throw new Error("it is no longer a folder");
    // Only a folder that cannot be opened is changed by its name.
    if (canPin && (infoOf(path)?.mode ?? 0) & 0o400) closing(openReal(place), (open) => fchmodSync(open, mode));
    else chmodSync(path, mode);
  });
}

/** A folder that also holds other people's files, or ignored ones, stays for them. */
function removeFolder(path: string, mayStay: boolean): void {
  try {
    rmdirSync(path);
  } catch (error) {
    if (!mayStay || (error as NodeJS.ErrnoException).code !== "ENOTEMPTY") throw error;
  }
}

function setOwner(path: string, { owner }: Kept): void {
  if (owner && process.geteuid?.() === 0) lchownSync(path, ...owner);
}

function put(path: string, state: Kept, bytes: Buffer): void {
  const temporary = join(dirname(path), `.rein-${randomHex(12)}.tmp`);
  try {
    if (state.kind === "link") {
      symlinkSync(bytes, temporary);
      setOwner(temporary, state);
    } else {
      closing(openSync(temporary, "wx", 0o600), (file) => {
        writeFileSync(file, bytes);
        setOwner(temporary, state);
        fchmodSync(file, state.mode);
      });
    }
    renameSync(temporary, path);
  } catch (error) {
    rmSync(temporary, { force: true });
    throw error;
  }
}
