import type { Command } from "commander";
import { examples, stateOption } from "../options.ts";

export function addMediaCommands(program: Command): void {
  program
    .command("media")
    .description("prepare stored audio and video for the console")
    .addHelpText("after", examples("sluice media convert"))
    .command("convert")
    .description("convert what browsers cannot play, and make thumbnails and clips, ahead of the first view")
    .argument("[path...]", "files or folders (default: the state's files folder)")
    .addOption(stateOption())
    .addHelpText("after", examples("sluice media convert", "sluice media convert /srv/lectures"))
    .action(async (paths: string[], options: { state: string }) =>
      (await import("../media.ts")).convert(paths, options),
    );
}
