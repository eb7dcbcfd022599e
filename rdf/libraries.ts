/** How an `in` that names a library begins. */
export const LIBRARY_SOURCE = /^(keywords|urls):/;
export const LIBRARY_NAME = /^[\p{L}\p{N}_][\p{L}\p{M}\p{N}_-]{0,63}$/u;
export const LIBRARY_NAME_HINT = "a library's name has up to 64 letters, digits, _ and -";
