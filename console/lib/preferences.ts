export type Language = "en" | "zh";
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

export function applyPreferences(): void {
  document.documentElement.lang = preferences.language === "zh" ? "zh-CN" : "en";
  document.documentElement.dataset.theme = preferences.theme;
}

export function prefer(choice: Partial<Preferences>): void {
  Object.assign(preferences, choice);
  applyPreferences();
  try {
    localStorage.setItem(KEY, JSON.stringify({ ...stored(), ...choice }));
  } catch {
    // Without storage the choice lasts until the page is loaded again.
  }
}
