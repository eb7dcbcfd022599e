// Messages are made, stored and passed between threads in English, and translated where a person is shown them.

export type Language = "en" | "zh";

/** Gives a message in another language. Whatever the catalogue does not know stays as it is. */
export type Translate = (message: string) => string;

const translators: Partial<Record<Language, Translate>> = { en: (message) => message };
let current: Language = "en";

/** The catalogue is loaded only once someone wants Chinese. */
export async function translatorInto(language: Language): Promise<Translate> {
  return (translators[language] ??= (await import("./chinese.ts")).toChinese);
}

/** For a program that has one user: the command line, or the console in a browser. */
export async function setLanguage(language: Language): Promise<void> {
  current = language;
  await translatorInto(language);
}

export function currentLanguage(): Language {
  return current;
}

export function translate(message: string): string {
  return translators[current]?.(message) ?? message;
}
