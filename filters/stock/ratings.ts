import type { Use } from "./reports.ts";
import { pattern } from "./spans.ts";

const RATING_AFTER = /^["”」'’)]?(?:-?[AB])?["”」]?的?(?:投资)?评级/;
const RATING_BEFORE = pattern`${"给予 给与 予以 首予 维持 重申 上调至 下调至 调高至 调低至 调整为 上调为 下调为 评级为 评级至 评级 评为"}["“「'‘]?(?:强烈|谨慎|审慎)?$`;
const CHANGE_NOTE = /^\((?:首次|维持|上调|下调|调高|调低)/;
const REPORT = /评级|研报|点评|报告|(?:证券|国际|控股)[^,。]{0,4}[-:]|-\d{6,8}\s/;

/** In 由买入下调至中性, the first rating no longer holds. */
export const isFormerRating = ({ before }: Use): boolean => /[由从]["“「]?$|(?:前次|上次|原)评级/.test(before);

/** Whether a term is a broker's rating. One that `canOnlyRate` is also taken from a table's cell of its own. */
export function isRating({ before, after, clause }: Use, comment: string, canOnlyRate: boolean): boolean {
  if (RATING_AFTER.test(after)) return true;
  if (RATING_BEFORE.test(before)) return after.length < 2 || /^["”」(]/.test(after);
  if (before !== "") return false;
  if (CHANGE_NOTE.test(after)) return true;
  const isSetOff = after === "" && /[\s:】-]/.test(comment.charAt(clause.start - 1));
  return isSetOff && (canOnlyRate || REPORT.test(comment));
}
