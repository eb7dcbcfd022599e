import { BlockList, isIP } from "node:net";
import { unescape } from "node:querystring";
import { UsageError } from "../../engine/errors.ts";
import { hostAndPort } from "../../rdf/hosts.ts";

type Environment = Record<string, string | undefined>;

/** The proxy for an address: the rule's, else the environment's unless `NO_PROXY` exempts the host. */
export function proxyChooser(written: string | undefined, env: Environment): (url: URL) => URL | undefined {
  const setting = (name: string): string | undefined => env[name.toLowerCase()] || env[name] || undefined;
  const parse = (name: string): URL | undefined => {
    const value = setting(name);
    const address = value && (value.includes("://") ? value : `http://${value}`);
    if (!address || (/^https?:/i.test(address) && URL.canParse(address))) return address ? new URL(address) : undefined;
    throw new UsageError("proxy", `${name} is not the address of an HTTP proxy; write http://host:port`);
  };
  if (written) {
    const proxy = new URL(written);
    return () => proxy;
  }
  const [plain, secure] = [parse("HTTP_PROXY"), parse("HTTPS_PROXY")];
  const exemptions =
    setting("NO_PROXY")
      ?.toLowerCase()
      .split(/[\s,]+/)
      .filter(Boolean) ?? [];
  return (url) => {
    const proxy = url.protocol === "https:" ? (secure ?? plain) : plain;
    return proxy && !exemptions.some((exemption) => exempts(exemption, url)) ? proxy : undefined;
  };
}

function exempts(exemption: string, url: URL): boolean {
  const address = url.hostname.replace(/^\[|\]$/g, "");
  const [network = "", bits] = exemption.split("/");
  if (bits && isIP(network) && isIP(network) === isIP(address) && Number(bits) <= (isIP(network) === 4 ? 32 : 128)) {
    const [range, family] = [new BlockList(), isIP(network) === 4 ? "ipv4" : "ipv6"] as const;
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
