// An instance of the WebAssembly core. `bindings/wasm/src/lib.rs` describes its exports.

import { BYTE_OF_UNIT, TEXT } from "./embedded.js";
import { type ErrorKind, SigError } from "./error.js";
import { type Text, wellFormed } from "./values.js";

export interface Exports {
  memory: WebAssembly.Memory;
  start(): number;
  input(size: number): number;
  signature(size: number): number;
  guard_new(size: number): number;
  guard_restore(size: number): number;
  guard_check(guard: number, size: number, effect: number, timeMs: bigint, ignoredCount: number): number;
  guard_observe(
    guard: number,
    size: number,
    effect: number,
    timeMs: bigint,
    ignoredCount: number,
    status: number,
    durationUs: bigint,
  ): number;
  guard_note_user_message(guard: number): number;
  guard_note_compaction(guard: number): number;
  guard_snapshot(guard: number): number;
  guard_free(guard: number): void;
}

/** Calls one export with the size of its input, and returns its status. */
export type Operation = (exports: Exports, size: number) => number;

const ERROR_KINDS: Record<number, ErrorKind> = {
  1: "invalid_argument",
  2: "invalid_json",
  3: "limit",
  9: "format",
  10: "unsupported",
};
const NO_OFFSET = 2n ** 64n - 1n;
const LENGTH_BYTES = 4;
/** The most that one UTF-16 unit becomes, which is the escape of a lone surrogate. */
const MOST_BYTES_PER_UNIT = 6;
/** A longer string is encoded before it is copied in, since room for its worst case would never be given back. */
const LONGEST_UNMEASURED = 1 << 15;
/** Up to this length, a loop copies ASCII faster than a call of the encoder does. */
const LONGEST_LOOPED = 32;

const encoder = new TextEncoder();
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
const compiled = new WebAssembly.Module(decodeEmbedded());

export class Core {
  static #current: Core | undefined;

  /** The instance that new work goes to. One that has trapped is replaced. */
  static get current(): Core {
    Core.#current ??= new Core();
    return Core.#current;
  }

  /** How many calls were cut off in the middle. */
  traps = 0;

  readonly #exports: Exports;
  readonly #record: number;
  #buffer = new ArrayBuffer(0);
  #bytes = new Uint8Array(this.#buffer);
  #words = new DataView(this.#buffer);
  #numbers = new BigUint64Array();

  private constructor() {
    const imports = { libsig: { now_ms: () => Date.now() } };
    this.#exports = new WebAssembly.Instance(compiled, imports).exports as unknown as Exports;
    this.#record = this.#exports.start() >>> 0;
  }

  /** Runs `operation` on `texts`, and throws if it fails. Its answer is then in `number` or `text`. */
  run(texts: Text[], operation: Operation): void {
    const size = this.#write(texts);
    let status: number;
    try {
      status = operation(this.#exports, size);
    } catch (cause) {
      throw this.#trapped(cause);
    }
    this.#followMemory();
    if (status !== 0) {
      const offset = this.number === NO_OFFSET ? undefined : Number(this.number);
      throw new SigError(ERROR_KINDS[status] ?? "internal", this.text, { offset });
    }
  }

  get number(): bigint {
    return this.#numbers[0] as bigint;
  }

  get text(): string {
    const start = this.#words.getUint32(this.#record + 8, true);
    const length = this.#words.getUint32(this.#record + 12, true);
    return length === 0 ? "" : decoder.decode(this.#bytes.subarray(start, start + length));
  }

  #trapped(cause: unknown): SigError {
    this.traps += 1;
    if (Core.#current === this) {
      Core.#current = undefined;
    }
    const message = `libsig's WebAssembly was cut off, by memory that ran out or by a defect: ${cause}`;
    return new SigError("internal", message, { cause });
  }

  /** Memory that grows gets a new buffer, and the views of the old one become empty. */
  #followMemory(): void {
    if (this.#bytes.length === 0) {
      this.#buffer = this.#exports.memory.buffer;
      this.#bytes = new Uint8Array(this.#buffer);
      this.#words = new DataView(this.#buffer);
      this.#numbers = new BigUint64Array(this.#buffer, this.#record, 1);
    }
  }

  /** The address of an input buffer of this size. */
  #reserve(size: number): number {
    let address: number;
    try {
      address = size < 2 ** 31 ? this.#exports.input(size) >>> 0 : 0;
    } catch (cause) {
      throw this.#trapped(cause);
    }
    if (address === 0) {
      throw new SigError("limit", `${size} bytes of input do not fit in WebAssembly's memory`);
    }
    this.#followMemory();
    return address;
  }

  /** Puts the texts into the input buffer, and returns the bytes used. */
  #write(texts: Text[]): number {
    let room = 0;
    for (let index = 0; index < texts.length; index++) {
      let text = texts[index] as Text;
      if (typeof text === "string" && text.length > LONGEST_UNMEASURED) {
        text = texts[index] = encoder.encode(wellFormed(text));
      }
      room += LENGTH_BYTES + text.length * (typeof text === "string" ? MOST_BYTES_PER_UNIT : 1);
    }
    const start = this.#reserve(room);
    let at = start;
    for (let index = 0; index < texts.length; index++) {
      const length = this.#writeText(texts[index] as Text, at + LENGTH_BYTES);
      this.#words.setUint32(at, length, true);
      at += LENGTH_BYTES + length;
    }
    return at - start;
  }

  #writeText(text: Text, at: number): number {
    const bytes = this.#bytes;
    if (typeof text !== "string") {
      bytes.set(text, at);
      return text.length;
    }
    if (text.length <= LONGEST_LOOPED) {
      let units = 0;
      for (let index = 0; index < text.length; index++) {
        const unit = text.charCodeAt(index);
        bytes[at + index] = unit;
        units |= unit;
      }
      if (units < 0x80) {
        return text.length;
      }
    }
    const room = new Uint8Array(this.#buffer, at, MOST_BYTES_PER_UNIT * text.length);
    const { written } = encoder.encodeInto(text, room);
    return written === text.length || text.isWellFormed()
      ? written
      : encoder.encodeInto(wellFormed(text), room).written;
  }
}

function decodeEmbedded(): Uint8Array<ArrayBuffer> {
  const bytes = new Uint8Array(TEXT.length);
  for (let index = 0; index < TEXT.length; index++) {
    bytes[index] = BYTE_OF_UNIT[TEXT.charCodeAt(index)] as number;
  }
  return bytes;
}
