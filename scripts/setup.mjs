// Installs the dependencies if need be, and builds.
import { install, step } from "./steps.mjs";

await install();
// A plug-in's author needs the declarations.
await step("Building", process.execPath, ["scripts/build.mjs", "--declarations"]);
