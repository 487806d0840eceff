import type { Socket } from "node:net";
import type { Session } from "../../session/session.ts";
export function serveChild(_session: Session, socket: Socket): void {
  socket.destroy();
}
