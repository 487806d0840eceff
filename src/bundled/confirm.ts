// Patterns catch accidents. Holding back a model that means to get round them is the sandbox's job.
import type { ExtensionAPI } from "rein-agent";

/** A program, the words that make it risky (all must be among its arguments), and what it then does. */
const RISKS: [program: RegExp, words: RegExp[], effect: string][] = [
  [/^rm$/, [/^-[a-z]*r|^--recursive$|\*/i], "deletes files"],
  [/^find$/, [/^-delete$/], "deletes files"],
  [/^(sudo|doas|su)$/, [], "runs as another user"],
  [/^git$/, [/^push$/, /^(-[a-z]*[fd]|--force|--delete|--mirror|[+:].)/], "rewrites a remote branch"],
  [/^git$/, [/^reset$/, /^--hard$/], "discards uncommitted work"],
  [/^git$/, [/^checkout$/, /^(--|\.|-f|--force)$/], "discards uncommitted work"],
  [/^git$/, [/^(clean|restore)$/], "discards uncommitted work"],
  [/^git$/, [/^stash$/, /^(drop|clear)$/], "discards stashed work"],
  [/^git$/, [/^branch$/, /^-D$/], "deletes a branch"],
  [/^ch(mod|own)$/, [/^(-[a-z]*R|--recursive)/], "changes the rights of a whole folder"],
  [/^(mkfs(\.\w+)?|shred)$/, [], "destroys data"],
  [/^dd$/, [/^of=/], "overwrites a file or a disk"],
  [/^(pkill|killall|shutdown|reboot)$/, [], "ends other programs"],
  [/^(npm|pnpm|yarn|cargo|twine)$/, [/^(publish|unpublish|upload)$/], "publishes a package"],
  [/^(terraform|tofu|pulumi|kubectl|helm)$/, [/^(apply|up|destroy|delete|uninstall)$/], "changes a deployment"],
  [/^docker$/, [/^(prune|rm|rmi)$/], "deletes containers or their data"],
  [/^(drop|truncate)$/i, [/^(table|database|schema)$/i], "deletes data from a database"],
];

export default function confirm(rein: ExtensionAPI): void {
  rein.on("tool_call", async ({ input }, ctx) => {
    // Whichever tool runs it: bash, job, or one that a subagent or a script calls.
    const command = "command" in input && typeof input.command === "string" ? input.command : "";
    const risk = riskOf(command);
    if (!risk) return;
    const dialog = { signal: ctx.signal, blockedKind: "permission" } as const;
    if (await ctx.ui.confirm(`This command ${risk}. Run it?`, command, dialog)) return;
    const refusal = ctx.hasUI ? "the user said no" : "nobody is there to approve it";
    return {
      block: true,
      reason: `Not run: the command ${risk}, and ${refusal}. Do not try another way to the same end.`,
    };
  });
}

/** A program counts wherever it stands, so that `xargs rm -r` and `sh -c "rm -r x"` are seen too. */
export function riskOf(script: string): string | undefined {
  const joined = script.replaceAll("\\\n", " ");
  if (/\b(curl|wget)\b/.test(joined) && /\|\s*(ba|z)?sh\b|sh\s+(<\(|-c\s+"\$\()/.test(joined)) {
    return "runs a downloaded script";
  }
  for (const command of joined.split(/[;&|\n()`]/)) {
    // A commit's message is prose.
    if (/^\s*git\s+commit\b/.test(command)) continue;
    const words = command.split(/[\s"'\\]+/);
    const names = words.map((word) => word.slice(word.lastIndexOf("/") + 1));
    for (const [program, needed, effect] of RISKS) {
      const at = names.findIndex((name) => program.test(name));
      if (at >= 0 && needed.every((pattern) => words.slice(at + 1).some((word) => pattern.test(word)))) return effect;
    }
  }
  return undefined;
}
