import { unescape } from "node:querystring";
import { UsageError } from "../../engine/errors.ts";
import { hostAndPort } from "../../rdf/host-and-port.ts";
import { proxyAddress } from "../../rdf/proxy-address.ts";
import { isInRange } from "./address-guard.ts";
import { ProxyPool } from "./proxy-pool.ts";

type Environment = Record<string, string | undefined>;

/** The proxies for an address: the rule's, else the environment's unless `NO_PROXY` exempts the host. */
export function proxyChooser(written: string[] | undefined, env: Environment): (url: URL) => ProxyPool | undefined {
  const setting = (name: string): string => env[name.toLowerCase()] || env[name] || "";
  const parse = (name: string): ProxyPool | undefined => {
    const value = setting(name);
    if (!value) return undefined;
    const address = proxyAddress(value);
    if (address) return new ProxyPool([new URL(address)]);
    throw new UsageError(
      "proxy",
      `${name} is not the address of a proxy; write http://host:port or socks5://host:port`,
    );
  };
  if (written) {
    const pool = new ProxyPool(written.map((address) => new URL(address)));
    return () => pool;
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
  if (exemption.includes("/")) return isInRange(address, exemption);
  const name = exemption.replace(/^\*?\./, "");
  return (
    exemption === "*" ||
    [address, url.hostname, hostAndPort(url)].some((host) => host === name || host.endsWith(`.${name}`))
  );
}

export function proxyAuthorization({ username, password }: URL): Record<string, string> {
  return username || password ? { "proxy-authorization": basicAuthorization(`${username}:${password}`) } : {};
}

/** The header value for a `user:password` as an address writes it. */
export function basicAuthorization(credentials: string): string {
  return `Basic ${Buffer.from(unescape(credentials)).toString("base64")}`;
}
