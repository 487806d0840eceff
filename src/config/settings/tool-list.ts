export const DEFAULT_TOOL_NAMES: readonly string[] = ["read", "bash", "edit", "write"];

/** Other agents write `Bash`. Passing that over would leave on a tool that the user has ruled out. */
export function inBuiltInCase(entry: string): string {
  return /^[+-]?(read|bash|edit|write|grep|find|ls|powershell)$/i.test(entry) ? entry.toLowerCase() : entry;
}

export function isToolModifier(entry: string): boolean {
  return /^[+-]./.test(entry);
}

/** Plain names replace the inherited selection; then `+name` adds a tool and `-name` removes one, in order. */
export function applyToolList(inherited: readonly string[], entries: readonly string[]): string[] {
  const plain = entries.filter((entry) => !isToolModifier(entry));
  const selected = new Set(plain.length > 0 || entries.length === 0 ? plain : inherited);
  for (const entry of entries.filter(isToolModifier)) {
    if (entry.startsWith("+")) selected.add(entry.slice(1));
    else selected.delete(entry.slice(1));
  }
  return [...selected];
}
