/** A value that the compiler has marked as not to be shown, with where it may be sent. */
export interface Secret {
  /** Such as `env.KEY`. `${name}` is its placeholder. */
  name: string;
  /** Empty if only a run can know it. */
  value: string;
  /**
   * Where the rule wrote it. A `login` field goes wherever the login's form does. A `password` is for a database or a
   * proxy. Any other environment value is a `setting`.
   */
  place: "address" | "header" | "body" | "login" | "password" | "setting";
  /** A header's name. Elsewhere, the text just before it, such as `key=`. */
  label: string;
  /** The origins that the rule wrote it for. */
  origins: string[];
  /** What `<header hosts>` adds to them. */
  hosts?: string[];
  /** Set if it belongs to one filter's requests. */
  filter?: string;
  /** How an address spells it, if the rule has settled that. */
  spelling?: string;
  /** Its place or its variable is named as a credential is. */
  isNamed: boolean;
  /** For a token that a filter fetches: the key that holds it. */
  source?: { filter: string; key: string };
}

/** The name of a login's session. Each of its cookies is `cookie.NAME`. */
export const SESSION = "cookie";

/** The name of the token that a `<login>` fetches. No filter's key can have it. */
export const LOGIN_TOKEN = "login.token.0";

export function placeholderOf({ name }: Pick<Secret, "name">): string {
  return `\${${name}}`;
}

/** Whether a header, a field, an option or a variable of this name may hold a credential. */
export function namesASecret(name: string): boolean {
  return /pass(?!age|enger|port)|pwd|secret|token|key(?!_?word)|auth(?!or(?!iz))|cookie|session|credential|signature|(^|[_-])(sig|sign|sid|ak|sk|appid)$/i.test(
    name,
  );
}

/** Whether the name leaves no doubt, as `key` and `token` do: sites use those for search words and cursors too. */
export function namesAPassword(name: string): boolean {
  return /passw|pwd|(^|[_-])pass$|secret|(api|app|access|auth)[_-]?(key|token)/i.test(name);
}

/** The name is in lower case. */
export function isCredentialHeader(name: string): boolean {
  return /authorization|cookie|token|secret|passw|(api|app|access|auth|subscription)-?key|(^|-)auth$/.test(name);
}

/** Whether a cookie of this name stands for a login. A page is meant to repeat one against forged requests. */
export function namesASession(name: string): boolean {
  return /sess|token|auth(?!or(?!iz))|(^|[_.-])sid|sid$/i.test(name) && !/[cx]srf/i.test(name);
}

/** Whether a value looks made by a machine, rather than like a word, a number or a date. */
export function looksLikeAKey(value: string): boolean {
  if (!/^[!-~]{10,}$/.test(value) || /^(\w+:\/\/|\d{4}-\d\d-\d\d)/.test(value)) return false;
  return /\d/.test(value) ? /[a-z]/i.test(value) : value.length >= 16 && /[a-z][A-Z]/.test(value);
}

/** Whether a page that has the value must be repeating the secret. "sunshine" or "12345678" may be its own text. */
export function isUnmistakable({ value, isNamed }: Pick<Secret, "value" | "isNamed">): boolean {
  return looksLikeAKey(value) || (isNamed && value.length >= 8 && !/^(\d+|\p{Lu}?[\p{Ll}\p{Lo} ]{1,15})$/u.test(value));
}
