import type { TerminalColorMode } from "../color/style.ts";

export type ImageProtocol = "kitty" | "iterm2" | null;

export interface TerminalCapabilities {
  images: ImageProtocol;
  trueColor: boolean;
  hyperlinks: boolean;
}

function guess(env: NodeJS.ProcessEnv): TerminalCapabilities {
  const name = `${env.TERM_PROGRAM} ${env.TERM}`.toLowerCase();
  const trueColor = /truecolor|24bit/i.test(env.COLORTERM ?? "");
  // A multiplexer inherits the variables of the terminal around it, without its abilities.
  if (env.TMUX || /tmux|screen/.test(name)) return { images: null, trueColor, hyperlinks: false };
  const kitty = env.KITTY_WINDOW_ID || /kitty|ghostty|wezterm|warp/.test(name);
  const images = kitty ? "kitty" : name.includes("iterm") ? "iterm2" : null;
  const modern = Boolean(images || env.WT_SESSION || /vscode|alacritty|foot|zed/.test(name));
  return { images, trueColor: trueColor || modern, hyperlinks: modern };
}

/** What the environment says of the terminal. `PI_IMAGE_PROTOCOL`, `PI_TRUE_COLOR` and `PI_HYPERLINKS` overrule it. */
export function detectCapabilities(): TerminalCapabilities {
  const { env } = process;
  const found = guess(env);
  const forced = (value: string | undefined): boolean | undefined =>
    value === "1" ? true : value === "0" ? false : undefined;
  const images = env.PI_IMAGE_PROTOCOL?.toLowerCase();
  return {
    images: images === "kitty" || images === "iterm2" ? images : images === "none" ? null : found.images,
    trueColor: forced(env.PI_TRUE_COLOR) ?? found.trueColor,
    hyperlinks: forced(env.PI_HYPERLINKS) ?? found.hyperlinks,
  };
}

// A process has one terminal, so what is known of it is kept here.
let known: TerminalCapabilities | undefined;
let overrides: Partial<TerminalCapabilities> = {};

export function getCapabilities(): TerminalCapabilities {
  known ??= { ...detectCapabilities(), ...overrides };
  return known;
}

export function setCapabilities(capabilities: TerminalCapabilities): void {
  known = capabilities;
}

export function resetCapabilitiesCache(): void {
  known = undefined;
}

export function setCapabilityOverrides(values: Partial<TerminalCapabilities>): void {
  overrides = Object.fromEntries(Object.entries(values).filter(([, value]) => value !== undefined));
  known = undefined;
}

export function getTerminalColorMode(capabilities: TerminalCapabilities = getCapabilities()): TerminalColorMode {
  return capabilities.trueColor ? "truecolor" : "256color";
}
