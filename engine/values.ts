import { hash } from "node:crypto";

export type Json = string | number | boolean | null | Json[] | { [key: string]: Json };
export type Scalar = string | number | null;
/** A key's value. */
export type Value = Scalar | Scalar[];
export type Values = Record<string, Value>;

export function asText(value: Value | undefined): string {
  return Array.isArray(value) ? JSON.stringify(value) : String(value ?? "");
}

export function asList(value: Value | undefined): (string | number)[] {
  return [value ?? null].flat().filter((item) => item !== null);
}

/** 128 bits of SHA-256 over the JSON form. Stored in users' databases, so it must never change. */
export function digestOf(value: unknown): string {
  return digestOfText(JSON.stringify(value));
}

export function digestOfText(text: string): string {
  return hash("sha256", text).slice(0, 32);
}

/** The name under which a row keeps the markup behind a key, for a filter that reads it later. */
export function sourceName(key: string): string {
  return `#${key}`;
}
