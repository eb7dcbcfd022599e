import { render } from "preact";
import { guardInput } from "./lib/input-guards.ts";
import { applyPreferences } from "./lib/preferences.ts";
import { Console } from "./shell/console.tsx";

await applyPreferences();
guardInput();
render(<Console />, document.getElementById("console") as HTMLElement);
