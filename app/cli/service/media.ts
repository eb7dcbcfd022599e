import { existsSync, statSync } from "node:fs";
import { glob } from "tinyglobby";
import { StateFolder } from "../../../adapters/state/state-folder.ts";
import { SluiceError, UsageError } from "../../../engine/errors.ts";
import { PreviewCache } from "../../../services/previews/cache.ts";
import { Converter } from "../../../services/previews/converter.ts";
import { isMedia } from "../../../services/previews/renditions.ts";
import { Settings } from "../../../services/settings/settings.ts";
import { plural } from "../../../services/text.ts";
import { say, warn } from "../output.ts";

export async function convert(paths: string[], options: { state: string }): Promise<void> {
  const state = new StateFolder(options.state);
  const files = (await Promise.all((paths.length > 0 ? paths : [state.filesFolder]).map(mediaIn))).flat();
  const settings = await state.withServices(async (db) => (await Settings.open(db)).read());
  const cache = new PreviewCache(state.path);
  const converter = new Converter(cache);
  const counts = { converted: 0, "ready already": 0, failed: 0 };
  for (const [index, file] of files.entries()) {
    const isReady = (await converter.find(file, settings)) !== undefined;
    if (!isReady) say(`${index + 1}/${files.length} ${file}`);
    try {
      await converter.convert(file, settings);
      counts[isReady ? "ready already" : "converted"]++;
    } catch (error) {
      if (!(error instanceof SluiceError) || error.code !== "broken-media") throw error;
      say(`error: ${file}: ${error.message}`);
      counts.failed++;
    }
  }
  say(
    `${plural(files.length, "file")}: ${Object.entries(counts)
      .map(([name, count]) => `${count} ${name}`)
      .join(", ")}`,
  );
  if ((await cache.size()).bytes > settings.previewCacheMb * 1e6)
    warn(`the conversions exceed ${settings.previewCacheMb} MB, so the server will delete some; raise previewCacheMb`);
  if (counts.failed > 0) process.exitCode = 1;
}

async function mediaIn(place: string): Promise<string[]> {
  if (!existsSync(place))
    throw new UsageError("no-file", `there is no ${place}; name a file or a folder, or another --state`);
  const isFolder = statSync(place).isDirectory();
  if (!isFolder && !isMedia(place)) throw new UsageError("no-media", `${place} is not named as an audio or video file`);
  const files = isFolder ? await glob("**", { cwd: place, absolute: true }) : [place];
  return files.filter(isMedia).sort();
}
