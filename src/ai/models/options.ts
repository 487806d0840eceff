import { nearestNames } from "./names.ts";

export const RUNTIME_OPTIONS: readonly string[] = [
  ...["credentials", "authPath", "modelsPath", "modelsStore", "modelsStorePath", "agentDir", "cwd", "env", "isolated"],
  ...["allowModelNetwork", "modelRefreshTimeoutMs", "refreshOnCreate", "catalogBaseUrl", "signal"],
];

/** `elsewhere` holds what people look for in the wrong place, and the right one. */
export function refuseUnknown(
  taker: string,
  options: object,
  known: readonly string[],
  elsewhere: [RegExp, string][] = [],
): void {
  for (const [name, value] of Object.entries(options)) {
    if (value === undefined || known.includes(name)) continue;
    const advice = elsewhere.find(([pattern]) => pattern.test(name))?.[1];
    throw new Error(`${taker} has no option "${name}". ${advice ?? `The nearest are ${nearestNames(name, known)}.`}`);
  }
}
