import fc from "fast-check";
import { expect, test } from "vitest";
import { briefsOf, page, site } from "./support.ts";

async function whenOf(text, lang) {
  const [row = ""] = await briefsOf(page(`<h1>Recital</h1><p>When: ${text}</p><p>Where: Remise</p>`, { lang }));
  return row.split(" | ")[1];
}

test.each([
  ["en", "Friday, March 6th, 2026 at 7:30 p.m.", "2026-03-06 19:30"],
  ["en", "Mar 6 @ 11-1pm", "2026-03-06 11:00 → 2026-03-06 13:00"],
  ["en", "March 6 - 7pm", "2026-03-06 19:00"],
  ["en", "6 March, noon", "2026-03-06 12:00"],
  ["en", "6 March 8pm (doors 7pm)", "2026-03-06 20:00"],
  ["en", "March 6–8, 2026", "2026-03-06 → 2026-03-08"],
  ["en", "Fri 6 – Sun 8 Mar", "2026-03-06 → 2026-03-08"],
  ["en", "28 Dec – 3 Jan 2027", "2026-12-28 → 2027-01-03"],
  ["en", "1 September – 15 March", "2025-09-01 → 2026-03-15"],
  ["en", "March 6, 2026 8:00 pm - March 8, 2026 5:00 pm", "2026-03-06 20:00 → 2026-03-08 17:00"],
  ["en", "Friday 5 March", "2027-03-05"],
  ["en-US", "04/05/2026", "2026-04-05"],
  ["en-GB", "04/05/2026", "2026-05-04"],
  ["en-US", "25/05/26", "2026-05-25"],
  ["en", "31 February 2026", undefined],
  ["en", "until 6 March", undefined],
  ["de", "Fr., 6. März 2026, 19.30 Uhr", "2026-03-06 19:30"],
  ["de", "06.–08.03.26", "2026-03-06 → 2026-03-08"],
  ["de", "Fr 06.03 20h", "2026-03-06 20:00"],
  ["de", "06.03. - 19 Uhr", "2026-03-06 19:00"],
  ["de", "6.3.2026 von 10 bis 12 Uhr", "2026-03-06 10:00 → 2026-03-06 12:00"],
  ["zh", "２０２６年３月６日（星期五）晚７点半", "2026-03-06 19:30"],
  ["zh", "二〇二六年三月十五日下午三点", "2026-03-15 15:00"],
  ["zh", "3月6日-8日", "2026-03-06 → 2026-03-08"],
  ["zh", "3月6日 18:30入场 19:30开演", "2026-03-06 19:30"],
  ["fr", "vendredi 6 mars 2026 à 20h30", "2026-03-06 20:30"],
  ["es", "6 de marzo de 2026", "2026-03-06"],
  ["pl", "6 marca 2026, 19:00", "2026-03-06 19:00"],
  ["ru", "6 марта 2026", "2026-03-06"],
  ["no-such_language!", "6 March 2026", "2026-03-06"],
])("reads %s %s", async (lang, text, when) => {
  expect(await whenOf(text, lang)).toBe(when);
});

test("gives only named rows with real dates, whatever the markup", async () => {
  const pieces =
    "<div>|</div>|<li>|<h3>|</h3>|<table><tr>|<td>|<br>|<a href=/e>|</a>|Wren|Old Hall|时间：|地点：|6 March|29.02.|31|May 2026|Fr|24:00|8pm| – ".split(
      "|",
    );
  const check = async (parts) => {
    for (const { name, start, end } of await site().read(parts.join(""))) {
      expect(name).toMatch(/\S/);
      expect(Date.parse(start)).not.toBeNaN();
      expect((end ?? start).slice(0, 10) >= start.slice(0, 10)).toBe(true);
    }
  };
  await fc.assert(fc.asyncProperty(fc.array(fc.constantFrom(...pieces), { minLength: 20, maxLength: 80 }), check), {
    seed: 5,
    numRuns: 200,
  });
});
