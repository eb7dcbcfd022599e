import { readFile } from "node:fs/promises";
import { createSecureContext } from "node:tls";
import { diskError, messageOf, UsageError } from "../../engine/errors.ts";
import type { Security } from "../sockets/security.ts";
import type { NodeOptions } from "./node.ts";

export interface ClusterOptions {
  listen?: string;
  advertise?: string;
  join?: string[];
  priority?: number;
  clusterCert?: string;
  clusterKey?: string;
  clusterCa?: string;
}

const NEED_LISTEN = ["advertise", "join", "priority", "clusterCert", "clusterKey", "clusterCa"] as const;

/** Checks the cluster's options. Gives nothing for a server that does not listen for other nodes. */
export async function socketsFrom(options: ClusterOptions, isShared: boolean): Promise<NodeOptions["sockets"]> {
  const { listen, advertise, join = [] } = options;
  const given = (["listen", ...NEED_LISTEN] as const).find((name) => options[name] !== undefined);
  if (given === undefined) return undefined;
  const flag = `--${given.replace(/[A-Z]/, (letter) => `-${letter.toLowerCase()}`)}`;
  if (!isShared)
    throw new UsageError("usage", `${flag} is for a cluster, whose nodes share a database; add --state postgres://…`);
  if (listen === undefined)
    throw new UsageError("usage", `${flag} needs --listen HOST:PORT, the address at which the others reach this node`);
  const secret = process.env.SLUICE_CLUSTER_SECRET?.trim();
  if (!secret)
    throw new UsageError(
      "no-secret",
      "set SLUICE_CLUSTER_SECRET to the same long random text on every node; `openssl rand -hex 32` makes one",
    );
  return { listen, advertise, join, security: { secret, tls: await tlsFrom(options) } };
}

async function tlsFrom({ clusterCert, clusterKey, clusterCa }: ClusterOptions): Promise<Security["tls"]> {
  if ((clusterCert ?? clusterKey ?? clusterCa) === undefined) return undefined;
  if (clusterCert === undefined || clusterKey === undefined)
    throw new UsageError("usage", "TLS between the nodes needs both --cluster-cert and --cluster-key");
  const files = {
    cert: await read(clusterCert),
    key: await read(clusterKey),
    ca: clusterCa === undefined ? undefined : await read(clusterCa),
  };
  try {
    createSecureContext(files);
  } catch (error) {
    throw new UsageError(
      "bad-certificate",
      `${clusterCert} and ${clusterKey} must be a certificate and its unencrypted key, in PEM (${messageOf(error)})`,
    );
  }
  if (files.ca?.includes("BEGIN CERTIFICATE") === false)
    throw new UsageError("bad-certificate", `${clusterCa} must hold a certificate in PEM`);
  return files;
}

function read(file: string): Promise<Buffer> {
  return readFile(file).catch((error: unknown) => {
    throw new UsageError("no-file", diskError(error, file)?.message ?? messageOf(error));
  });
}
