import { hostname } from "node:os";

export function splitAddress(address: string): { host: string; port: number } {
  const colon = address.lastIndexOf(":");
  return { host: address.slice(0, colon).replace(/^\[|\]$/g, ""), port: Number(address.slice(colon + 1)) };
}

/** How others reach a listener: a wildcard stands for the machine's name, and port 0 for the port that it was given. */
export function reachableAddress(listen: string, port: number): string {
  const host = listen.slice(0, listen.lastIndexOf(":"));
  return `${["0.0.0.0", "[::]"].includes(host) ? hostname().toLowerCase() : host}:${port}`;
}

/** A node that does not listen goes by a name, which has no port. */
export function isAddress(id: string): boolean {
  return /:\d+$/.test(id);
}
