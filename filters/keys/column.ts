// A key's values on one page settle what each of them leaves open, such as the order of day and month.
import type { DayOrder } from "../../dates/day-order.ts";
import { ordersOfTexts } from "../../dates/read-date.ts";
import { once } from "../../engine/lazy.ts";
import { isDateType, isNumberType } from "../../rdf/key-types.ts";
import type { KeyPlan } from "../../rdf/plan.ts";
import { bracketsOfTexts, type ColumnMark, markOfTexts } from "./numbers.ts";

/** Each is worked out only when a value needs it. */
export interface Column {
  orders: () => DayOrder[];
  mark: () => ColumnMark;
  /** The mark of all the filter's numbers. */
  pageMark: () => ColumnMark;
  /** Some of a spreadsheet's serial days have a time, so a whole one is midnight. */
  hasSerialTimes: () => boolean;
  brackets: () => "some" | "all" | undefined;
}

/** `textsOf` gives what a key finds in every row, before it is converted. */
export function columnOf(key: KeyPlan, keys: KeyPlan[], textsOf: (key: KeyPlan) => string[]): Column {
  const own = once(() => textsOf(key));
  const isAlike = ({ type, format, decimal }: KeyPlan): boolean =>
    isDateType(key.type) ? isDateType(type) && !format : isNumberType(type) && !decimal;
  const all = (): string[] => keys.filter(isAlike).flatMap((each) => (each === key ? own() : textsOf(each)));
  return {
    orders: once(() => {
      const orders = ordersOfTexts(own());
      const shared = orders.length > 1 ? ordersOfTexts(all()) : orders;
      return shared.length > 0 ? shared : orders;
    }),
    mark: once(() => markOfTexts(own())),
    pageMark: once(() => markOfTexts(all())),
    hasSerialTimes: once(() => own().some((text) => /^\d{5}[.,]\d+$/.test(text))),
    brackets: once(() => bracketsOfTexts(own())),
  };
}
