import { messageOf, UsageError } from "../../engine/errors.ts";
import { readCsv } from "../keys/csv.ts";
import { codeIn } from "./columns.ts";
import { fold } from "./fold.ts";
import { pattern, TermFinder } from "./spans.ts";

export interface Share {
  code: string;
  name: string;
}

export interface KnownName {
  /** Null for a short name that several companies share. */
  code: string | null;
  /** A full name counts anywhere, a short one only where a word starts, and an ordinary word only if it stands apart. */
  kind: "full" | "short" | "ordinary";
}

const CODE_COLUMNS = ["code", "symbol", "代码", "股票代码", "证券代码", "A股代码"];
const NAME_COLUMNS = ["name", "名称", "简称", "股票名称", "股票简称", "证券名称", "证券简称", "A股简称"];
const STATUS_PREFIX = /^S?\*?ST/;
const PLACE = pattern`^${"中国 上海 北京 深圳 贵州 云南 山东 山西 江苏 浙江 广东 四川 青岛 重庆 宁波 安徽 河南 湖南 泸州"}(?=..$)`;
/** An ending that this many listed names have is a line of business (科技, 药业), which short names leave out. */
const COMMON_ENDING = 3;

export function parseShares(text: string, file: string): Share[] {
  const refuse = (problem: string): UsageError => new UsageError("shares", `${file}: ${problem}`);
  let rows: Record<string, string>[];
  try {
    rows = readCsv(text, [...CODE_COLUMNS, ...NAME_COLUMNS]);
  } catch (error) {
    throw refuse(messageOf(error));
  }
  const [codeColumn, nameColumn] = [CODE_COLUMNS, NAME_COLUMNS].map((names) =>
    names.find((name) => rows[0]?.[name] !== undefined),
  );
  if (!codeColumn || !nameColumn)
    throw refuse('it needs a header with the columns "code" and "name", and a share below');
  return rows.map((row) => {
    const [written, name] = [row[codeColumn] ?? "", (row[nameColumn] ?? "").replace(/[\s\p{Cc}]/gu, "")];
    const code = codeIn(written) ?? withoutMarket(written);
    if (!code || !name) throw refuse(`"${written},${name}" is not a code and a name; write it as 600519,贵州茅台`);
    return { code, name };
  });
}

/** sh600519, 600519.SH or 700.HK. */
function withoutMarket(cell: string): string | undefined {
  const [, prefix, digits, suffix] =
    /^[\s='"]*(?:(S[HZ]|BJ|HK)\.?)?(\d{1,6})(?:\.([A-Z]{2}))?[\s"]*$/.exec(fold(cell)) ?? [];
  return digits?.padStart((prefix ?? suffix) === "HK" ? 5 : 6, "0");
}

/** The listed companies, under their names and the shorter ones that people use. */
export class ShareList {
  readonly codes: ReadonlySet<string>;
  /** The last two characters of many names. They help to recognise a company that the list lacks. */
  readonly endings: ReadonlySet<string>;
  readonly names: TermFinder<KnownName>;
  /** The short names that are also ordinary words. With 股份 after it, such a word is a company's earlier name. */
  readonly wordStems = new Set<string>();

  /** `ordinaryWords` are never taken as short names. Of two shares with one name, the later wins. */
  constructor(
    shares: Share[],
    readonly ordinaryWords: ReadonlySet<string>,
  ) {
    const listed = shares.map(({ code, name }) => ({ code, name: fold(name) }));
    this.codes = new Set(listed.map(({ code }) => code));
    const counts = new Map<string, number>();
    for (const { name } of listed) counts.set(name.slice(-2), (counts.get(name.slice(-2)) ?? 0) + 1);
    this.endings = new Set([...counts].filter(([, count]) => count >= COMMON_ENDING).map(([ending]) => ending));

    const names = new Map<string, KnownName>();
    for (const { code, name } of listed)
      for (const short of shortNamesOf(name, this.endings)) {
        const isShared = names.has(short) && names.get(short)?.code !== code;
        if (ordinaryWords.has(short)) this.wordStems.add(short);
        else names.set(short, { code: isShared ? null : code, kind: "short" });
      }
    for (const { code, name } of listed)
      names.set(name, { code, kind: ordinaryWords.has(name) ? "ordinary" : name.length > 2 ? "full" : "short" });
    this.names = new TermFinder(names);
  }
}

/** 宝钢股份 is 宝钢, 贵州茅台 is 茅台, 万科A is 万科, and *ST国华 is 国华. */
function shortNamesOf(name: string, endings: ReadonlySet<string>): string[] {
  const bare = name.replace(STATUS_PREFIX, "").replace(/-?[ABUWD]+$/, "");
  const stem = bare.length === 4 || endings.has(bare.slice(-2)) ? bare.slice(0, -2) : "";
  return [bare, stem, bare.replace(PLACE, "")].filter(
    (short) => short !== name && /^\p{sc=Han}{2,}$/u.test(short) && !endings.has(short),
  );
}
