import { wrongType } from "./error.js";
import { Slot } from "./slot.js";
import type { CheckOptions, Effect, GuardOptions, ObserveOptions, Ruling, Status } from "./types.js";
import {
  type Arguments,
  asArguments,
  asConstant,
  asData,
  asJson,
  asString,
  asText,
  asTime,
  checkNames,
  kindOf,
  type Text,
} from "./values.js";

// In the order of their numbers in the core.
const EFFECTS: Effect[] = ["unknown", "read", "write", "external", "poll"];
const STATUSES: Status[] = ["ok", "error", "transient_error", "cancelled", "outcome_unknown", "refused"];

export const GUARD_OPTIONS: (keyof GuardOptions)[] = [
  "thresholds",
  "stopAfter",
  "maxRounds",
  "exempt",
  "masks",
  "warnOnly",
];
const CHECK_OPTIONS: (keyof CheckOptions)[] = ["id", "response", "effect", "timeMs", "ignoredArguments"];
// `check` takes these too, so that one object can serve both methods.
const ALL_OPTIONS: (keyof ObserveOptions)[] = [...CHECK_OPTIONS, "isError", "status", "state", "durationMs"];
const PLAIN_TEXT = "";

const dropped = new FinalizationRegistry<Slot>((slot) => slot.leave());

/**
 * The loop guard of one conversation. `check` each call before it runs, and `observe` its result.
 *
 * It needs no closing.
 */
export class Guard {
  readonly #slot: Slot;

  /** A guard that has seen nothing. It throws on an option that makes no sense. */
  constructor(options?: GuardOptions);
  constructor(options: GuardOptions | Slot = {}) {
    this.#slot =
      options instanceof Slot ? options : new Slot(optionsAsJson(options), (core, size) => core.guard_new(size));
    dropped.register(this, this.#slot);
  }

  /** The guard that `snapshot` saved, in any language and in this release or an earlier one. */
  static restore(snapshot: Text): Guard {
    return new Guard(new Slot(asText("snapshot", snapshot), (core, size) => core.guard_restore(size)) as GuardOptions);
  }

  /**
   * Asks whether a call may run. `undefined` lets it run.
   *
   * A ruling is a block or a stop: answer the call with its `message`. After a stop, end the run, and show the user
   * its `messageForUser`.
   */
  check(tool: string, args: Arguments, options: CheckOptions = {}): Ruling | undefined {
    const { texts, effect, timeMs, ignoredCount } = readCall(tool, args, options);
    const json = this.#slot.run(texts, (core, guard, size) =>
      core.guard_check(guard, size, effect, timeMs, ignoredCount),
    );
    if (!json) {
      return undefined;
    }
    const { message_for_user: messageForUser, ...ruling } = JSON.parse(json);
    return messageForUser === null ? ruling : { ...ruling, messageForUser };
  }

  /**
   * Tells the guard what a call returned. If it gives a notice, show that to the model after the result.
   *
   * The result is text, an `Error`, or data, which counts as its JSON. A call that the guard refused need not be observed.
   */
  observe(tool: string, args: Arguments, result: unknown, options: ObserveOptions = {}): string | undefined {
    const { texts, effect, timeMs, ignoredCount } = readCall(tool, args, options);
    const isError = options.isError ?? isAnError(result);
    const status = asConstant("status", options.status ?? (isError ? "error" : "ok"), STATUSES);
    const durationUs = asTime("durationMs", options.durationMs, 1000);
    texts.push(asText("state", options.state ?? ""), PLAIN_TEXT, resultAsText(result));
    const notice = this.#slot.run(texts, (core, guard, size) =>
      core.guard_observe(guard, size, effect, timeMs, ignoredCount, status, durationUs),
    );
    return notice || undefined;
  }

  /** Says that the user has spoken. The guard starts afresh, also after a stop, and forgets all ids and responses. */
  noteUserMessage(): void {
    this.#slot.run([], (core, guard) => core.guard_note_user_message(guard));
  }

  /** Says that the conversation was compacted, so that reading something again counts as new once. */
  noteCompaction(): void {
    this.#slot.run([], (core, guard) => core.guard_note_compaction(guard));
  }

  /** The guard as JSON, with its options. It holds no text of any call or result, and can be taken at any time. */
  snapshot(): string {
    return this.#slot.run([], (core, guard) => core.guard_snapshot(guard));
  }
}

function optionsAsJson(options: GuardOptions): string {
  checkNames(options, GUARD_OPTIONS);
  const { thresholds, stopAfter, maxRounds, exempt, masks, warnOnly } = options;
  if (Array.isArray(masks)) {
    // A RegExp would be written as `{}`, and its syntax is not quite that of a mask.
    for (const mask of masks) {
      asString("a mask", mask);
    }
  }
  const renamed = { stop_after: stopAfter, max_rounds: maxRounds, warn_only: warnOnly };
  return asJson("options", { thresholds, exempt, masks, ...renamed });
}

function readCall(tool: string, args: Arguments, options: CheckOptions) {
  checkNames(options, ALL_OPTIONS);
  const ignored = options.ignoredArguments ?? [];
  if (!Array.isArray(ignored)) {
    throw wrongType("ignoredArguments", "an array", ignored);
  }
  const texts: Text[] = [
    asString("tool", tool),
    asArguments(args),
    asString("id", options.id ?? ""),
    asString("response", options.response ?? ""),
    ...ignored.map((pointer) => asString("an ignored argument", pointer)),
  ];
  const effect = asConstant("effect", options.effect ?? "unknown", EFFECTS);
  return { texts, effect, timeMs: asTime("timeMs", options.timeMs, 1), ignoredCount: ignored.length };
}

function resultAsText(result: unknown): Text {
  if (typeof result === "string" || ArrayBuffer.isView(result)) {
    return asText("result", result);
  }
  if (isAnError(result)) {
    return String(result);
  }
  return result === undefined ? "" : asData("result", result);
}

/** Under a test runner, Node's own errors are from another realm. */
function isAnError(result: unknown): boolean {
  return result instanceof Error || (typeof result === "object" && kindOf(result) === "Error");
}
