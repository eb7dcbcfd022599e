import { type Command, InvalidArgumentError, Option } from "commander";
import { deferred } from "../deferred.ts";
import { examples, stateOption } from "../options.ts";

export function addServiceCommands(program: Command): void {
  const command = program
    .command("serve")
    .description("run the tasks of a folder on their schedules, and serve the console and the HTTP API")
    .argument("<dir>", "the folder of rule files")
    .option("--port <number>", "the port to listen on; 0 takes any free one", port, 7700)
    .option("--host <address>", "the address to listen on; 0.0.0.0 is every one", "127.0.0.1")
    .addOption(stateOption())
    .option("--public-url <url>", "an address under which others reach the server; repeatable", publicUrls)
    .option("--trust-proxy <addresses>", "believe X-Forwarded-For from these addresses or ranges, split by commas")
    .addOption(
      new Option("--log-level <level>", "the least that is logged")
        .choices(["debug", "info", "warn", "error"])
        .default("info"),
    )
    .addHelpText(
      "after",
      examples("sluice serve rules/", "sluice serve rules/ --public-url https://sluice.example.com --trust-proxy ::1"),
    )
    .action(deferred(() => import("../service/serve.ts"), "serve"));
  addClusterOptions(command);

  program
    .command("cluster")
    .description("show a cluster's members, leader, epoch and load")
    .requiredOption("--state <url>", "the PostgreSQL database that the nodes share")
    .option("--json", "print a JSON object")
    .addHelpText("after", examples("sluice cluster --state postgres://sluice@db.example/sluice"))
    .action(deferred(() => import("../service/cluster.ts"), "showCluster"));

  program
    .command("media")
    .description("prepare stored audio and video for the console")
    .addHelpText("after", examples("sluice media convert"))
    .command("convert")
    .description("convert what browsers cannot play, and make thumbnails and clips, ahead of the first view")
    .argument("[path...]", "files or folders (default: the state's files folder)")
    .addOption(stateOption())
    .addHelpText("after", examples("sluice media convert", "sluice media convert /srv/lectures"))
    .action(deferred(() => import("../service/media.ts"), "convert"));
}

/** The options that make `sluice serve` one node of a cluster. */
function addClusterOptions(command: Command): Command {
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

function port(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65_535) throw new InvalidArgumentError("Write a number from 0 to 65535.");
  return Number(text);
}

function publicUrls(text: string, earlier: URL[] = []): URL[] {
  if (!/^https?:\/\/[^/?#@]+\/?$/i.test(text) || !URL.canParse(text))
    throw new InvalidArgumentError("Write a scheme and a host with no path, such as https://sluice.example.com.");
  return [...earlier, new URL(text)];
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
