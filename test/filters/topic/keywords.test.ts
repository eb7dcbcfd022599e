import { expect, test } from "vitest";
import Keywords from "../../../filters/topic/keywords.ts";
import { runClass } from "../../support/filter-class.ts";

const thread = ({ title, site, declared, frame, signature, posts }) => `
  <title>${title} - ${site}</title><meta name="keywords" content="${declared}">
  <nav><a href="/">${site}</a></nav><h1>${title}</h1>
  ${posts
    .map(
      (post, index) => `<div class="${index ? "reply" : "post"}"><div>${frame(index)}</div><div>${post}</div>
        ${index ? "" : `<div class="signature">${signature}</div>`}</div>`,
    )
    .join("")}`;

test.each([
  {
    title: "Inverter trips at noon",
    site: "Handyfolk",
    declared: "plumbing, inverter",
    frame: (index) => `Veteran member, joined in ${2010 + index}. Reputation: ${index * 7}.`,
    signature: "Motorcycles forever, motorcycles always, and motorcycles again.",
    posts: [
      "My inverter shuts down on sunny days, and I cannot see why it does.",
      "Check the grid voltage, since a high voltage will make it disconnect.",
      "Same here. The utility lowered the voltage at the transformer, and that cured it.",
    ],
    wanted: ["inverter", "voltage"],
    unwanted: /plumbing|veteran|reputation|motorcycles|handyfolk/i,
  },
  {
    title: "逆变器中午跳闸",
    site: "巧手论坛",
    declared: "装修,逆变器",
    frame: (index) => `金牌会员，积分 ${index * 7}，发表于 2026-03-0${index + 1}。`,
    signature: "摩托车万岁，摩托车永远，还是摩托车。",
    posts: [
      "我家的逆变器一到晴天就停机，不知道是什么原因。",
      "先量一下电网电压，电压过高就会断开。",
      "我也遇到过，供电局调低了变压器的电压就好了。",
    ],
    wanted: ["逆变器", "电压"],
    unwanted: /装修|会员|积分|摩托车|论坛/,
  },
])("a thread's keywords come from its replies too, and not from its frame: $title", async (page) => {
  const { rows } = await runClass(new Keywords(), thread(page), { contentType: "text/html" });
  const keywords = rows.map(({ keyword }) => keyword);
  expect(keywords).toEqual(expect.arrayContaining(page.wanted));
  expect(keywords.join()).not.toMatch(page.unwanted);
});
