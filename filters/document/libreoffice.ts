import { execFile } from "node:child_process";
import { mkdir, mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { codeOf, PageError } from "../../engine/errors.ts";

/** Within a filter's default timeout, so that the program is ended before its thread is. */
const TIMEOUT_MS = 25_000;
const PROGRAMS: Record<string, string> = { p: "impress", x: "calc" };
/** A document may name images and data elsewhere, on the web or on this machine. None of them is read. */
const LOCKED_DOWN = `<oor:items xmlns:oor="http://openoffice.org/2001/registry">
<item oor:path="/org.openoffice.Office.Common/Security/Scripting">
<prop oor:name="BlockUntrustedRefererLinks"><value>true</value></prop>
<prop oor:name="DisableMacrosExecution"><value>true</value></prop>
</item></oor:items>`;

/**
 * Converts between two extensions. Each conversion has a profile of its own, so that several can run at once, and
 * beside the user's own LibreOffice.
 */
export async function convertWithLibreOffice(
  bytes: Buffer,
  from: string,
  to: string,
  { timeoutMs = TIMEOUT_MS, signal }: { timeoutMs?: number; signal?: AbortSignal } = {},
): Promise<Buffer> {
  const folder = await mkdtemp(path.join(tmpdir(), "sluice-office-"));
  const [file, profile] = [path.join(folder, `document.${from}`), path.join(folder, "profile")];
  const install = `install LibreOffice (Debian: apt install libreoffice-${PROGRAMS[from.charAt(0)] ?? "writer"})`;
  try {
    await mkdir(path.join(profile, "user"), { recursive: true });
    await writeFile(path.join(profile, "user/registrymodifications.xcu"), LOCKED_DOWN);
    await writeFile(file, bytes);
    await promisify(execFile)(
      "soffice",
      [
        `-env:UserInstallation=${pathToFileURL(profile).href}`,
        // Two first runs race to create the machine's cache of extensions, and the loser crashes.
        `-env:UNO_SHARED_PACKAGES_CACHE=${pathToFileURL(path.join(folder, "extensions")).href}`,
        "--headless",
        "--convert-to",
        to,
        "--outdir",
        folder,
        file,
      ],
      { timeout: timeoutMs, signal },
    );
    return await readFile(path.join(folder, `document.${to}`));
  } catch (error) {
    const isMissing = codeOf(error) === "ENOENT" && (error as NodeJS.ErrnoException).path === "soffice";
    if (isMissing) throw new PageError("missing-program", `${from} files need the program soffice on PATH; ${install}`);
    if ((error as { killed?: boolean }).killed)
      throw new PageError("broken-document", `LibreOffice did not convert it within ${timeoutMs / 1000} seconds`);
    throw new PageError(
      "broken-document",
      `LibreOffice could not convert it: it is damaged or protected by a password. If no ${from} file works, ${install}`,
      { cause: error },
    );
  } finally {
    await rm(folder, { recursive: true, force: true, maxRetries: 3 });
  }
}
