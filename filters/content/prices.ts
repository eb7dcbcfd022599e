import { toNumber } from "../keys/numbers.ts";

export interface Price {
  price: number;
  /** An ISO 4217 code. */
  currency: string | null;
}

/** What a sign that several currencies share is read by. */
export interface Market {
  url: string;
  language: string;
}

const SIGNS: Record<string, string> = {
  US$: "USD",
  CA$: "CAD",
  C$: "CAD",
  AU$: "AUD",
  A$: "AUD",
  NZ$: "NZD",
  HK$: "HKD",
  NT$: "TWD",
  S$: "SGD",
  R$: "BRL",
  "€": "EUR",
  "£": "GBP",
  "₹": "INR",
  "₩": "KRW",
  "₽": "RUB",
  "₺": "TRY",
  zł: "PLN",
  円: "JPY",
  RMB: "CNY",
};
const DOLLARS: Record<string, string> = { ca: "CAD", au: "AUD", nz: "NZD", sg: "SGD", hk: "HKD", tw: "TWD", mx: "MXN" };
const CODES = "USD|EUR|GBP|CHF|CAD|AUD|NZD|CNY|RMB|JPY|HKD|SEK|NOK|DKK|PLN|INR";
const AMOUNT = String.raw`\d{1,3}(?:[,.'\u00a0\u202f]\d{2,3})+(?!\d)(?:[.,]\d\d?)?|\d+(?:[.,]\d\d?)?`;
const WRITTEN = new RegExp(
  `(?<before>(?:\\b(?:US|CA?|AU?|NZ|HK|NT|S|R) ?)?\\$|[€£¥￥₹₩₽₺]|\\b(?:${CODES}))\\s?(?<amount>${AMOUNT})(?: ?(?<code>${CODES})\\b)?` +
    `|(?<![\\d.,])(?<leading>(?:\\d{1,3} (?=\\d{3}))?(?:${AMOUNT}))\\s?(?<after>[€元円₽](?!\\s?\\d)|zł|(?:${CODES})\\b)`,
  "u",
);

function currencyOf(sign: string, { url, language }: Market): string {
  const country = /^\w+:\/\/[^/]+\.([a-z]{2})(?:[:/]|$)/.exec(url)?.[1] ?? "";
  const dollar = DOLLARS[country] ?? DOLLARS[language.slice(3, 5)];
  if (sign === "$") return dollar ?? "USD";
  if (sign === "元") return dollar === "TWD" || dollar === "HKD" ? dollar : "CNY";
  if (sign === "¥" || sign === "￥") return country === "jp" || language.startsWith("ja") ? "JPY" : "CNY";
  return SIGNS[sign] ?? sign;
}

/** A price has at most two decimals, so a mark before three digits parts thousands, whichever mark it is. */
export function amountOf(written: string): number | undefined {
  const amount = toNumber(written, /,\d\d?\D*$|\d\.\d{3}\D*$/.test(written) ? "," : ".");
  return typeof amount === "number" ? amount : undefined;
}

/** The first amount of money in a text. */
export function priceIn(text: string, market: Market): Price | undefined {
  const { before, amount, code, leading, after } = WRITTEN.exec(text)?.groups ?? {};
  const price = amountOf(amount ?? leading ?? "");
  if (price === undefined) return undefined;
  return { price, currency: currencyOf((code ?? before ?? after ?? "").replace(" ", ""), market) };
}
