// What the wording of a short text says about its being a place.
import { widthOf } from "./text.ts";

/** Finds any of some alternatives as whole words. Unlike `\b`, it knows that ä and é are letters. */
const words = (source: string): string => String.raw`(?<![\p{Ll}\p{Lu}])(?:${source})(?![\p{Ll}\p{Lu}])`;
const pattern = (...sources: string[]): RegExp => new RegExp(sources.join("|"), "iu");

/** A building that holds its own events, so that a site of this name is about one place. */
const HOUSES = [
  words(
    "hall|theat(?:re|er)|théâtre|teatro|playhouse|opera house|hippodrome|arena|stadium|auditorium|ballroom|gallery|museum|musée|museo|church|cathedral|chapel|lounge|bar|pub|tavern|saloon|caf[eé]|brewery|cinema|kino|livehouse|(?:arts?|cultural|community) cent(?:er|re)|(?:jazz|comedy|night) ?club",
  ),
  String.raw`(?:saal|halle|bühne|kirche|theater|stadion|galerie|museum|keller|kulturhaus|schauspielhaus|konzerthaus|kulturzentrum|philharmonie)(?!\p{Ll})`,
  "[剧劇][院场場]|[体體]育[馆館场場]|音[乐樂][厅廳]|(?:博物|美[术術]|[图圖][书書]|展[览覽]|[纪紀]念|科技|文化|[艺藝][术術])[馆館院]|[艺藝][术術]中心|影城|[书書]店",
];
export const HOUSE_WORD = pattern(...HOUSES);

export const VENUE_WORD = pattern(
  ...HOUSES,
  words(
    "cent(?:er|re)|[ck]lub|(?:board|class|court|tap)?room|rm|studio|library|park|gardens?|(?:ware|club|court|boat|field)?house|(?:main ?)?stage|hotel|(?:building|branch|floor|campus|farm|online|virtual)(?! \\p{L}{4})|(?:online|virtual) (?:event|meeting)|bldg|chambers?|pavill?i?on|plaza|square|inn|foyer|lobby|atrium|annex|suite|terrace|rooftop|courtyard|lawn|loft|cellar|basement|(?:up|down)stairs|amphitheat(?:re|er)|coliseum|palace|castle|temple|gym(?:nasium)?|(?:high|middle|elementary|primary) school|headquarters|pier|quay|wharf|depot|barn|marquee|beach|playground|restaurant|bookstore|bookshop|winery|dom|schloss|burg|aula|salon|salle|espace|église|bibliothèque|médiathèque|sala|auditorio|biblioteca|zaal|screen \\d+|zoom|webex|teleconference|(?:ms|microsoft) teams",
  ),
  String.raw`(?:haus|raum|zentrum|garten|platz|bibliothek|bücherei|kapelle|palast|fabrik|brauerei|werkstatt|scheune|schule|zimmer|gebäude|gelände|wiese|terrasse|hof|heim|stube|kantine|schmiede|mühle|zelt|treff|oper|park|club)(?!\p{Ll})`,
  String.raw`^St\.? \p{L}`,
  String.raw`[厅廳堂馆館楼樓]|中心|[会會][议議]室|[教动動览覽验驗]室|\d室|[\d一二三四五六七八九]教(?![授师育学])|校[区區]|[广廣球操会會][场場]|[公花][园園]|[园園][区區]|大[厦廈]|酒[店吧]|空[间間]|文化[宫宮站]|[腾騰][讯訊][会會][议議]|[线線]上|[\d一二三四五六七八九][层層]`,
);

/** How the names of venues often end, and those of other things now and then: "The Pump Works", "Alter Speicher". */
const LOOSE_VENUE_WORD = new RegExp(
  String.raw`(?:${words(
    "abbey|academy|alley|arms|attic|bistro|books|bowl|box|brewing|cabaret|college|commons|corner|court|crypt|deck|den|distillery|dock|dome|exchange|factory|fields?|forum|green|grill|grounds?|hub|institute|island|kitchen|lab|lake|level|lodge|mall|manor|marina|market|mill|office|patio|pool|priory|rink|rooms|roof|rotunda|school|shed|shop|space|station|store|street|studios|synagogue|tent|tower|trail|vaults?|village|wing|woods|works|yard",
  )}|atelier|audimax|bad|bahnhof|bunker|dach|deck|diele|forum|insel|kammer|kasino|klause|kloster|kneipe|labor|laden|markt|mensa|münster|palais|residenz|speicher|spiele|stad[e]?l|strand|synagoge|turm|villa|wache|werk|['’]s)(?: \S?\d+| \S)?$`,
  "iu",
);
export const endsLikeVenue = (text: string): boolean => LOOSE_VENUE_WORD.test(text.split(/,| [-–] /, 1)[0] ?? "");

/** The line of an address that has the street. */
export const STREET = pattern(
  String.raw`\b\d{1,5}[a-z]? (?:[\w.'’]+ ){1,4}(?:st|street|ave|avenue|rd|road|blvd|boulevard|dr|drive|way|lane|ln|pl|place|pkwy|parkway|hwy|highway|row|close|crescent|terrace|court|square|quay|parade|wharf)\b`,
  String.raw`\b\d{1,5} (?:[NSEW]\.|north|south|east|west) \p{L}|\b\d{1,5} broadway\b|\b\d{1,4},? (?:rue|avenue|boulevard|quai) `,
  String.raw`(?:stra(?:ß|ss)e|str\.|weg|allee|damm|ufer|platz|gasse|chaussee|straat) ?\d`,
  String.raw`^(?:am|an der|auf de[mr]|im|zum) \p{L}{4,} \d{1,3}[a-z]?(?:,|$)`,
  String.raw`[路街道]\S{0,6}[号號]`,
);
/** The line that has the postcode: American, British or continental. */
export const POSTCODE = /\b[A-Z]{2} ?,? \d{5}\b|\b[A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2}\b|(?:^|[,·•|—–] )\d{5} \p{Lu}\p{Ll}/u;
export const isAddress = (text: string): boolean => STREET.test(text) || POSTCODE.test(text);
export const isPlaceName = (text: string): boolean => VENUE_WORD.test(text) || isAddress(text);

const TOWNS =
  "london|manchester|birmingham|glasgow|edinburgh|bristol|leeds|liverpool|dublin|new york|los angeles|san francisco|chicago|boston|seattle|portland|austin|toronto|sydney|melbourne|berlin|hamburg|münchen|munich|köln|cologne|frankfurt|stuttgart|düsseldorf|leipzig|dresden|hannover|bremen|nürnberg|potsdam|wien|vienna|zürich|basel|bern|paris|amsterdam|madrid|barcelona|" +
  "(?:北京|上海|天津|重庆|广州|深圳|成都|杭州|南京|武汉|西安|苏州|长沙|青岛|厦门|郑州|合肥|昆明|沈阳|香港|[台臺][北中南]|高雄)市?";
const TOWN = new RegExp(String.raw`^[[【]?(?:${TOWNS})[\]】:]?$`, "i");
/** A large town, or any town with its American state. It says less than the venue beside it. */
export const isTown = (text: string): boolean => TOWN.test(text) || /^[\p{L} .]{3,20}, [A-Z]{2}$/u.test(text);

/** A name with its town: "Lido, Berlin", "EXETER: Cavern". */
export function hasTown(text: string): boolean {
  const parts = text.split(/ ?[,|:(（)）] ?| (?:[-–·]|in) /).filter(Boolean);
  return parts.length > 1 && (parts.some(isTown) || /, [A-Z]{2}$/.test(text));
}

const KINDS = pattern(
  words(
    "(?:live )?musi[ck]|concerts?|gigs?|comedy|stand-?up|dance|drama|musicals?|opera|ballet|films?|screenings?|talks?|lectures?|seminars?|readings?|workshops?|class(?:es)?|courses?|exhibitions?|festivals?|part(?:y|ies)|performances?|shows?|events?|meetings?|hearings?|conferences?|series|tours?|family|kids|children|teens?|adults?|seniors|members|community|education|sports?|arts?|culture|literature|poetry|food|drinks?|health|business|other|general|special|featured|premiere|matinee|live|jazz|rock|pop|folk|blues|soul|funk|punk|metal|indie|techno|electronic|hip-?hop|rap|classical|country|(?:in|out)doors?|accessible|in[- ]person|hybrid|tanz|oper|kunst|kultur|kinder|familien?|jugend|sonstiges|klassik|kabarett|schauspiel|literatur|politik|bildung|humour|danse|spectacle|exposition",
  ),
  String.raw`(?:konzerte?|lesung|führung(?:en)?|ausstellung|vortrag|gespräch|diskussion|veranstaltung|musik|fest|gottesdienst|kurs|reihe)(?!\p{Ll})`,
  "演出|演唱[会會]|音[乐樂][会會]?$|[讲講]座|展[览覽]$|活[动動]|[话戏舞歌乐童][剧曲蹈]|[亲親]子|培[训訓]|[电電]影|[论論][坛壇]|沙[龙龍]|公益|[赛賽]事|其他|[报報]告$|系列",
);
/** By themselves these are a kind of event as often as a room. */
const ROOM_OR_KIND =
  /^(?:(?:musik|tanz|kinder|jugend|figuren|musical )?theat(?:re|er)|cinema|kino|club|house|museum)$/i;

/** Whether a text ends as the name of a venue does: "Comedy Club", but not "Gallery Talk". */
const endsInVenueWord = (text: string): boolean => VENUE_WORD.test(/\S+(?: \S?\d\S*| \S)?$/.exec(text)?.[0] ?? "");

/** A genre, a format or an audience. */
export const isKind = (text: string): boolean =>
  ROOM_OR_KIND.test(text) ||
  text.startsWith("#") ||
  (KINDS.test(text) &&
    !/^(?:online|virtual)\b/i.test(text) &&
    !isAddress(text) &&
    !text.split(/[,(]| [-–] /).some((part) => endsInVenueWord(part.trim())));

/** Prices, ages, durations, credits and the state of a sale, which stand where places do. */
export const OTHER_FACT = pattern(
  String.raw`[€$£¥￥©]|\d ?(?:元|分[钟鐘]|小[时時]|%|\+|eur\b|min(?:s|utes|uten)?\b|h(?:rs?|ours?)\b|std\b)|^\+|https?:|www\.|\S@\S`,
  String.raw`^(?:with|w/|feat|featuring|plus|by|(?:friends|department) of|von|mit|nach|und|and|ab|from|every|jeden|no|not|free|only)\b`,
  words(
    "tickets?|(?:pre|on) ?-?sale|admission|entry|eintritt|vvk|presents?|presented|präsentiert|supports?|guests?|hosted|sponsored|organi[sz]ed|supported|tour|ages?|(?:and|&) (?:up|over|older)|kick-?off|jahren?|sold out|available|ausverkauft|restkarten|cancell?ed|abgesagt|verlegt|recurring|repeats|weekly|monthly|registration|anmeldung|required|standing|seated|doors|einlass|beginn|prof|dr(?=\\. )|gmbh|ltd|inc|llc|e\\. ?v|agenda|minutes|pdf|tba|tbd|tbc",
  ),
  "[余餘购購售门門]票|票[价價]|名[额額]|免[费費]|[报報]名|[预預][约約]|已[结結满滿]|教授|博士|院士|研究[员員]|老[师師]|主[讲講办辦]|[浏瀏][览覽]|公司|待定|待[确確][认認]",
);

const FUNCTION_WORD = /^(?:of|the|and|at|on|in|am|an|im|auf|de[rmns]?|und|zu[mr]?|für|la|le|du|di|del|d['’].*)$/;

/** Whether a text is written as a name is: short, in capitals where its script has them, and no sentence. */
export function isProperName(text: string): boolean {
  const parts = text.split(" ");
  const small = parts.filter((word) => /^\p{Ll}/u.test(word) && !FUNCTION_WORD.test(word));
  return (
    widthOf(text) <= 60 &&
    widthOf(text) > 2 &&
    parts.length <= 8 &&
    small.length <= parts.length / 4 &&
    !/[!?。！？…《「“"„*★]|\p{L}{4}\.$|[:：]$|\p{Ll}: |\p{Script=Han}[:：]|\b20\d\d\b/u.test(text)
  );
}

/** Stands above the address of whoever runs an event, which is not where it takes place. */
export const CONTACT_HEADING =
  /^(?:contact|kontakt|ansprechpartner|veranstalter|organi[sz]er|impressum|mailing address|postanschrift|vorverkauf|联系|聯絡|主办)|(?:^|\b(?:box|ticket|our|head|press) )offices?:?$|geschäftsstelle/i;
export const SMALL_PRINT = /©|copyright|all rights reserved|版[权權]所有|ICP[备備证]|[邮郵][编編]/i;
