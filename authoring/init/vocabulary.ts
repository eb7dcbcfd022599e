// The usual names of keys, and the words by which pages, markup and APIs call the same things.

const WORDS: Record<string, string> = {
  title:
    "title headline heading subject name tit bt titel titre titulo título 标题 標題 题目 題目 名称 名稱 主题 主題 书名 篇名 品名 タイトル",
  subtitle: "subtitle subheading subline subhead untertitel 副标题",
  url: "url link href permalink loc 链接 网址",
  image: "image img thumbnail thumb photo picture pic cover poster 图片 封面",
  date: "date dates datetime when day published pubdate pubtime publishtime created posted issued timestamp lastmod datum termin wann fecha rq sj 日期 时间 時間 日付",
  time: "time times hour hours uhrzeit zeit beginn heure hora",
  updated: "updated modified 更新时间 更新日期",
  deadline: "deadline closing 截止时间 截止日期",
  price: "price cost fee preis prix precio 价格 價格 售价 单价 票价 定价 现价 価格",
  amount: "amount 金额 预算",
  salary: "salary gehalt 薪资 薪酬 月薪 工资",
  place: "place venue location where room city ort wo lieu lugar 地点 地點 场馆 场地 地区 城市 会場",
  address: "address addr adresse 地址",
  summary:
    "summary description desc excerpt abstract intro teaser snippet lead blurb brief dek beschreibung zy 摘要 简介 簡介 描述 概述 说明",
  body: "body content 正文 内容",
  author: "author authors byline by creator writer autor auteur 作者 发布人 发布者 撰稿",
  speaker: "speaker presenter referent 主讲人 报告人 主讲 演讲人 嘉宾",
  organizer: "organizer organiser veranstalter 主办 主办方 主办单位",
  source: "source quelle 来源 來源 出处",
  publisher: "publisher verlag 出版社 发布机构 发文机关 发布单位",
  department: "department dept 部门 单位 学院 院系",
  company: "company employer firma 公司 企业",
  category: "category categories cat genre section kategorie rubrik 分类 分類 类别 類別 栏目",
  type: "type kind typ 类型 類型",
  tags: "tags tag keywords 标签 关键词 关键字",
  status: "status availability 状态 狀態",
  stock: "stock 库存",
  brand: "brand marke 品牌",
  rating: "rating stars score bewertung 评分",
  views: "views hits clicks 浏览 点击 阅读 浏览量 点击量 阅读量 浏览次数 点击数",
  comments: "comments replies 评论 回复 评论数",
  id: "id guid uuid 编号 編號 索引号",
  code: "code 代码",
  sku: "sku 货号",
  reference: "文号 发文字号",
  position: "序号 排名",
  phone: "phone tel telephone telefon 电话 電話",
  email: "email mail 邮箱",
  contact: "contact kontakt 联系人",
  size: "size größe 大小 尺寸 规格",
  weight: "weight gewicht 重量",
};

const NAMES = new Map(
  Object.entries(WORDS).flatMap(([name, words]) => words.split(" ").map((word) => [word, name] as const)),
);
const HAN_ENDINGS = [...NAMES.keys()].filter((word) => /\p{sc=Han}/u.test(word)).sort((a, b) => b.length - a.length);
/** Words that say how a thing is boxed, not what it is. */
const FILLER =
  /^(?:wrap(?:per)?|container|inner|outer|box|block|item|items|list|row|col|cell|card|field|views?|value|text|txt|info|meta|details?|data|label|content|body|main|left|right|top|bottom|header|footer|link|entry|post|el|js|wp|span|div|icon|btn|button|line|small|medium|large|big|bold|primary|secondary|color|style|size|heading|gr[ae]y|h\d|[a-z]|\d+)$/;

export function wordsOf(name: string): string[] {
  return (
    name
      .replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2")
      .replace(/(?<=\p{sc=Han})\s+/gu, "")
      .toLowerCase()
      .match(/[\p{L}\p{N}]+/gu) ?? []
  );
}

export function camelCase(words: string[]): string | undefined {
  const id = words
    .slice(0, 4)
    .map((word, at) => (at > 0 ? word.charAt(0).toUpperCase() + word.slice(1) : word))
    .join("");
  return /^\p{L}/u.test(id) ? id.slice(0, 30) : undefined;
}

/** The usual name for what a label says. A Chinese one names its kind last: 发布日期 is a date. */
export function meaningOfLabel(label: string): string | undefined {
  const text = wordsOf(label.replace(/[(（].*/, "")).join("");
  return NAMES.get(text) ?? NAMES.get(HAN_ENDINGS.find((word) => text.endsWith(word)) ?? "");
}

/** The same for a class or a member. Its last telling word counts: `event-card__venue-name` is a place. */
export function meaningOfHint(hint: string): string | undefined {
  const words = wordsOf(hint.replace(/^.*[a-z]__(?=[a-z])/i, ""));
  const whole = NAMES.get(words.join("")) ?? meaningOfLabel(/\p{sc=Han}/u.test(hint) ? hint : "");
  if (whole) return whole;
  const telling = words.filter((word) => !FILLER.test(word) && !/^(?:at|on)$/.test(word));
  const [last = "", before = ""] = telling.reverse();
  if (last === "name" && before)
    return (
      NAMES.get(before) ?? (/^(?:event|product|item|job|full|display|show|article)$/.test(before) ? "title" : undefined)
    );
  if (last === "title" && before === "sub") return "subtitle";
  return last === "id" && before ? undefined : (NAMES.get(last) ?? (NAMES.get(before) === "date" ? "date" : undefined));
}

/** A class as a key's name, if anything in it tells. */
export function nameFromHint(hint: string): string | undefined {
  const telling = wordsOf(hint.replace(/^.*[a-z]__(?=[a-z])/i, "")).filter((word) => !FILLER.test(word));
  return camelCase(telling.slice(-2));
}
