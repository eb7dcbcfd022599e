import { expect, onTestFinished, test, vi } from "vitest";
import { socketsFrom } from "../../cluster/node/options.ts";
import { workspace } from "../support/workspace.ts";

const listen = "127.0.0.1:7400";

test.each([
  [{ join: [listen] }, "secret", /--join needs --listen/],
  [{ listen }, " ", /set SLUICE_CLUSTER_SECRET/],
  [{ listen, clusterCert: "notes.txt" }, "secret", /both --cluster-cert and --cluster-key/],
  [{ listen, clusterCert: "missing.pem", clusterKey: "notes.txt" }, "secret", /missing\.pem: it cannot be opened/],
  [{ listen, clusterCert: "notes.txt", clusterKey: "notes.txt" }, "secret", /in PEM/],
  [{ listen, clusterCert: "empty.pem", clusterKey: "empty.pem" }, "secret", /in PEM/],
])("%j with the secret %j is refused", async (options, secret, message) => {
  const { dir, write } = workspace();
  write("notes.txt", "no certificate");
  write("empty.pem", "");
  vi.stubEnv("SLUICE_CLUSTER_SECRET", secret);
  onTestFinished(() => vi.unstubAllEnvs());
  const [clusterCert, clusterKey] = [options.clusterCert, options.clusterKey].map((name) => name && `${dir}/${name}`);
  await expect(socketsFrom({ ...options, clusterCert, clusterKey }, true)).rejects.toThrow(message);
});
