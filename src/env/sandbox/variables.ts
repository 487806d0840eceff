import { join } from "node:path";
import { packageDir } from "../../disk/paths.ts";
import type { Variables } from "../environment.ts";
import { forAgent } from "../shell/unattended.ts";
import type { Denial } from "./denials.ts";
import { TOOL_GRANTS } from "./policy/places.ts";

/** Whether a variable is taken away from commands. */
export type Withheld = (name: string) => boolean;

export const unlessGranted =
  (isWithheld: Withheld, grants: () => readonly string[]): Withheld =>
  (name) =>
    isWithheld(name) && !grants().some((grant) => grant === name || TOOL_GRANTS[grant]?.variables?.test(name));

/** This process's variables, with `rein` and `pi` on PATH. Without `isWithheld` there is no sandbox. */
export function commandVariables(isWithheld?: Withheld): Variables {
  // An installed pi would find no key in the sandbox, so there Rein answers for it.
  const folders = [join(packageDir(), "assets/bin"), process.env.PATH];
  const variables = forAgent(isWithheld ? folders : folders.reverse());
  variables.REIN_RUNTIME = process.execPath;
  if (isWithheld) for (const name of Object.keys(variables).filter(isWithheld)) delete variables[name];
  return variables;
}

export function missingVariable(command: string, isWithheld: Withheld): Denial | undefined {
  const names = command.match(/\b[A-Z][A-Z\d]*_[A-Z\d_]+\b/g) ?? [];
  const grant = names.find((name) => process.env[name] && isWithheld(name));
  return grant
    ? { kind: "variable", grant, reason: `The sandbox keeps the key in ${grant} from commands.` }
    : undefined;
}
