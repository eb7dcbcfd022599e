const words = (list: string): Set<string> => new Set(list.split(" "));
const TRUE = words(
  "true t yes y 1 on ✓ ✔ √ ☑ ✅ 是 有 对 對 真 はい 예 ja oui sí si sì sim tak да wahr vrai verdadero",
);
const FALSE = words(
  "false f no n 0 off ✗ ✘ × ☐ ❌ 否 无 無 没有 不是 假 いいえ 아니요 nein non não nee nie нет falsch faux falso",
);

/** Reads a whole text that says yes or no. Any other text is null. */
export function toBoolean(text: string): boolean | null {
  const word = text
    .normalize("NFKC")
    .replace(/[\p{Cf}\ufe0f]/gu, "")
    .trim()
    .toLowerCase();
  return TRUE.has(word) ? true : FALSE.has(word) ? false : null;
}
