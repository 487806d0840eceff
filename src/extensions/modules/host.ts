/** For a module that Rein provides to extensions, the function that loads the running copy. */
export type HostModules = (specifier: string) => (() => Record<string, any>) | undefined;

let provided: HostModules = () => undefined;

/** The package's exports are assembled above this layer, so `entry` hands them down. It is one map for every session. */
export function provideHostModules(modules: HostModules): void {
  provided = modules;
}

export const hostModule: HostModules = (specifier) => provided(specifier);

/** The `rein` command may change its process's variables. A library in another program may not. */
export const host = { ownsProcess: false };
