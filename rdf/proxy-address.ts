/** A proxy's address in full, or nothing if it is none. Without a scheme it is an HTTP proxy's. */
export function proxyAddress(written: string): string | undefined {
  const address = written.includes("://") ? written : `http://${written}`;
  return /^(https?|socks5h?):\/\/[^/]/i.test(address) && URL.canParse(address) ? address : undefined;
}
