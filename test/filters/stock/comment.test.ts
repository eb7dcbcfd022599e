import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { readComment } from "../../../filters/stock/comment.ts";
import { prepareResources } from "../../../filters/stock/resources.ts";

const resources = prepareResources({}, ".")();
const read = (text) => readComment(text, resources);
const first = (text) => read(text)[0];

test("reads every key of a comment", () => {
  const text = "贵州茅台(600519)放量突破年线，可逢低吸纳";
  expect(read(text)).toEqual([
    {
      code: "600519",
      name: "贵州茅台",
      feature1: "放量",
      feature2: "突破年线",
      features: ["放量", "突破年线"],
      trend: "up",
      advice: "可逢低吸纳",
      action: "buy",
      condition: null,
      text,
    },
  ]);
});

describe("action", () => {
  const cases = {
    buy: [
      "底部放量，可少量跟进",
      "回调到18元附近再买",
      "别追高，逢低介入",
      "静等12.35加仓",
      "兄弟们准备建仓吧",
      "每一次急跌都是加仓良机",
      "主力已经进场，建议跟进",
      "不要犹豫果断买入",
      "如果站稳半年线，可以介入",
      "我觉得现在可以建仓了",
      "维持“增持”评级",
      "评级由中性上调至买入",
      "急跌之后是建仓的最佳时间",
      "再不上车就晚了",
      "缩量之后可考虑，设好8元的止损",
      "某某证券-格力电器-000651-空调销量回升-260301 优于大市",
    ],
    sell: [
      "反弹无力，逢高减磅",
      "若跌破20日均线则止损",
      "基本面恶化，不宜长期持有",
      "该跑就跑",
      "手里有的卖就行了",
      "现在卖出还能少亏一些本金",
      "冲不过去随时准备减仓",
      "再有反弹我会选择离场",
      "建议全仓卖出",
      "不建议加仓，若再冲高可减仓",
      "先卖出观望",
      "券商股还不是长期持有的品种",
      "如果是我我宁愿离场",
      "下调至跑输行业评级",
    ],
    hold: [
      "趋势完好，持股观望",
      "不着急卖出",
      "没必要在这个位置割肉",
      "箱体内高抛低吸",
      "止损位设在12.5元",
      "不破年线可持有",
      "继续持有，若跌破15元则止损",
      "不要卖，拿着",
      "没有卖出的理由",
      "庄家震仓坚定持有",
      "用保护性止损来锁住成果",
      "问题不大继续持有",
      "上周在9元建议卖出，现在可以先持有",
      "既然已经买了当然继续持有",
    ],
    watch: [
      "建议没有建仓的不要追涨",
      "大盘不稳，仓位不宜过重",
      "涨幅已大，不宜追高",
      "不建议介入",
      "不建议在这只票上继续补仓",
      "追高风险较大",
      "现在不是买入时机",
      "可逢低关注",
      "等企稳了再买",
      "暂不介入，若突破30元再买入",
      "千万别买",
      "最好不在高位买入",
      "警惕冲高回落",
      "方向明朗后再介入",
      "等待缩量，再进场",
      "不要追涨是明智的",
      "冲不过去那就观望了",
      "这个位置不建议做空",
      "它不是好的投资选择",
    ],
    null: [
      "",
      "今天天气不错",
      "机构减仓明显",
      "他持有大量筹码",
      "又在忽悠散户赶紧买入",
      "难道还要补仓",
      "北向资金持续加仓",
      "我已加仓",
      "昨天清仓了",
      "今天加仓500股",
      "现在可以买入吗",
      "要不要割肉",
      "减仓还是加仓要看大盘",
      "散户总是一涨就卖",
      "7.36元买入",
      "7.3买入",
      "持股8个月",
      "上周清仓了，全仓买进",
      "反弹时不会给你买入的机会",
      "关注人数上升",
      "帖子发不出来",
      "公司推出员工持股计划",
      "大股东拟减持不超过2%",
      "买入的人都被套了",
      "市场观望情绪浓厚",
      "支撑在8元，压力在9.5元",
      "急用的钱建议取出来",
      "盈利15%离场",
      "加仓比亚迪后就跌",
      "割肉导致亏损",
    ],
  };
  test.each(Object.entries(cases).flatMap(([action, texts]) => texts.map((text) => [text, action])))(
    "%s is %s",
    (text, action) => expect(String(first(text).action)).toBe(action),
  );
});

test.each([
  ["涨幅已大，不宜追高", "不宜追高", null],
  ["若跌破20日均线则止损", "止损", "若跌破20日均线"],
  ["如果放量站上10元，可以介入", "可以介入", "如果放量站上10元"],
  ["跌破9.5元止损", "止损", "跌破9.5元"],
  ["不破年线可持有", "可持有", "不破年线"],
  ["如果大盘走好就会补涨，继续持有", "继续持有", null],
  ["已经跌破年线，建议减仓", "建议减仓", null],
])("%s advises %s on the condition %s", (text, advice, condition) => {
  expect(first(text)).toMatchObject({ advice, condition });
});

test.each([
  ["MACD金叉，均线多头排列", "up", ["金叉", "多头排列"]],
  ["跌破了60日均线", "down", ["跌破了60日均线"]],
  ["短期突破年线的可能性不大", "flat", ["短期突破年线的可能性不大"]],
  ["缩量横盘", "flat", ["缩量", "横盘"]],
  ["连续大跌之后，短线有望反弹", "up", ["连续大跌", "有望反弹"]],
  ["长线看涨，短线将回调", "down", ["看涨", "回调"]],
  ["走势不是很好", "down", ["走势不是很好"]],
  ["股价从9元回升至12元", "up", ["回升"]],
  ["还不能确定见底", null, ["见底"]],
  ["守住9元则看涨", null, ["看涨"]],
  ["结束了三周的反弹", null, ["反弹"]],
  ["尚未突破平台", null, ["尚未突破平台"]],
  ["若跌破年线则止损", null, ["跌破年线"]],
  ["净利润大幅增长", null, ["净利润大幅增长"]],
  ["智能硬件ODM头部厂商", null, []],
  ["本来可以涨停", null, ["涨停"]],
  ["没人敢拉，涨不了", "down", ["涨不了"]],
  ["业绩超出预期，关注底部反转，毛利率企稳 维持买入评级", null, ["业绩超出预期", "毛利率企稳"]],
  ["跌破，均线", null, ["跌破"]],
  ["今天跌破了3100点", "down", ["跌破了3100点"]],
  ["仍未摆脱弱势", "down", ["未摆脱弱势"]],
  ["上升通道已被破坏", null, ["上升通道"]],
  ["从技术面上看没有信号", null, []],
  ["每次回调都是好机会", null, ["回调"]],
  ["在下跌的时候要冷静", null, ["下跌"]],
  ["经常暴涨暴跌", null, ["暴涨暴跌"]],
  ["连续三天上涨", "up", ["连续三天上涨"]],
  ["上升乏力", "down", ["上升乏力"]],
  ["涨势趋缓", "flat", ["涨势趋缓"]],
  ["还没有止跌", "down", ["没有止跌"]],
  ["三家机构买入", null, ["机构买入"]],
  ["去年的调整过程中基金很活跃", null, ["调整"]],
  ["围绕年线震荡", "flat", ["围绕年线震荡"]],
  ["渠道持续拓展，成本大降 维持买入评级", null, ["渠道持续拓展", "成本大降"]],
])("%s has the trend %s and the features %j", (text, trend, features) => {
  expect(first(text)).toMatchObject({ trend, features });
});

test.each([
  ["sh600519走强", "600519", null],
  ["600519.SH走强", "600519", null],
  ["000001 平安银行 走强", "000001", "平安银行"],
  ["平安银行走强", "000001", "平安银行"],
  ["茅台走强", "600519", "茅台"],
  ["工行走强", "601398", "工行"],
  ["看来茅台要走强", "600519", "茅台"],
  ["昨天岚禾环保涨停", null, "岚禾环保"],
  ["看好雪人股份", null, "雪人股份"],
  ["清仓丰禾种业", null, "丰禾种业"],
  ["用友走强", "600588", "用友"],
  ["两大银行走强", null, null],
  ["盘中再创新高", null, null],
  ["其中行业龙头走强", null, null],
  ["万科走强", "000002", "万科"],
  ["*ST国华跌停", "000004", "*ST国华"],
  ["ST国华跌停", "000004", "ST国华"],
  ["*ST某甲跌停", null, "*ST某甲"],
  ["600999青禾科技走强", "600999", "青禾科技"],
  ["青禾园（600001）走强", "600001", "青禾园"],
  ["腾讯控股(00700.HK)走强", "00700", "腾讯控股"],
  ["中信证券：给予比亚迪买入评级", "002594", "比亚迪"],
  ["中信证券放量上涨", "600030", "中信证券"],
  ["中信证券认为市场将震荡", null, null],
  ["20260301收盘，260302再看", null, null],
  ["成交600519手，指数3000.600519", null, null],
  ["机器人板块走强", null, null],
  ["机器人(300024)走强", "300024", "机器人"],
])("%s is about %s %s", (text, code, name) => {
  expect(read(text)).toMatchObject([{ code, name }]);
});

test.each([
  ["600036可继续持有；000002已破位，建议止损", "600036 hold, 000002 sell"],
  ["招商银行和平安银行可以低吸", "600036 buy, 000001 buy"],
  ["招商银行走强，万科A横盘，都可以持有", "600036 hold, 000002 hold"],
  ["招商银行横盘，比亚迪可以买入", "600036 null, 002594 buy"],
  ["建议卖出万科A买入比亚迪", "000002 sell, 002594 buy"],
  ["贵州茅台走强，茅台可以持有", "600519 hold"],
  ["600036 招商银行 持有 000001 平安银行 减仓", "600036 hold, 000001 sell"],
])("%s gives %s", (text, expected) => {
  const rows = read(text).map(({ code, action }) => `${code} ${action}`);
  expect(rows.join(", ")).toBe(expected);
});

test("reads traditional and full-width characters, and gives the words as written", () => {
  expect(first("貴州茅臺（６００５１９）跌破年線，不建議買入")).toMatchObject({
    code: "600519",
    name: "貴州茅臺",
    features: ["跌破年線"],
    advice: "不建議買入",
    action: "watch",
  });
});

test("reads a very long text in parts that end with a sentence", () => {
  const rows = read(`${"比亚迪走强，可以持有。".repeat(300)}万科A破位，减仓。`);
  expect(rows.map(({ code, action }) => `${code} ${action}`)).toEqual(["002594 hold", "002594 hold", "000002 sell"]);
  expect(rows[0].text).toMatch(/^比亚迪.*。$/);
});

test("whatever the text, the words of a row are in it", () => {
  const pieces = "茅台 600519 万科A *ST 若 跌破 年線 不宜 买入 止损 ， 。 我 😀 ㈱ ß 12.5 - ( 评级 都".split(" ");
  const texts = fc.array(fc.oneof(fc.constantFrom(...pieces), fc.string({ maxLength: 2 })), { maxLength: 25 });
  const property = fc.property(texts, (parts) => {
    for (const { name, advice, action, condition, features, text } of read(parts.join(""))) {
      for (const words of [name, advice, condition, ...features].filter((words) => words !== null)) {
        expect(words).not.toBe("");
        expect(text).toContain(words);
      }
      expect(advice === null).toBe(action === null);
    }
  });
  fc.assert(property, { seed: 6, numRuns: 500 });
});
