import { type Language, setLanguage } from "../../messages/translate.ts";

export type Theme = "system" | "light" | "dark";

interface Preferences {
  language: Language;
  theme: Theme;
}

const KEY = "sluicebox:preferences:1";

function stored(): Partial<Preferences> {
  try {
    return JSON.parse(localStorage.getItem(KEY) ?? "{}") as Partial<Preferences>;
  } catch {
    return {};
  }
}

/** What this browser's user has chosen. */
export const preferences: Preferences = {
  language: navigator.language.startsWith("zh") ? "zh" : "en",
  theme: "system",
  ...stored(),
};

/** Waits for the translations of the server's messages, so that a screen changes its language all at once. */
export async function applyPreferences(choice: Partial<Preferences> = {}): Promise<void> {
  // If those cannot be fetched, the server's messages stay English.
  await setLanguage(choice.language ?? preferences.language).catch(() => undefined);
  Object.assign(preferences, choice);
  document.documentElement.lang = preferences.language === "zh" ? "zh-CN" : "en";
  document.documentElement.dataset.theme = preferences.theme;
}

export async function prefer(choice: Partial<Preferences>): Promise<void> {
  await applyPreferences(choice);
  try {
    localStorage.setItem(KEY, JSON.stringify({ ...stored(), ...choice }));
  } catch {
    // Without storage the choice lasts until the page is loaded again.
  }
}
