import { each, page } from "./support.ts";

export const SHOWS = [
  ["Paper Lanterns", "Remise", "Folk"],
  ["The Salt Choir", "Tempo", "Comedy"],
  ["Nine Herons", "Remise", "Theatre"],
  ["Low Tide", "Alte Post", "Folk"],
  ["House of Echoes", "Tempo", "Jazz"],
  ["Juniper Road", "Remise", "Comedy"],
];
export const VENUES = SHOWS.map(([, venue]) => venue);

/** A list of the shows. No venue has a venue word, so only the layout can tell that it is one. */
export const listOf = (record, { above = "", ...head } = {}) =>
  page(
    `${above}<div>${each(SHOWS, (name, venue, genre, at) => record({ name, venue, genre, at, title: `<h3><a href="/e/${at}">${name}</a></h3>`, when: `${at + 6} March 2026, 8pm` }))}</div>`,
    head,
  );

/** Lists in which the place is found without being known. */
export const TELLING_LISTS = {
  "beside the date": ({ title, when, venue, genre }) =>
    `<div><p>${genre}</p>${title}<p>${when}</p><p>${venue}</p></div>`,
  "below the title": ({ title, when, venue, genre }) =>
    `<div><p>${when}</p><p>${genre}</p>${title}<p>${venue}</p><p>£10</p></div>`,
  "after a line that only some records have": ({ title, when, venue, at }) =>
    `<div><p>${when}</p>${title}${at % 2 ? `<p>Songs ${"ABCDEF"[at]}</p>` : ""}<p>${venue}</p></div>`,
  "beside that of an introduction": ({ title, when, venue, at }) =>
    `<div><p>${venue}</p><p>${when}</p>${title}${at % 2 ? "<p>7pm Introduction at the Foyer Bar</p>" : ""}</div>`,
  "on the date's line": ({ title, when, venue }) => `<div>${title}<p>${when} · ${venue}</p></div>`,
  "after a genre": ({ title, when, venue, genre }) => `<div>${title}<p>${when}</p><p>${genre}, ${venue}</p></div>`,
  "after “at”": ({ title, when, venue }) =>
    `<div><p>${when}</p>${title}<p>21 and up</p><p>at <b>${venue}</b></p></div>`,
  "after a drawn icon": ({ title, when, venue, at }) =>
    `<div>${title}<p>${when}</p><p><svg><use href="#user"/></svg>Host ${at % 2}</p><p><svg><use href="#map-pin"/></svg>${venue}</p></div>`,
  "under a test id": ({ title, when, venue }) =>
    `<div><p data-hook="shortLocation">${venue}</p>${title}<p>${when}</p></div>`,
  "in an attribute": ({ title, when, venue }) => `<div data-venue="${venue}">${title}<p>${when}</p></div>`,
  "among labels on one line": ({ title, when, venue }) =>
    `<div>${title}<p>Date: ${when} Place: ${venue} Cost: Free</p></div>`,
  "above its caption": ({ title, when, venue }) =>
    `<div>${title}<p>${when}</p><p><b>${venue}</b><i>Venue</i></p><p>Mind the step</p></div>`,
  "in brackets on one line": ({ name, when, venue }) => `<li>${when} – ${name} (${venue})</li>`,
  "in an opening sentence": ({ title, when, venue }) =>
    `<div>${title}<p>${when} at ${venue}. Come early, bring a friend, and stay on afterwards to meet the people who made it all happen.</p></div>`,
};

/** Lists in which nothing but knowing a venue tells which text is the place. */
export const SILENT_LISTS = {
  "as a heading above the title": ({ title, when, venue, genre }) =>
    `<div><p>${when}</p><p>${genre}</p><p>Mind the step.</p><h6>${venue}</h6>${title}<p>£10</p></div>`,
  "apart from its town": ({ title, when, venue }) =>
    `<div><p>${when}</p><p>Berlin</p>${title}<p>${venue.toLowerCase()}</p></div>`,
};
