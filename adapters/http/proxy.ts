import { BlockList, isIP } from "node:net";
import { unescape } from "node:querystring";
import { UsageError } from "../../engine/errors.ts";
import { hostAndPort } from "../../rdf/host-and-port.ts";

type Environment = Record<string, string | undefined>;

/** The proxy for an address: the rule's, else the environment's unless `NO_PROXY` exempts the host. */
export function proxyChooser(written: string | undefined, env: Environment): (url: URL) => URL | undefined {
  const setting = (name: string): string => env[name.toLowerCase()] || env[name] || "";
  const parse = (name: string): URL | undefined => {
    const value = setting(name);
    if (!value) return undefined;
    const address = value.includes("://") ? value : `http://${value}`;
    if (/^https?:/i.test(address) && URL.canParse(address)) return new URL(address);
    throw new UsageError("proxy", `${name} is not the address of an HTTP proxy; write http://host:port`);
  };
  if (written) {
    const proxy = new URL(written);
    return () => proxy;
  }
  const [plain, secure] = [parse("HTTP_PROXY"), parse("HTTPS_PROXY")];
  const exemptions =
    setting("NO_PROXY")
      .toLowerCase()
      .match(/[^\s,]+/g) ?? [];
  return (url) => {
    const proxy = url.protocol === "https:" ? (secure ?? plain) : plain;
    return proxy && !exemptions.some((exemption) => exempts(exemption, url)) ? proxy : undefined;
  };
}

function exempts(exemption: string, url: URL): boolean {
  const address = url.hostname.replace(/^\[|\]$/g, "");
  const [network = "", bits] = exemption.split("/");
  const version = isIP(network);
  if (bits && version !== 0 && version === isIP(address) && Number(bits) <= (version === 4 ? 32 : 128)) {
    const range = new BlockList();
    const family = version === 4 ? "ipv4" : "ipv6";
    range.addSubnet(network, Number(bits), family);
    return range.check(address, family);
  }
  const name = exemption.replace(/^\*?\./, "");
  return (
    exemption === "*" ||
    [address, url.hostname, hostAndPort(url)].some((host) => host === name || host.endsWith(`.${name}`))
  );
}

/** The header value for a `user:password` as an address writes it. */
export function basicAuthorization(credentials: string): string {
  return `Basic ${Buffer.from(unescape(credentials)).toString("base64")}`;
}
