import { type Command, InvalidArgumentError } from "commander";
import { deferred } from "../deferred.ts";
import { examples } from "../options.ts";

export interface ClusterOptions {
  listen?: string;
  advertise?: string;
  join?: string[];
  priority?: number;
  clusterCert?: string;
  clusterKey?: string;
  clusterCa?: string;
}

function address(text: string): string {
  const port = /^(?:\[[\da-f:.]+\]|[\w.-]{1,200}):(\d{1,5})$/i.exec(text)?.[1];
  if (port === undefined || Number(port) > 65_535)
    throw new InvalidArgumentError("Write HOST:PORT, such as 10.0.0.1:7400 or [::1]:7400.");
  return text.toLowerCase();
}

function priority(text: string): number {
  if (!/^-?\d{1,9}$/.test(text)) throw new InvalidArgumentError("Write a whole number. The highest leads.");
  return Number(text);
}

/** The options that make `sluice serve` one node of a cluster. */
export function addClusterOptions(command: Command): Command {
  return command
    .optionsGroup("Cluster (needs --state postgres://… and SLUICE_CLUSTER_SECRET):")
    .option("--listen <host:port>", "where this node listens for the other nodes", address)
    .option("--advertise <host:port>", "where the other nodes reach it, if that differs", address)
    .option("--join <host:port>", "another node; repeatable", (text, earlier: string[] = []) => [
      ...earlier,
      ...text.split(",").map((one) => address(one.trim())),
    ])
    .option("--priority <n>", "the live node with the highest leads (default: 0)", priority)
    .option("--cluster-cert <file>", "this node's certificate, for TLS between the nodes")
    .option("--cluster-key <file>", "its private key")
    .option("--cluster-ca <file>", "the authority that signed the nodes' certificates")
    .optionsGroup("Options:");
}

export function addClusterCommands(program: Command): void {
  program
    .command("cluster")
    .description("show a cluster's members, leader, epoch and load")
    .requiredOption("--state <url>", "the PostgreSQL database that the nodes share")
    .option("--json", "print a JSON object")
    .addHelpText("after", examples("sluice cluster --state postgres://sluice@db.example/sluice"))
    .action(deferred(() => import("../cluster.ts"), "showCluster"));
}
