// pi's names for parts of the settings.
import type { Settings } from "./table.ts";

export type CompactionSettings = NonNullable<Settings["compaction"]>;
export type RetrySettings = NonNullable<Settings["retry"]>;
export type ImageSettings = NonNullable<Settings["images"]>;
export type CacheWarmingMode = NonNullable<Settings["cacheWarming"]>;
export type DefaultProjectTrust = NonNullable<Settings["defaultProjectTrust"]>;
export type FullscreenExitOutput = NonNullable<Settings["fullscreenExitOutput"]>;
export type QuietStartup = NonNullable<Settings["quietStartup"]>;
export type TuiMode = NonNullable<Settings["tuiMode"]>;
