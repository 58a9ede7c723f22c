// A host's values, checked and converted for the core. TypeScript's types do not bind a caller in JavaScript.

import { invalid, SigError, wrongType } from "./error.js";

/** A string, or its bytes in UTF-8. */
export type Text = string | Uint8Array;

/** The model's text, or a value that stands for the JSON that `JSON.stringify` makes of it. A `bigint` is a number. */
export type Arguments = Text | object;

/** The core's own limit. Checking it here too keeps huge arguments out of its memory, which never shrinks. */
const MAX_ARGS_BYTES = 16 << 20;
const LONE_SURROGATE = /\p{Surrogate}/gu;

/** Writes each lone surrogate as JSON's escape for it. The encoder would turn them all into one character. */
export function wellFormed(text: string): string {
  return text.isWellFormed() ? text : text.replace(LONE_SURROGATE, (unit) => `\\u${unit.charCodeAt(0).toString(16)}`);
}

export function asString(name: string, value: unknown): string {
  if (typeof value !== "string") {
    throw wrongType(name, "a string", value);
  }
  return value;
}

export function asText(name: string, value: unknown): Text {
  if (typeof value === "string") {
    return value;
  }
  // `instanceof` would refuse the bytes of another realm, such as a test runner's.
  if (ArrayBuffer.isView(value)) {
    return new Uint8Array(value.buffer, value.byteOffset, value.byteLength);
  }
  throw wrongType(name, "a string or a Uint8Array", value);
}

export function asArguments(value: unknown): Text {
  const text = typeof value === "string" || ArrayBuffer.isView(value) ? asText("args", value) : asData("args", value);
  if (text.length > MAX_ARGS_BYTES) {
    throw new SigError("limit", `${text.length} or more bytes of arguments are over the limit of ${MAX_ARGS_BYTES}`);
  }
  return text;
}

/** The name of a built-in class, such as `"Map"`, or else `"Object"`. Unlike `instanceof`, it works across realms. */
export function kindOf(value: unknown): string {
  return Object.prototype.toString.call(value).slice("[object ".length, -1);
}

/** JSON that shows what the value holds. Every `Map` or `Response` is `{}`, so different ones would look like a loop. */
export function asData(name: string, value: unknown): string {
  const json = asJson(name, value);
  if (json === "{}" && kindOf(value) !== "Object") {
    const advice = kindOf(value) === "Promise" ? "await it first" : "give text or plain data";
    throw new TypeError(`${name} is a ${kindOf(value)}, and its JSON is empty: ${advice}`);
  }
  return json;
}

export function asJson(name: string, value: unknown): string {
  let json: string | undefined;
  try {
    json = stringify(value);
  } catch (cause) {
    throw new SigError("invalid_argument", `${name} cannot be written as JSON: ${cause}`, { cause });
  }
  if (json === undefined) {
    throw wrongType(name, "text or a JSON value", value);
  }
  return json;
}

function stringify(value: unknown): string | undefined {
  try {
    return JSON.stringify(value);
  } catch {
    // It may have met a bigint. Each passes through as a marked string, whose quotes are then taken off.
    const mark = Math.random().toString(36).slice(2);
    const json = JSON.stringify(value, (_, item) => (typeof item === "bigint" ? `${mark}:${item}` : item));
    return json.replace(new RegExp(`"${mark}:(-?\\d+)"`, "g"), "$1");
  }
}

/** The position of `value` among the names of some constants. */
export function asConstant(name: string, value: unknown, names: readonly unknown[]): number {
  const position = names.indexOf(value);
  if (position < 0) {
    throw invalid(name, `"${String(value)}" is none of ${names.join(", ")}`);
  }
  return position;
}

/** A time in milliseconds, as whole `unitsPerMs`, or -1 for none. */
export function asTime(name: string, value: unknown, unitsPerMs: number): bigint {
  if (value === undefined) {
    return -1n;
  }
  if (typeof value !== "number") {
    throw wrongType(name, "a number of milliseconds", value);
  }
  const units = Math.round(value * unitsPerMs);
  if (value < 0 || !Number.isSafeInteger(units)) {
    throw invalid(name, `${value} is negative, or too large to be a time`);
  }
  return BigInt(units);
}

/** Refuses a name that is not `known`. A misspelt option would otherwise do nothing, in silence. */
export function checkNames(options: unknown, known: readonly string[]): void {
  if (typeof options !== "object" || options === null || Array.isArray(options)) {
    throw wrongType("options", "an object", options);
  }
  for (const name of Object.keys(options)) {
    asConstant("option", name, known);
  }
}
