import { render } from "preact";
import { applyPreferences } from "./lib/preferences.ts";
import { Console } from "./shell/console.tsx";

applyPreferences();
render(<Console />, document.getElementById("console") as HTMLElement);
