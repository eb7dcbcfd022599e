// Places inside sentences.
import type { Clue } from "./clue.ts";
import { isPlaceName } from "./place-words.ts";
import { trimMarks, widthOf } from "./text.ts";

const MAX_READ_LENGTH = 600;
/** Above a venue word, and below a class name or an icon. */
const STATEMENT_SCORE = 1.6;
const WORD = String.raw`(?:(?:St|Ave|Rd|Dr|Blvd|Bldg|Rm|Fl|Mt|\p{Lu})\.|\p{L}*[Ss]tr\.|[\p{Lu}\d][\p{L}\d'’&#-]*)`;
/** Words in capitals, with the small words and commas of a name or an address between them. */
const NAME = String.raw`(?=\p{Lu}|\d+ \p{Lu})${WORD}(?:,? (?:(?:of|the|de[rs]|am|&) ){0,2}${WORD}){0,13}`;
/** English leaves the kind of a landmark in lower case: "Hebden Bridge station". */
const LANDMARK = String.raw`(?: (?:car park|parking lot|(?:railway |train |bus )?station|church|market|(?:town|village) hall|library|park|beach|bridge|square|pier|entrance)\b)?`;
const ENGLISH_VERB = String.raw`\b(?:held|[Mm]eets?|gather|convenes?|takes? place|taking place|hosted|moved|relocated|[Jj]oin us|[Ff]ind us)`;
const GERMAN_IN = "(?:im|ins|in de[rn]|in die|in das|auf de[mr])";
const NO_PLACE = String.raw`(?:Rahmen|Anschluss|Freien|Regel|Reihe|Jahre?|Frühjahr|Sommer|Herbst|Winter|Januar|Februar|März|April|Mai|Ju[nl]i|August|\p{L}+ber|Vorverkauf|Gespräch)\b`;
const HAN_NAME = String.raw`[^\s，。；、：|在于於]{2,30}?`;

/** Wordings that say where this event is. */
const STATEMENTS = [
  String.raw`${ENGLISH_VERB}[^.;]{0,80}? (?:at|in|to|outside|in front of) (?:the )?(${NAME}${LANDMARK})`,
  String.raw`\b(?:finde[nt]|wurde|wird)\b[^.;]{0,80}? ${GERMAN_IN} (${NAME})(?=[^.;]{0,60} (?:statt|verlegt)\b)`,
  String.raw`\b(?:laden|lädt)\b[^;]{0,80}? ${GERMAN_IN} (${NAME}) ein\b`,
  String.raw`[在假](${HAN_NAME})(?:隆重|正式)?(?:[举舉][行办辦]|召[开開]|上演|[开開][幕讲講演展]|展出|[作做][^，。]{0,8}[报報]告)`,
  String.raw`地[点點](?:[为為是]|[设設定]?在)(${HAN_NAME})(?=[，。；]|$)`,
].map((source) => new RegExp(source, "u"));
/** Wordings after which any name is a place, though nothing else in the sentence shows it. */
const CERTAIN = new RegExp(
  String.raw`(?:\b(?:[Vv]erlegt ${GERMAN_IN}|wurde (?:ins|in d(?:en|ie|as))(?=[^.;]{0,60} verlegt)|finde[nt] ${GERMAN_IN}(?! ${NO_PLACE})|Treffpunkt ist(?: d(?:er|ie|as))?|(?:held|takes? place) at(?: the)?)) (${NAME})`,
  "u",
);
const INTRODUCED = new RegExp(String.raw`(?:\b(?:at|im|ins|in der)|@) (?:[Tt]he )?(?!${NO_PLACE})(${NAME})`, "gu");

/** The names that follow "at" or its like in a text. Where such a name ends is not known, so each comes at every length. */
export function namesAfterAt(text: string): string[] {
  return [...text.slice(0, MAX_READ_LENGTH).matchAll(INTRODUCED)].flatMap(([, name = ""]) =>
    name.split(" ", 5).map((_, at, parts) => parts.slice(0, at + 1).join(" ")),
  );
}

/** Any place that a sentence names, which may be where the band played last year. */
const ALLUSION = new RegExp(String.raw`\b(?:at|in|${GERMAN_IN}) (?:the )?(${NAME})`, "gu");

/** Whether a sentence says that something takes place somewhere. */
export const statesPlace = (clue: Clue): boolean => placesInProse(clue).some(({ score }) => score === STATEMENT_SCORE);

/** The places that a sentence names, with how surely each is the event's. Nothing for a text that is no sentence. */
export function placesInProse({ rest, isProse, days, times }: Clue): { text: string; score: number }[] {
  if (rest.length < 12) return [];
  const sentence = rest.slice(0, MAX_READ_LENGTH);
  const stated = STATEMENTS.map((wording) => wording.exec(sentence)?.[1]).find(Boolean);
  if (stated && (isPlaceName(stated) || days.length + times.length > 0))
    return [{ text: trimMarks(stated), score: STATEMENT_SCORE }];
  const certain = CERTAIN.exec(sentence)?.[1];
  if (certain) return [{ text: trimMarks(certain), score: STATEMENT_SCORE }];
  return Array.from(isProse || widthOf(rest) > 90 ? sentence.matchAll(ALLUSION) : [], ([, text = ""]) => ({
    text: trimMarks(text),
    score: days.length > 0 && (isPlaceName(text) || times.length > 0) ? 1 : 0,
  }));
}
