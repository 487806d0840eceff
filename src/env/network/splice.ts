import { connect, type Socket, type TcpNetConnectOpts } from "node:net";

const SMALL_BYTES = 32 * 1024;
/** A megabyte takes fewer reads, but the download is slower. */
const LARGE_BYTES = 256 * 1024;
/** A large buffer pays once a connection has carried this much. */
const BULK_BYTES = 2 * 1024 ** 2;
/** So many connections at a time read into a large buffer, which bounds the memory. */
let freeLargeBuffers = 16;
/** Those of connections that have closed. New ones for each would have V8 collect all of its garbage again and again. */
const spareBuffers: Buffer[] = [];
const MAX_SPARE_BUFFERS = 16;
/** For each socket from `connectToSplice`, what stands in for its `pipe`. */
const pipes = new WeakMap<Socket, (destination: Socket) => void>();

/**
 * Opens a connection that only `splice` can read. A stream takes new memory for each 64 KB. This reads into one buffer
 * again and again, and into a large one for a long download, for under half of the CPU.
 */
export function connectToSplice(options: TcpNetConnectOpts): Socket {
  let buffer = spareBuffers.pop() ?? Buffer.allocUnsafe(SMALL_BYTES);
  let destination: Socket;
  let carried = 0;
  function onWritten(): void {
    if (socket.isPaused() && !destination.writableLength) socket.resume();
  }
  function onClose(): void {
    if (buffer.length === LARGE_BYTES) freeLargeBuffers++;
    else if (!destination?.writableLength && spareBuffers.length < MAX_SPARE_BUFFERS) spareBuffers.push(buffer);
  }
  function callback(size: number, filled: Uint8Array): boolean {
    destination.write(filled.subarray(0, size), onWritten);
    // The next read would overwrite what is still to be sent.
    if (destination.writableLength) socket.pause();
    carried += size;
    if (carried > BULK_BYTES && size === buffer.length && size < LARGE_BYTES && freeLargeBuffers > 0) {
      buffer = Buffer.allocUnsafe(LARGE_BYTES);
      freeLargeBuffers--;
    }
    return true;
  }
  const socket = connect({ ...options, onread: { buffer: () => buffer, callback } }).pause();
  socket.on("close", onClose);
  pipes.set(socket, (other) => {
    destination = other;
    socket.on("end", () => other.end()).resume();
  });
  return socket;
}

/** A reset, so that the other side does not take a broken transfer for a whole one. */
export function abort(socket: Socket): void {
  try {
    // Node loses the descriptor if it resets a socket that is shutting down.
    if (socket.writableEnded) socket.destroy();
    else socket.resetAndDestroy();
  } catch {
    // A TLS connection to a proxy cannot be reset.
    socket.destroy();
  }
}

/** Copies both ways at the pace of the slower side. Nothing of the client's is sent before `checked` resolves. */
export function splice(client: Socket, server: Socket, checked?: Promise<void>): void {
  for (const [one, other] of [
    [client, server],
    [server, client],
  ] as const) {
    one.allowHalfOpen = true;
    one.setNoDelay(true).unref();
    one.on("error", () => abort(other));
    one.on("close", () => {
      if (!one.readableEnded || !one.writableFinished) abort(other);
      else if (!other.writableEnded) other.end();
    });
  }
  const pipe = pipes.get(server);
  if (pipe) pipe(client);
  else server.pipe(client);
  Promise.resolve(checked).then(
    () => client.pipe(server),
    () => abort(client),
  );
}
