// Connects a network namespace, which has no route out, to the gateway.
import type { Socket as UdpSocket } from "node:dgram";
import type { Server, Socket } from "node:net";
import { messageOf } from "../../../util/text.ts";
import { isLoopback } from "../addresses.ts";
import type { NameServer } from "../dns.ts";
import type { Gateway } from "../gateway.ts";
import { normalHost, type Target } from "../hosts.ts";
import { PROXY_NAME } from "../variables.ts";
import { createHelper } from "./helper-client.ts";
import { loopbackListeners } from "./listeners.ts";
import { type LoopbackOptions, mirrorLoopback, type Side } from "./loopback.ts";

export interface NetworkNamespace {
  /** A process in it. */
  pid: number;
  /** The command that runs another in it, with the right to configure it. */
  enter: string[];
}

export interface Attachment {
  /** What does not work on this system, for the user. */
  limit?: string;
  /** Brings the loopback ports up to date now. They are also polled. */
  sync(side: Side): Promise<void>;
  close(): void;
}

interface Options extends Pick<LoopbackOptions, "shows" | "publishes"> {
  /** These are loaded at the first query or connection. */
  gateway(): Promise<Gateway>;
  names(): Promise<NameServer>;
  isBusy(): boolean;
}

/** For TCP it only has to be a port that no command wants. */
const DNS_PORT = 53;
const USUAL_PORTS = [443, 80, 22];
const POLL_MS = { busy: 200, idle: 1000 };
/** For each port. It keeps a command from using up Rein's file descriptors. */
const MAX_CONNECTIONS = 2048;

/** For a sandbox that has no network at all. Its commands can still reach each other. */
export async function raiseLoopback({ enter }: NetworkNamespace): Promise<void> {
  const helper = createHelper(enter, () => {});
  await helper.call("raiseLoopback").finally(helper.release);
}

export async function attach({ pid, enter }: NetworkNamespace, options: Options): Promise<Attachment> {
  const helper = createHelper(enter, () => loopback.forgetPublished());
  const sockets = new Set<Server | UdpSocket>();
  const own: number[] = [];
  const loopback = mirrorLoopback({ ...options, pid, helper, own, serve });
  let timer: NodeJS.Timeout | undefined;
  let syncedAt = Date.now();
  let isClosed = false;
  let limit: string | undefined;

  function keep(socket: Server | UdpSocket): void {
    sockets.add(socket);
    socket.unref();
    socket.on("error", () => {}).on("close", () => sockets.delete(socket));
    if (isClosed) socket.close();
  }

  /** `mirrors` spares finding out, for each connection, where it was meant to go. */
  function serve(server: Server, mirrors?: Target): void {
    keep(server);
    server.maxConnections = MAX_CONNECTIONS;
    server.on("connection", async (client: Socket) => {
      client.allowHalfOpen = true;
      client.on("error", () => {});
      const address = mirrors?.host ?? normalHost(client.localAddress ?? "");
      const port = mirrors?.port ?? client.localPort;
      if (!address || !port || (port === DNS_PORT && isLoopback(address))) return void client.destroy();
      const name = isLoopback(address) ? undefined : (await options.names()).nameAt(address);
      const gateway = await options.gateway();
      await (name === PROXY_NAME ? gateway.serveProxy(client) : gateway.carry(client, { host: name ?? address, port }));
    });
  }

  function serveNames(socket: UdpSocket): void {
    keep(socket);
    socket.on("message", async (query, { port, address }) => {
      try {
        socket.send(await (await options.names()).answer(query), port, address);
      } catch {
        // It was no query, or the sandbox has closed.
      }
    });
  }

  async function poll(): Promise<void> {
    if (options.isBusy() || Date.now() - syncedAt >= POLL_MS.idle) {
      syncedAt = Date.now();
      await loopback.sync().catch(() => {});
    }
    if (!isClosed) timer = setTimeout(poll, POLL_MS.busy).unref();
  }

  function close(): void {
    isClosed = true;
    clearTimeout(timer);
    loopback.close();
    helper.release();
    for (const socket of sockets) socket.close();
    sockets.clear();
  }

  try {
    // Asked together, so that the helper goes on while Rein is busy.
    const [, , , error] = await Promise.all([
      helper.call("raiseLoopback"),
      helper.call("routeAll"),
      helper.call("bindUdp", { host: "127.0.0.1", port: DNS_PORT }).then(serveNames),
      helper.call("divert", DNS_PORT).then(serve, (cause: unknown) => cause),
      // What mirroring needs is loaded during the wait.
      options.shows && new Promise(setImmediate).then(loopbackListeners).catch(() => {}),
    ]);
    if (!error) own.push(DNS_PORT);
    else {
      for (const port of USUAL_PORTS) serve(await helper.call("listen", { port }));
      own.push(...USUAL_PORTS);
      limit = `This kernel has no transparent proxying in nftables (${messageOf(error)}), so commands reach other hosts only on ports ${USUAL_PORTS.join(", ")}.`;
    }
    await loopback.sync().catch((error) => {
      limit = `Commands and this machine cannot reach each other's ports (${messageOf(error)}). --allow network lets them.`;
    });
    helper.release();
    if (options.shows) timer = setTimeout(poll, POLL_MS.busy).unref();
    return { limit, sync: loopback.sync, close };
  } catch (error) {
    close();
    throw error;
  }
}
