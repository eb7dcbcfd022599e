// Many servers send their certificate without that of its issuer. Browsers fetch it (RFC 5280 §4.2.2.1).
import { X509Certificate } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import tls, { type DetailedPeerCertificate } from "node:tls";
import { once } from "../../../engine/lazy.ts";

const MAX_MISSING = 3;

const trustedRoots = once((): X509Certificate[] => {
  const file = process.env.NODE_EXTRA_CA_CERTS;
  const extra = file && existsSync(file) ? readFileSync(file, "latin1") : "";
  const pems = extra.match(/-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g) ?? [];
  return [...tls.rootCertificates, ...pems].map((pem) => new X509Certificate(pem));
});

const isIssuedBy = (certificate: X509Certificate, issuer: X509Certificate): boolean =>
  issuer.ca && Boolean(certificate.checkIssued(issuer)) && certificate.verify(issuer.publicKey);

/**
 * The missing certificates up to a root that is trusted already, and that root, as PEM. They come over plain HTTP, so
 * none of them is trusted for itself, and the next handshake verifies the whole chain.
 */
export async function completeChain(
  presented: DetailedPeerCertificate,
  fetchIssuer: (url: URL) => Promise<Buffer>,
): Promise<string[] | undefined> {
  const sent = new Set([presented]);
  for (const { issuerCertificate } of sent) if (issuerCertificate as unknown) sent.add(issuerCertificate);
  let last = new X509Certificate(([...sent].at(-1) ?? presented).raw);
  const found: X509Certificate[] = [];
  while (found.length < MAX_MISSING) {
    const address = /^CA Issuers - URI:(http:\/\/\S+)/m.exec(last.infoAccess ?? "")?.[1];
    if (!address) return undefined;
    const issuer = new X509Certificate(await fetchIssuer(new URL(address)));
    if (!isIssuedBy(last, issuer) || issuer.subject === issuer.issuer) return undefined;
    found.push((last = issuer));
    const root = trustedRoots().find((candidate) => isIssuedBy(issuer, candidate));
    if (root) return [...found, root].map(String);
  }
  return undefined;
}
