import { cached } from "./cache.ts";

/** Hours east of UTC, or a zone whose offset changes with the season. */
const MEANINGS: [number | string, string][] = [
  [-11, "SST"],
  [-10, "HST HAST"],
  [-9, "AKST HDT HADT"],
  [-8, "PST AKDT HNP"],
  [-7, "MST PDT HAP HNR"],
  [-6, "MDT HAR HNC"],
  [-5, "EST CDT COT PET HNE HAC"],
  [-4, "AST EDT CLT VET BOT HAE HNA"],
  [-3.5, "NST"],
  [-3, "ADT ART BRT CLST UYT HAA"],
  [-2.5, "NDT"],
  [-2, "BRST"],
  [0, "Z UT UTC GMT WET WEZ"],
  [1, "BST CET MET MEZ SEČ WEST WESZ WAT"],
  [2, "CEST CEDT MEST MESZ SELČ EET OEZ CAT SAST"],
  [3, "EEST OESZ MSK МСК EAT IDT TRT TSİ"],
  [3.5, "IRST"],
  [4, "GST MSD"],
  [5, "PKT"],
  [5.5, "IST"],
  [5.75, "NPT"],
  [7, "ICT WIB"],
  [8, "HKT SGT MYT PHT AWST WITA BJT"],
  [9, "JST KST WIT"],
  [9.5, "ACST"],
  [10, "AEST"],
  [10.5, "ACDT"],
  [11, "AEDT"],
  [12, "NZST"],
  [13, "NZDT"],
  ["America/New_York", "ET"],
  ["America/Chicago", "CT"],
  ["America/Denver", "MT"],
  ["America/Los_Angeles", "PT"],
  ["Australia/Sydney", "AET"],
  ["Pacific/Auckland", "NZT"],
];

/** Where an abbreviation means something else: the zones there, the languages there, and its hours east of UTC. */
const ELSEWHERE: [string, RegExp, RegExp, number][] = [
  ["CST", /Shanghai|Chongqing|Harbin|Hong_?Kong|Macau|Taipei|Singapore|Urumqi|PRC|ROC/i, /^zh/, 8],
  ["CST", /Havana/, /-CU$/, -5],
  ["CDT", /Havana/, /-CU$/, -4],
  ["IST", /Dublin/, /-IE$/, 1],
  ["IST", /Jerusalem/, /^he|-IL$/, 2],
  ["BST", /Dhaka/, /^bn|-BD$/, 6],
  ["PST", /Manila/, /^fil|-PH$/, 8],
  ["SST", /Singapore/, /-SG$/, 8],
  ["AST", /Riyadh|Kuwait|Baghdad|Qatar|Bahrain|Aden/, /^ar/, 3],
];

const meaningOf = cached((name) => MEANINGS.find(([, names]) => names.split(" ").includes(name))?.[0]);

/** Minutes east of UTC, or a zone. The task's zone and the page's language choose among several meanings. */
export function readAbbreviation(name: string, timezone = "", language = ""): number | string | undefined {
  const local = ELSEWHERE.find(
    ([other, zones, languages]) => other === name && (zones.test(timezone) || languages.test(language)),
  );
  // China and North America both write CST, so it takes some sign to choose, and none against it.
  if (name === "CST" && local && /-(?:US|CA|MX)$/.test(language) && !language.startsWith("zh")) return undefined;
  const meaning = local?.[3] ?? (name === "CST" && (timezone || language) ? -6 : meaningOf(name));
  return typeof meaning === "number" ? meaning * 60 : meaning;
}
