import { expect, test } from "vitest";
import { bandsOf, NEAR, packSketch, similarity, sketchOf, unpackSketch } from "../../../services/review/sketch.ts";
import { prose } from "./support.ts";

const FAIR =
  "本市图书馆将于下周六举办春季旧书交换会，读者可以携带保存完好的图书到一楼大厅登记，每本书换取一张交换券。" +
  "活动当天还有两场讲座，分别介绍古籍修复和儿童阅读，现场名额有限，请提前在服务台预约。";
const TRADITIONAL =
  "本市圖書館將於下週六舉辦春季舊書交換會,讀者可以攜帶保存完好的圖書到一樓大廳登記,每本書換取一張交換券." +
  "活動當天還有兩場講座,分別介紹古籍修復和兒童閱讀,現場名額有限,請提前在服務台預約.";
const CLOSED =
  "本市图书馆因为线路检修将于下周一闭馆一天，读者借阅的图书如果当天到期可以顺延归还，不收取滞纳金。" +
  "门口的自助还书机照常开放，电子资源不受影响，给大家带来的不便敬请谅解，如有疑问请致电服务台。";

test.each([
  ["framed by another site", FAIR, `（转载自晚报）${FAIR}责任编辑：王明`, true],
  ["in traditional characters", FAIR, TRADITIONAL, true],
  ["in capitals, cut short", prose("a"), prose("a").toUpperCase().slice(0, 330), true],
  ["on the same subject", FAIR, CLOSED, false],
  ["quoted in a far longer one", prose("a"), [..."abcdefgh"].map(prose).join(" "), false],
])("a story %s", (_, first, second, isNear) => {
  const [a, b] = [sketchOf(first), unpackSketch(packSketch(sketchOf(second)))];
  const sharesBand = bandsOf(a).some((band) => bandsOf(b).includes(band));
  expect(sharesBand && similarity(a, b) >= NEAR).toBe(isNear);
});

test("a short text is like no other", () => {
  expect(sketchOf("Sold out. Please come back tomorrow.")).toBeUndefined();
});
