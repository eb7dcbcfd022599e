// Zones that are spelt out, as "Eastern Standard Time" and 北京时间 are.
import { cached } from "./cache.ts";
import { anyOf, plainSpelling, type Span } from "./spelling.ts";
import { offsetAt, offsetOfWall } from "./zones.ts";

/** One place for each name that is in wide use. */
const ZONES = Object.entries({
  Etc: "UTC",
  Africa: "Abidjan Lagos Johannesburg Nairobi Maputo",
  America: "New_York Chicago Denver Los_Angeles Anchorage Halifax St_Johns Sao_Paulo Buenos_Aires Bogota Lima Santiago",
  Asia: "Shanghai Hong_Kong Taipei Tokyo Seoul Singapore Kuala_Lumpur Manila Bangkok Jakarta Kolkata Kathmandu Karachi Dhaka Dubai Riyadh Tehran Jerusalem",
  Australia: "Sydney Adelaide Perth",
  Europe: "London Dublin Lisbon Berlin Athens Moscow Istanbul",
  Pacific: "Auckland Honolulu",
}).flatMap(([area, places]) => places.split(" ").map((place) => `${area}/${place}`));

/** What people write, and locale data lacks. Chinese names are followed by 时间. */
const EVERYDAY: Record<string, string> = {
  "Asia/Shanghai": "北京 中国 中國 香港 台北 台湾 台灣 新加坡 beijing china",
  "Asia/Tokyo": "东京 東京 日本 tokyo japan",
  "Asia/Seoul": "韩国 韓国 首尔 korea",
  "America/New_York": "美东 美東 美国东部 美國東部 纽约 紐約 eastern",
  "America/Chicago": "美国中部 美國中部 central",
  "America/Denver": "mountain",
  "America/Los_Angeles": "美西 美国西部 美國西部 太平洋 pacific",
  "Europe/London": "伦敦 倫敦 英国 英國 london uk",
  "Europe/Berlin": "中欧 中歐 欧洲中部 巴黎 柏林 paris berlin",
  "Europe/Moscow": "莫斯科 moscow",
  "Etc/UTC": "格林尼治 格林威治",
};

/** The offset that a name stands for when clocks show `wall`. */
type Meaning = (wall: number) => number;

const namesOf = cached((language) => {
  const meanings = new Map<string, Meaning>();
  const add = (name: string, meaning: Meaning): void => {
    const key = plainSpelling(name).toLowerCase();
    if (!/\d/.test(key) && !meanings.has(key)) meanings.set(key, meaning);
  };
  for (const zone of ZONES) {
    const format = new Intl.DateTimeFormat(language, { timeZone: zone, timeZoneName: "long" });
    const nameAt = (instant: number): string =>
      format.formatToParts(instant).find(({ type }) => type === "timeZoneName")?.value ?? "";
    const seasonsOf = (year: number): number[] => [Date.UTC(year, 0, 15), Date.UTC(year, 6, 15)];
    // Several countries have given up summer time since 2010.
    for (const sample of [...seasonsOf(2025), ...seasonsOf(2010)]) {
      const name = nameAt(sample);
      add(name, (wall) => {
        const instants = [wall - offsetOfWall(zone, wall) * 60_000, ...seasonsOf(new Date(wall).getUTCFullYear())];
        return offsetAt(zone, instants.find((instant) => nameAt(instant) === name) ?? sample);
      });
    }
  }
  for (const [zone, places] of Object.entries(EVERYDAY))
    for (const place of places.split(" "))
      for (const word of /[a-z]/.test(place) ? [" time"] : ["时间", "時間"])
        add(place + word, (wall) => offsetOfWall(zone, wall));
  return { meanings, pattern: new RegExp(anyOf(meanings.keys()).replaceAll("i̇", "[iİ]"), "i") };
});

/** The longest name of a zone that a text holds in any of some languages. */
export function findZoneName(text: string, wall: number, languages: string[]): (Span & { offset: number }) | undefined {
  const found = languages.flatMap((language) => {
    const { meanings, pattern } = namesOf(language);
    const match = pattern.exec(text);
    const meaning = match && meanings.get(match[0].toLowerCase());
    return meaning ? [{ from: match.index, to: match.index + match[0].length, offset: meaning(wall) }] : [];
  });
  return found.sort((a, b) => b.to - b.from - (a.to - a.from))[0];
}
