/** What kind of thing went wrong. `"internal"` is a defect in libsig, or memory that ran out. */
export type ErrorKind = "invalid_argument" | "invalid_json" | "limit" | "format" | "unsupported" | "internal";

/** An error from libsig: a kind to branch on, and a message that names the cause. */
export class SigError extends Error {
  override readonly name = "SigError";
  readonly kind: ErrorKind;
  /** For an error in JSON, where it is in the text, in bytes of UTF-8. */
  readonly offset: number | undefined;

  constructor(kind: ErrorKind, message: string, options?: { offset?: number | undefined; cause?: unknown }) {
    super(message, options);
    this.kind = kind;
    this.offset = options?.offset;
  }
}

export function invalid(name: string, cause: string): SigError {
  return new SigError("invalid_argument", `invalid ${name}: ${cause}`);
}

export function wrongType(name: string, expected: string, value: unknown): TypeError {
  const found = value === null ? "null" : Array.isArray(value) ? "an array" : typeof value;
  return new TypeError(`${name} must be ${expected}, not ${found}`);
}
