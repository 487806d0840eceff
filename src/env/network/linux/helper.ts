// A process in the sandbox's network namespace, which commands cannot see. A socket stays in the namespace that it was
// made in, so this opens sockets and hands them to Rein. It ends when Rein lets go and none of its servers is left.
import { createSocket } from "node:dgram";
import { once } from "node:events";
import { connect, createServer, type Server, type Socket } from "node:net";
import { inTurn } from "../../../util/in-turn.ts";
import { messageOf } from "../../../util/text.ts";
import { formatRule, type Target } from "../hosts.ts";
import { splice } from "../splice.ts";
import { loopbackListeners } from "./listeners.ts";
import { addInterface, divertTcp, makeTransparent, raise, routeAllToLoopback, sendUnpaced } from "./routing.ts";

const published = new Map<string, { server: Server; target: Target }>();

const descriptorOf = (server: Server): number => (server as unknown as { _handle: { fd: number } })._handle.fd;

async function listen({ host, port }: Partial<Target>): Promise<Server> {
  const server = createServer((socket) => socket.destroy()).listen({ host, port, backlog: 4096 });
  await once(server, "listening");
  optional(() => sendUnpaced(descriptorOf(server)));
  return server;
}

function withdraw(target: Target): void {
  published.get(formatRule(target))?.server.close();
  published.delete(formatRule(target));
}

/** What Rein can ask for. A socket that one of these gives is handed over. */
const OPERATIONS = {
  raiseLoopback: (): void => raise(),
  routeAll(): void {
    routeAllToLoopback(4);
    optional(() => routeAllToLoopback(6));
    optional(addInterface);
  },
  async divert(port: number): Promise<Server> {
    divertTcp(4, port);
    optional(() => divertTcp(6, port));
    const server = await listen({ port });
    makeTransparent(descriptorOf(server));
    return server;
  },
  async bindUdp({ host, port }: Target) {
    const socket = createSocket("udp4").bind(port, host);
    await once(socket, "listening");
    return socket;
  },
  listen,
  listeners: loopbackListeners,
  /** Takes a server outside, and passes its connections to the same address in here. */
  publish(target: Target, server: Server): void {
    published.set(formatRule(target), { server, target });
    server.on("error", () => {}).on("connection", (client: Socket) => splice(client, connect(target)));
  },
  withdraw,
};

export type Operations = typeof OPERATIONS;

function optional(action: () => void): void {
  try {
    action();
  } catch {
    // A kernel may be without IPv6, veth or a choice of congestion control. The rest works all the same.
  }
}

type Call = { id: number; name: keyof Operations; argument: never };

async function answer({ id, name, argument }: Call, handle: any): Promise<void> {
  try {
    const value: any = await OPERATIONS[name](argument, handle);
    if (value?.close) process.send?.({ id }, value, {}, () => value.close());
    else process.send?.({ id, value }, undefined, {}, () => {});
  } catch (error) {
    process.send?.({ id, error: messageOf(error) }, undefined, {}, () => {});
  }
}

const queue = inTurn();
process.on("message", (call: Call, handle) => queue(() => answer(call, handle)));

// A dev server that outlives Rein stays reachable.
process.on("disconnect", () => {
  setInterval(() => {
    const listening = new Set(loopbackListeners().map(formatRule));
    for (const [key, { target }] of published) if (!listening.has(key)) withdraw(target);
  }, 1000).unref();
});
