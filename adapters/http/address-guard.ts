import { lookup } from "node:dns";
import { BlockList, isIP, type LookupFunction } from "node:net";
import { PageError } from "../../engine/errors.ts";
import { hostAndPort } from "../../rdf/host-and-port.ts";

// The ranges of the IANA special-purpose registries that are not globally reachable. 198.18.0.0/15 is left out:
// transparent proxies hand it out for every public name.
const PRIVATE_V4 = [
  "0.0.0.0/8",
  "10.0.0.0/8",
  "100.64.0.0/10",
  "127.0.0.0/8",
  "169.254.0.0/16",
  "172.16.0.0/12",
  "192.0.0.0/24",
  "192.168.0.0/16",
  "224.0.0.0/3",
];
const PRIVATE_V6 = ["::/96", "64:ff9b:1::/48", "100::/64", "fc00::/7", "fe80::/10", "fec0::/10", "ff00::/8"];

const privateRanges = new BlockList();
for (const range of PRIVATE_V4) {
  const [network = "", bits] = range.split("/");
  privateRanges.addSubnet(network, Number(bits), "ipv4");
  // NAT64 and 6to4 carry an IPv4 address inside an IPv6 one. BlockList itself sees through ::ffff:a.b.c.d.
  const [high, low] = [0, 2].map((at) => Buffer.from(network.split(".").map(Number)).toString("hex", at, at + 2));
  privateRanges.addSubnet(`64:ff9b::${high}:${low}`, 96 + Number(bits), "ipv6");
  privateRanges.addSubnet(`2002:${high}:${low}::`, 16 + Number(bits), "ipv6");
}
for (const range of PRIVATE_V6) {
  const [network = "", bits] = range.split("/");
  privateRanges.addSubnet(network, Number(bits), "ipv6");
}

export function isPrivateAddress(address: string): boolean {
  const bare = address.replace(/^\[|\]$|%.*/g, "");
  const family = isIP(bare);
  return family !== 0 && privateRanges.check(bare, family === 4 ? "ipv4" : "ipv6");
}

export function refusal(url: URL): PageError {
  const host = hostAndPort(url);
  return new PageError(
    "private-address",
    `${host} is a loopback or private address that the rule does not name; to permit it, add <allow host="${host}"/> to <http>`,
  );
}

export function isNamedInRule(url: URL, allowedHosts: string[]): boolean {
  return allowedHosts.includes(hostAndPort(url)) || allowedHosts.includes(url.hostname);
}

/** What can be told without a name server. A literal address is connected to without any lookup. */
export function isPlainlyPrivate({ hostname }: URL): boolean {
  return isPrivateAddress(hostname) || /(^|\.)localhost\.?$/.test(hostname);
}

export const PRIVATE_ADDRESS = "EPRIVATEADDRESS";

/** Checks the very addresses that the socket is given, so a name cannot resolve once for the check and again for use. */
export function guardLookup(resolve: LookupFunction = lookup): LookupFunction {
  return (hostname, options, callback) =>
    resolve(hostname, options, (error, found, family) => {
      const addresses = error ? [] : typeof found === "string" ? [found] : found.map(({ address }) => address);
      if (addresses.some(isPrivateAddress))
        callback(Object.assign(new Error("private address"), { code: PRIVATE_ADDRESS }), []);
      else callback(error, found, family);
    });
}
