export const isOffline = (env: Record<string, string | undefined>): boolean =>
  /^(1|true|yes)$/i.test(env.PI_OFFLINE ?? "");
