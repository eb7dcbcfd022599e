/** What a label or a column header says that its value is. */
export type Field = "name" | "when" | "place" | "address" | "posted" | "other";

const whole = (source: string): RegExp => new RegExp(`^(?:${source})$`, "iu");

/** Matched against a label without its spaces, since Chinese pages pad them: 时 间. */
const LABELS: [Field, RegExp][] = [
  [
    "posted",
    whole(
      ".{0,2}(?:发布|發[布佈]|更新|发表|添加|录入|报名|報名|截止|开售|售票|[开啟启][票售]).{0,4}(?:时间|時間|日期)|发布|posted(?:on)?|published|(?:last)?updated|deadline|onsale|veröffentlicht|stand|anmeldeschluss|vorverkauf(?:sstart)?",
    ),
  ],
  [
    "name",
    whole(
      "(?:event|meeting|show)?(?:title|name)|event|meeting|committee|gremium|show|topic|what|titel|veranstaltung|thema|was|.{0,2}(?:题目|題目|主题|主題|名称|名稱|标题)|[剧劇节節]目|讲题|活动|演出|展览|讲座",
    ),
  ],
  [
    "when",
    whole(
      "(?:event|start|meeting)?(?:dates?|times?)(?:(?:[/&,]|and)times?)?|when|datum(?:(?:[/&]|und)(?:uhr)?zeit)?|termine?|wann|(?:uhr)?zeit|zeitraum|laufzeit|(?:veranstaltungs|konzert)?beginn|starts?|begins|doors?(?:open|time)?|einlass|show(?:time)|ende?s?|.{0,2}(?:时间|時間|日期)|展期|[场場]次|日時|quand|fecha",
    ),
  ],
  [
    "place",
    whole(
      "(?:event|meeting|the)?(?:location|venue|place)s?(?:name|details|info(?:rmation)?)?|where|room|space|floor|stage|building|(?:library)?branch|campus|(?:(?:veranstaltungs|spiel|tagungs|sitzungs|ausstellungs|stand|kurs)-?)?orte?(?:derveranstaltung)?|wo|raum|saal|(?:spiel|veranstaltungs)stätte|bühne|treffpunkt|meet(?:ing)?(?:at|point|place)|.{0,4}(?:地点|地點|场馆|場館|场地|場地|场所)(?:venue|place|location)?|(?:[举舉][办辦行]|活[动動]|演出|[会會][议議]|[讲講]座|比[赛賽])地址|[会會][场場]|剧场|展厅|lieu|où|salle|lugar|dónde|luogo|dove|locatie|waar",
    ),
  ],
  [
    "address",
    whole("address|adresse|anschrift|gettingthere|(?!公司|[单單]位|[联聯][系絡]|[办辦]公|[邮郵]寄|通[讯訊]).{0,2}地址"),
  ],
  [
    "other",
    whole(
      "speakers?|host(?:edby)?|presentedby|organi[sz]er|promoter|price|cost|admission|categor(?:y|ies)|genre|type|with|support|line-?up|veranstalter|eintritt|preis|kosten|kategorie|mit|foto|photo|bild|credits?|runningtime|duration|dauer|age(?:s|guidance)?|audience|language|sprache|.{0,2}(?:人|嘉宾|单位|單位|票价|票價|价格|类型|类别)|主[办辦讲]方?|来源|作者|系列",
    ),
  ],
];

export function fieldNamed(label: string): Field | undefined {
  const bare =
    label.length < 32 ? label.replace(/[\s:：?？|｜丨【】[\]]|^[^\p{L}]+|^[一二三四五六七八九]、/gu, "") : "";
  const fieldOf = (word: string): Field | undefined => LABELS.find(([, words]) => words.test(word))?.[0];
  // "Venue / Room" is a label as each of its halves is. Under "Date and place", the date comes first.
  const halves = bare ? label.toLowerCase().split(/[/&]| (?:and|und) /) : [];
  const [first, second] = halves.length === 2 ? halves.map(fieldNamed) : [];
  const isPair = first === second || (first === "when" && second === "place");
  return (bare ? fieldOf(bare) : undefined) ?? (isPair ? first : undefined);
}

/** Labels of places that are names of places too, so that only the markup tells which they are. */
export const ROOM_LABEL = whole(
  String.raw`(?:theat(?:re|er)|auditorium|hall|cinema|library|facility|site|stage|space|building|campus|floor|held at|haus|halle|saal|hörsaal|raum|bühne|gebäude|kino|bibliothek|教室|校区|位置|[\p{L}-]+ (?:location|venue|room(?=:))|(?:venue|meeting|event|street) address|(?:where|wo) [\p{L} ]{2,24}\?) ?[:：]?`,
);

export const TITLE_SEPARATOR = /\s+[|–—·•/»:-]+\s+|[|_｜]|(?<=[\u4e00-\u9fff])-+/;
export const EVENT_WORD =
  /event(?!ual)|calend[ae]r|what.?s.?on|programm|agenda|concert|\bgigs?\b|\bshows?\b|meeting|festival|exhibition|lecture|seminar|workshop|performance|schedule|veranstaltung|kalender|spielplan|termine?\b|konzert|ausstellung|演出|演唱[会會]|音[乐樂][会會]|[讲講]座|展[览覽]|活[动動]|学术报告|报告会|论坛|日程|话剧|赛事/i;
/** A name that says that people meet, where a headline would say what they did. */
export const MEETING_NAME =
  /\b(?:meeting|hearing|session|committee|commission|council|board)(?: \(.*\))?$|^(?:board|committee) o[fn] |sitzung\b|ausschuss$/i;
export const TICKET_WORD =
  /ticket|book now|rsvp|admission|eintritt|vorverkauf|karten|add to calendar|[购購售订门門]票|票[价價]|[报報]名|主讲|报告人/i;
export const LISTING_WORD =
  /\b(?:events|meetings|calendar|schedule|season|programme?|programm)\b|veranstaltungen|kalender|spielplan|[列览程座]表|一览|日历|排期/i;
/** What stands around the time of a forum's post. */
export const POST_WORD =
  /^(?:(?:reply|quote|report|antworten|zitieren|回[复覆]|引用|[举舉][报報])$|(?:joined|posts|messages|replies|beiträge|registriert|注册时间|帖子)(?:$|[:：]| \d))|\b(?:said|wrote):$|^(?:answered|asked|edited|commented) /i;
/** What stands beside the day on which a parcel comes. */
export const DELIVERY_WORD =
  /\b(?:delivery|delivered|shipping|ships|arrives|get it (?:by|between|as soon))\b|lieferung|livr(?:aison|é)|[发發][货貨]|送[达達]/i;
/** Headings above the other events on a detail page. */
export const TEASER_HEADING =
  /\b(?:more|other|related|similar|further) (?:\w+ )?(?:events|shows|concerts)|you (?:may|might)|also like|nearby|in der nähe|recommend|weitere |ähnliche|könnte|empfehl|相[关關]|推[荐薦]|猜你|其他|热门/i;
/** The name of a listing or of a section, never of an event. */
export const SECTION_NAME = whole(
  String.raw`(?:(?:all|our|upcoming|past|current|featured|public|alle|aktuelle|kommende|nächste|unsere|more|weitere) )*(?:events?|shows|concerts|gigs|meetings|exhibitions|(?:events? )?calendar|what['’]?s on|program(?:me?)?|schedule|agenda|listings?|veranstaltung(?:en|skalender)|kalender|spielplan|termine|konzerte|home|startseite|news|search results?|newsletter|contact|kontakt|details?|informations?|description|tickets?|overview|übersicht|show ?times|performances|(?:key|event|meeting|practical) (?:details|info(?:rmation)?)|vorstellungen)(?: (?:list|calendar|\d{4}))?|` +
    "(?:近期|最新|全部|学术|热门)?(?:演出|活动|讲座|展览|报告|通知)(?:信息|列表|预告|日历|安排|详情|公告|通知)?|首页",
);
/** Buttons and badges. */
export const STOCK_PHRASE = whole(
  String.raw`\P{L}*(?:(?:buy|get|book|find|free|zu den|zum|view|see|read|learn|find out|event|more|mehr|weitere) )*(?:tickets?|more|now|facility|info(?:s|rmation(?:en)?)?|details?|mehr|event|erfahren|lesen|weiterlesen|karten|kaufen|register|rsvp|sold out|ausverkauft|cancell?ed|postponed|abgesagt|verlegt|verschoben|free|free entry|eintritt frei|add to calendar|ical|ics|google calendar|share|agenda|minutes|today|tomorrow|tonight|heute|morgen|new|neu|book|buy|reserve|sign up|watch|download|print|save|back|buchen|reservieren|anmelden|zurück|teilen|drucken|merken)(?:\P{L}+(?:tickets?|info|kaufen|find out more))?\P{L}*|` +
    String.raw`\P{L}*(?:立即|我要|查看|在线|了解)?(?:购票|购买|预订|预约|报名|详情|更多|售票中|预售|已售罄|已结束|进行中|选座)\P{L}*`,
);

/** Words that authors of any site put in class names. */
export const HINTS = {
  name: /title|titel|headline|heading|name\b|summary$|\btit\b/i,
  notName:
    /sub-?_?(?:title|titel|head|line)|support|desc|excerpt|teaser-?text|categor|genre|\btags?\b|label|badge|price|btn|button|speaker|author|organi|status|presenter|promoter|kicker|(?:over|top|pre)-?(?:line|title)/i,
  day: /da(?:y|te|tum)|\btag\b/i,
  posted: /publish|posted|updated|modified|post-?(?:date|meta)|entry-date|byline|pub-?(?:date|time)|comment/i,
};
