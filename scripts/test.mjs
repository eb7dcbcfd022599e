// What `npm test` does. The linter and the type checker each use one core, so the checks run beside the rest.
import { install, step } from "./steps.mjs";

await install();
await Promise.all([
  step("Checking the style", "npm", ["run", "--silent", "check"]),
  step("Building, and checking the types", process.execPath, ["scripts/build.mjs", "--types"]).then(() =>
    step("Testing", "npm", ["exec", "--", "vitest", "run", "--project", "quick", ...process.argv.slice(2)]),
  ),
]);
