import { lookup } from "node:dns";
import { isIP, type LookupFunction } from "node:net";
import type * as Ipaddr from "ipaddr.js";
import { PageError } from "../../engine/errors.ts";
import { lazyPackage } from "../../engine/lazy.ts";
import { hostAndPort } from "../../rdf/host-and-port.ts";

const ipaddr = lazyPackage<typeof Ipaddr>("ipaddr.js");
/** It is reserved, but transparent proxies hand it out for every public name. */
const PROXY_RANGE = "198.18.0.0/15";

/** Whether an address is in one of IANA's special-purpose ranges. A name is in none. */
export function isPrivateAddress(address: string): boolean {
  const bare = address.replace(/^\[|\]$|%.*/g, "");
  if (!isIP(bare)) return false;
  const parsed = innerAddress(ipaddr().process(bare));
  return parsed.range() !== "unicast" && !isInRange(parsed.toString(), PROXY_RANGE);
}

export function isInRange(address: string, cidr: string): boolean {
  if (!isIP(address) || !ipaddr().isValidCIDR(cidr)) return false;
  const [parsed, range] = [ipaddr().parse(address), ipaddr().parseCIDR(cidr)];
  return parsed.kind() === range[0].kind() && parsed.match(range);
}

/** NAT64, 6to4 and the old "compatible" form carry an IPv4 address inside an IPv6 one. */
function innerAddress(address: Ipaddr.IPv4 | Ipaddr.IPv6): Ipaddr.IPv4 | Ipaddr.IPv6 {
  const isLast = ["64:ff9b::/96", "::/96"].some((range) => isInRange(address.toString(), range));
  const start = isLast ? 12 : address.range() === "6to4" ? 2 : undefined;
  return start === undefined ? address : ipaddr().fromByteArray(address.toByteArray().slice(start, start + 4));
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
