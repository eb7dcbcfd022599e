import type { Socket } from "node:net";

export const IDLE_MS = 15_000;

/** The connections that wait for a request, by their endpoint's name. The one that was used last goes first. */
export class IdleSockets {
  readonly #byName = new Map<string, { socket: Socket; drop: () => void; timer: NodeJS.Timeout }[]>();

  add(name: string, socket: Socket, idleMs = IDLE_MS): void {
    const list = this.#byName.get(name) ?? [];
    // A server that closes, or speaks unasked, has ended the connection.
    const drop = (): void => {
      this.#remove(name, list.indexOf(entry));
      socket.destroy();
    };
    const entry = { socket, drop, timer: setTimeout(drop, idleMs).unref() };
    this.#byName.set(name, list);
    list.push(entry);
    socket.on("data", drop).on("end", drop).on("close", drop).resume().unref();
  }

  take(name: string): Socket | undefined {
    const socket = this.#remove(name, -1);
    return !socket || socket.writable ? socket?.ref() : this.take(name);
  }

  #remove(name: string, index: number): Socket | undefined {
    const list = this.#byName.get(name) ?? [];
    const [entry] = list.splice(index, 1);
    if (list.length === 0) this.#byName.delete(name);
    clearTimeout(entry?.timer);
    return entry?.socket.off("data", entry.drop).off("end", entry.drop).off("close", entry.drop);
  }
}
