import type { Environment } from "../../env/environment.ts";
import { runToEnd } from "../../env/shell/child.ts";
import { getPowerShellConfig } from "../../env/shell/locate.ts";
import { bash } from "./bash.ts";

/** PowerShell otherwise writes in the console's code page. */
const USE_UTF8 = "[Console]::OutputEncoding = [Text.UTF8Encoding]::new($false)";

export function throughPowerShell(base: Environment): Environment {
  return {
    ...base,
    async exec(command, options) {
      const { shell, args } = getPowerShellConfig();
      return runToEnd(await base.spawn([shell, ...args, `${USE_UTF8}\n${command}`], options), options);
    },
  };
}

/** The settings for bash do not apply. */
export const powershell: typeof bash = (input, { host, ...call }) =>
  bash(input, { ...call, host: { ...host, settings: undefined, environment: throughPowerShell(host.environment) } });
