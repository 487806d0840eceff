/** pi's packages, each with the entry of Rein's that takes its place. */
export const PI_PACKAGES: Record<string, string> = {
  "pi-coding-agent": "index",
  "pi-ai": "ai",
  "pi-agent-core": "agent",
  "pi-tui": "tui",
};

/** The name of one of pi's packages in `specifier`, under either of its scopes and with any subpath. */
export function piPackageOf(specifier: string): string | undefined {
  const name = /^@(?:earendil-works|mariozechner)\/(pi-[\w-]+)/.exec(specifier)?.[1];
  return name && PI_PACKAGES[name] ? name : undefined;
}

export function piEntryOf(specifier: string): string | undefined {
  return specifier.endsWith("/package.json") ? undefined : PI_PACKAGES[piPackageOf(specifier) ?? ""];
}
