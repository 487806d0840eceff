// Makes the sandbox's loopback and the machine's look like one. What listens on either side is mirrored on the other, so
// a closed port still refuses and a port in use is still taken.
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer, type Server } from "node:net";
import { inTurn } from "../../../util/in-turn.ts";
import { formatRule, type Target } from "../hosts.ts";
import type { Helper } from "./helper-client.ts";
import { loopbackListeners } from "./listeners.ts";

export interface LoopbackOptions {
  /** A process in the sandbox's network namespace. */
  pid: number;
  helper: Helper;
  /** Rein's own listening sockets in there. */
  own: number[];
  /** Whether a port of the machine is mirrored inside. Without it, nothing is mirrored on either side. */
  shows?(port: number): boolean;
  /** Whether the sandbox's servers are mirrored outside. */
  publishes: boolean;
  /** Takes the server that stands for a port of the machine. */
  serve(server: Server, mirrors: Target): void;
}

export type Side = "inside" | "outside";

export interface Loopback {
  /** Brings both sides up to date. `side` is where a change is expected, which spares a look at the other. */
  sync(side?: Side): Promise<void>;
  /** The helper has died, and its servers with it. */
  forgetPublished(): void;
  close(): void;
}

const HELPER_IDLE_MS = 10_000;

export function mirrorLoopback({ pid, helper, own, shows, publishes, serve }: LoopbackOptions): Loopback {
  const mirrored = new Map<string, Server>();
  const published = new Map<string, Target>();
  /** Ports that could not be mirrored are not tried again at every turn. */
  const failed = new Set<string>();
  let idle: NodeJS.Timeout | undefined;
  let isClosed = false;
  const queue = inTurn();

  const call: Helper["call"] = (...args) => {
    clearTimeout(idle);
    idle = setTimeout(() => published.size || helper.release(), HELPER_IDLE_MS).unref();
    return helper.call(...args);
  };

  function read(name: string): string {
    try {
      return readFileSync(`/proc/${pid}/net/${name}`, "utf8");
    } catch {
      // The system has no IPv6, or the sandbox has ended.
      return "";
    }
  }

  /** From the kernel's counters, so that no helper has to run while commands have no server. */
  function mayHaveServers(): boolean {
    const open = Array.from(`${read("sockstat")}${read("sockstat6")}`.matchAll(/^TCP6?: inuse (\d+)/gm));
    const sockets = open.reduce((sum, [, count]) => sum + Number(count), 0);
    const unknown = sockets - own.length - mirrored.size;
    if (unknown <= 0) return false;
    const [names = [], values = []] = Array.from(read("snmp").matchAll(/^Tcp: .*/gm), ([line]) => line.split(" "));
    return unknown > Number(values[names.indexOf("CurrEstab")]);
  }

  async function publish(target: Target): Promise<void> {
    const server = createServer((socket) => socket.destroy()).listen(target);
    try {
      await once(server, "listening");
      await call("publish", target, server);
      published.set(formatRule(target), target);
    } catch {
      // The port is taken outside, or needs root there. The server still works inside.
    } finally {
      server.close();
    }
  }

  async function update(side?: Side): Promise<void> {
    if (isClosed || !shows) return;
    const asks = publishes && (published.size > 0 || (side !== "outside" && mayHaveServers()));
    if (side === "inside" && !asks) return;
    const isCommands = (target: Target): boolean => !own.includes(target.port) && !mirrored.has(formatRule(target));
    const inside = byName((asks ? await call("listeners") : []).filter(isCommands));
    for (const [name, target] of published) {
      if (inside.has(name)) continue;
      await call("withdraw", target);
      published.delete(name);
    }

    const taken = new Set([...own, ...Array.from(inside.values(), ({ port }) => port)]);
    const outside = byName(loopbackListeners().filter(({ port }) => !taken.has(port) && shows(port)));
    for (const [name, server] of mirrored) {
      if (outside.has(name)) continue;
      server.close();
      mirrored.delete(name);
    }
    for (const name of failed) if (!outside.has(name)) failed.delete(name);
    for (const [name, target] of outside) {
      if (mirrored.has(name) || failed.has(name) || isClosed) continue;
      const server = await call("listen", target).catch(() => void failed.add(name));
      if (!server) continue;
      mirrored.set(name, server);
      serve(server, target);
    }
    for (const [name, target] of inside) if (!published.has(name) && !isClosed) await publish(target);
  }

  return {
    sync: (side) => queue(() => update(side)),
    forgetPublished: () => published.clear(),
    close() {
      isClosed = true;
      clearTimeout(idle);
    },
  };
}

const byName = (targets: Target[]): Map<string, Target> => new Map(targets.map((one) => [formatRule(one), one]));
