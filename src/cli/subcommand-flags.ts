import { FLAG_GROUPS, type Flag, readFlag } from "./flags.ts";

export const TEXT = { type: "string" } as const;
export const SWITCH = { type: "boolean" } as const;
export const HELP_FLAG = { help: { ...SWITCH, short: "h" } } as const;

function reader<Value>(flag: Flag<Value>): (name: string, typed?: string) => Value | undefined {
  return (name, typed) => (typed === undefined ? undefined : readFlag(`--${name}`, flag, typed));
}

/** Values are typed as they are for the main command's flags. */
export const readCount = reader(FLAG_GROUPS.Budgets.maxTurns);
export const readDollars = reader(FLAG_GROUPS.Budgets.maxCost);
export const readTime = reader(FLAG_GROUPS.Budgets.maxTime);
export const readNames = reader(FLAG_GROUPS.Tools.tools);
