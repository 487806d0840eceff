// How `rein -p` in a command reaches the model: it sends its requests to this session, which holds the keys.
import type { Server } from "node:net";
import { join } from "node:path";
import type { Variables } from "../../env/environment.ts";
import { randomHex } from "../../protocol/uuid.ts";
import type { Session } from "../../session/session.ts";

export function createRelay(session: Session): { listen(folder: string): Variables; close(): void } {
  let server: Server | undefined;
  let path = "";
  return {
    listen(folder) {
      if (!server) {
        const name = `model-${randomHex(6)}`;
        path = process.platform === "win32" ? `\\\\.\\pipe\\rein-${name}` : join(folder, name);
        server = process.getBuiltinModule("node:net").createServer((socket) => {
          socket.on("error", () => {});
          import("./serve-child.ts")
            .then(({ serveChild }) => serveChild(session, socket))
            .catch(() => socket.destroy());
        });
        // Without the socket only a sub-agent fails, and it says why.
        server
          .on("error", () => {})
          .listen(path)
          .unref();
      }
      return { REIN_PARENT: path };
    },
    close() {
      server?.close();
      server = undefined;
    },
  };
}
