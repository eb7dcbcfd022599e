import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import path from "node:path";

/** Makes NAME.key and NAME.pem in a folder with openssl. Without an issuer the certificate signs itself. */
export function certify(dir, name, { issuer = "", extensions = [] } = {}) {
  const request = `req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=${name} -keyout ${name}.key -out ${name}.pem`;
  const signing = issuer ? ["-CA", `${issuer}.pem`, "-CAkey", `${issuer}.key`] : [];
  const added = extensions.flatMap((extension) => ["-addext", extension]);
  execFileSync("openssl", [...request.split(" "), ...signing, ...added], { cwd: dir, stdio: "pipe" });
  const [key, cert] = ["key", "pem"].map((kind) => readFileSync(path.join(dir, `${name}.${kind}`)));
  return { key, cert };
}
