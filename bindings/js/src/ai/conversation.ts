// A guard that follows the SDK's own record of a conversation. It saves nothing: a run that goes on from stored
// messages gets a new guard, which plays them again.

import { SigError } from "../error.js";
import type { Guard } from "../guard.js";
import type { CheckOptions, Ruling } from "../types.js";
import { asJson } from "../values.js";
import { append, type Call, type Notice, type Round } from "./messages.js";
import type { Settings } from "./settings.js";

/** A call as it was checked. Its tool may change the input afterwards. */
interface Checked {
  args: string;
  options: CheckOptions;
  ruling: Ruling | undefined;
}

export class Conversation {
  /** What the model must be told of the latest round. */
  notices: Notice[] = [];
  /** After a stop: the run's last words. */
  messageForUser: string | undefined;

  readonly #settings: Settings;
  readonly #guard: Guard;
  // Providers repeat ids and leave them out, so calls and responses are named by counting.
  #rounds = 0;
  #calls = 0;
  /** The checks of the round that is open, by the SDK's id. */
  #checked = new Map<string, Checked[]>();

  constructor(settings: Settings, past: Round[]) {
    this.#settings = settings;
    this.#guard = settings.newGuard();
    for (const round of past) {
      this.end(round);
    }
  }

  /** Why a call of the open round must not run. */
  check(call: Call): Ruling | undefined {
    const checked = this.#check(call);
    if (checked) {
      append(this.#checked, call.toolCallId, checked);
    }
    return checked?.ruling;
  }

  /** Takes in a round with its results. The SDK does not ask about an invalid call, so that is checked now. */
  end(round: Round): void {
    const checkAll = () =>
      round.calls.map(({ call, result }) => {
        const checked = this.#checked.get(call.toolCallId)?.shift() ?? this.#check(call);
        return { call, result, checked };
      });
    let calls = checkAll();
    const ranThoughRefused = ({ checked, result }: (typeof calls)[number]) =>
      checked?.ruling && result?.status === "ok" && !result.text.includes(checked.ruling.message);
    if (calls.some(ranThoughRefused)) {
      // The guard of that time knew more, such as how long a poll had waited. Do not hold it against the run.
      this.noteUserMessage();
      calls = checkAll();
    }

    this.notices = [];
    for (const { call, result, checked } of calls) {
      if (!checked || !result) {
        continue;
      }
      const { args, options, ruling } = checked;
      // A refusal stays one even if the SDK answered the call otherwise, so that such a loop is stopped too.
      const text = ruling
        ? !result.text.includes(ruling.message) && ruling.message
        : this.#guard.observe(call.toolName, args, result.text, {
            ...options,
            status: result.status,
            state: result.state,
          });
      if (text) {
        this.notices.push({ call, text });
      }
    }
    if (round.isCompaction) {
      this.#guard.noteCompaction();
    }
    this.#nextRound();
  }

  noteUserMessage(): void {
    this.#guard.noteUserMessage();
    this.notices = [];
    this.messageForUser = undefined;
    this.#nextRound();
  }

  #nextRound(): void {
    this.#rounds += 1;
    this.#checked = new Map();
  }

  #check({ toolName, input }: Call): Checked | undefined {
    const options = { ...this.#settings.ofTool(toolName), id: `${this.#calls++}`, response: `${this.#rounds}` };
    try {
      const args = typeof input === "string" ? input : asJson("input", input ?? {});
      const ruling = this.#guard.check(toolName, args, options);
      this.messageForUser ??= ruling?.messageForUser;
      return { args, options, ruling };
    } catch (error) {
      // A call that is past the guard's limits, or that holds itself, is left alone.
      if (error instanceof SigError && error.kind !== "internal") {
        return undefined;
      }
      throw error;
    }
  }
}
