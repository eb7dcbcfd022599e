// Only the commands' shapes, from `commands/`. Each one's code is loaded when it is run, which keeps every start quick.
import { Command } from "commander";
import { version } from "../../engine/package.ts";
import { translate } from "../../messages/translate.ts";
import { addAuthoringCommands } from "./commands/authoring.ts";
import { addDiscoveryCommands } from "./commands/discovery.ts";
import { addExtractCommands } from "./commands/extract.ts";
import { addReviewCommands } from "./commands/review.ts";
import { addRunCommands } from "./commands/run.ts";
import { addSearchCommands } from "./commands/search.ts";
import { addServiceCommands } from "./commands/service.ts";
import { addUsersCommands } from "./commands/users.ts";
import { width } from "./output.ts";
import { arrangeHelp } from "./overview.ts";

export function createProgram(): Command {
  const program = new Command("sluice")
    .description("Turns a rule file into rows in a database, each exactly once.")
    .version(version)
    .exitOverride()
    .configureHelp({ styleTitle: translate, styleDescriptionText: translate, displayWidth: width })
    .configureOutput({ outputError: (text, write) => write(translate(text)) })
    .showHelpAfterError(translate("(--help shows how it is used)"));

  addAuthoringCommands(program);
  addRunCommands(program);
  addReviewCommands(program);
  addExtractCommands(program);
  addSearchCommands(program);
  addDiscoveryCommands(program);
  addServiceCommands(program);
  addUsersCommands(program);
  arrangeHelp(program);
  return program;
}
