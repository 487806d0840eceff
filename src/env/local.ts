import type { Environment, Launcher, PathPolicy } from "./environment.ts";

export interface LocalEnvironmentOptions extends Launcher {
  /** Binds the file operations. Commands are bound by `wrap`. */
  policy?: PathPolicy;
}

/** This machine. Nothing is loaded or started until a tool needs it. */
export function createLocalEnvironment(options: LocalEnvironmentOptions = {}): Environment {
  return lazyEnvironment(async () => (await import("./local-machine.ts")).localMachine(options));
}

/** An environment that is made on first use. */
export function lazyEnvironment(create: () => Promise<Environment>): Environment {
  let loading: Promise<Environment> | undefined;
  let loaded: Environment | undefined;
  const load = async (): Promise<Environment> => {
    loading ??= create();
    loaded = await loading;
    return loaded;
  };
  return {
    home: async () => (await load()).home?.(),
    stat: async (path) => (loaded ?? (await load())).stat(path),
    readFile: async (path) => (loaded ?? (await load())).readFile(path),
    async *readChunks(path) {
      yield* (await load()).readChunks(path);
    },
    writeFile: async (path, content) => (await load()).writeFile(path, content),
    writeTemporary: async (name, content) => (await load()).writeTemporary(name, content),
    list: async (path) => (await load()).list(path),
    exec: async (command, options) => (await load()).exec(command, options),
    spawn: async (argv, options) => (await load()).spawn(argv, options),
    ripgrep: async () => (await load()).ripgrep(),
    hides: (path) => loaded?.hides?.(path) ?? false,
    dispose() {
      if (loaded) loaded.dispose();
      else loading?.then((environment) => environment.dispose()).catch(() => {});
    },
  };
}
