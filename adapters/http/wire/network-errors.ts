import { RequestError } from "got";
import { codeOf, messageOf, PageError, SluiceError, TransientError } from "../../../engine/errors.ts";
import { PRIVATE_ADDRESS, refusal } from "../address-guard.ts";

export const WRONG_PASSWORD = "it asks for a login (HTTP 407 or SOCKS); put the right user and password in its address";

/** The proxy itself has failed, and the request has not reached the site. */
export class ProxyError extends Error {}

const CERTIFICATE = /CERT|SELF_SIGNED|UNABLE_TO_VERIFY|INVALID_CA|INVALID_PURPOSE/;
export const LACKS_ISSUER = /^UNABLE_TO_(VERIFY_LEAF_SIGNATURE|GET_ISSUER_CERT_LOCALLY)$/;
const UNKNOWN_AUTHORITY = /SELF_SIGNED|UNABLE_TO/;
const OLD_TLS =
  /unsupported protocol|protocol version|key too small|handshake failure|legacy sigalg|wrong signature type|no ciphers/i;
const OLD_TLS_OPTIONS = "--tls-min-v1.0 --tls-cipher-list=DEFAULT@SECLEVEL=0";

/** got wraps the error of the connection in one of its own. */
export function originalError(error: unknown): unknown {
  return error instanceof RequestError ? (error.cause ?? error) : error;
}

/** Turns what the network threw into an error that names the cause, and says whether another try may help. */
export function explain(error: unknown, url: URL, proxy: URL | undefined): SluiceError {
  if (error instanceof SluiceError) return error;
  if (error instanceof ProxyError && proxy) {
    const { message, cause } = error;
    if (message === WRONG_PASSWORD) return new PageError("http-407", `the proxy ${proxy.host} failed: ${message}`);
    const detail = cause === undefined ? "" : ` (${messageOf(cause)})`;
    return (
      tlsFailure(cause, `the proxy ${proxy.host}`) ??
      new TransientError("network", `network error at the proxy ${proxy.host}: ${message}${detail}`, { cause })
    );
  }
  const [code, reason] = [codeOf(error), messageOf(error) || codeOf(error)];
  if (code === PRIVATE_ADDRESS) return refusal(url);
  if (/^ERR_(INVALID_CHAR|INVALID_HTTP_TOKEN|HTTP2_INVALID_HEADER)/.test(code))
    return new PageError("header", `${reason}; check the <header>`);
  const where = proxy ? ` through the proxy ${proxy.host}` : "";
  return (
    tlsFailure(error, url.host) ?? new TransientError("network", `network error${where}: ${reason}`, { cause: error })
  );
}

function tlsFailure(error: unknown, server: string): PageError | undefined {
  const code = codeOf(error);
  if (CERTIFICATE.test(code) && !code.startsWith("ERR_SSL")) {
    const hint = UNKNOWN_AUTHORITY.test(code)
      ? "; for a private authority, set NODE_EXTRA_CA_CERTS to its PEM file"
      : "";
    const cause = LACKS_ISSUER.test(code)
      ? "its chain lacks an intermediate certificate that could not be fetched, or its authority is unknown"
      : messageOf(error);
    return new PageError("certificate", `the certificate of ${server} is not trusted (${cause})${hint}`);
  }
  // OpenSSL's message is a dump, in which the reason is one field.
  const reason = /:SSL routines:[^:]*:([^:]+):/.exec(messageOf(error))?.[1];
  if (!reason) return undefined;
  if (/wrong version number|packet length too long/.test(reason))
    return new PageError("tls", `${server} does not speak TLS on this port; try http:// in place of https://`);
  if (!OLD_TLS.test(reason)) return new TransientError("tls", `TLS with ${server} failed: ${reason}`);
  return new PageError(
    "tls",
    `${server} offers no version of TLS and cipher that is still safe (${reason}); to accept old ones, set NODE_OPTIONS="${OLD_TLS_OPTIONS}"`,
  );
}
