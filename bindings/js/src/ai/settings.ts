import { invalid } from "../error.js";
import { GUARD_OPTIONS, Guard } from "../guard.js";
import type { CheckOptions, Effect, GuardOptions } from "../types.js";
import { checkNames, kindOf } from "../values.js";

/** The guard's options, and two more that go by a tool's name. */
export interface LoopGuardOptions extends GuardOptions {
  /** Declare a tool that sends something as `"external"`, and one that is meant to be asked repeatedly as `"poll"`. */
  effects?: Readonly<Record<string, Effect>> | undefined;
  /** JSON pointers, such as `"/reason"`, to the arguments that are left out when calls are compared. */
  ignoredArguments?: Readonly<Record<string, readonly string[]>> | undefined;
}

/** An adapter's options. A bad one throws here, and not in the middle of a run. */
export class Settings {
  readonly #blankGuard: string;
  readonly #effects: Map<string, Effect>;
  readonly #ignoredArguments: Map<string, readonly string[]>;

  constructor(given: LoopGuardOptions) {
    checkNames(given, [...GUARD_OPTIONS, "effects", "ignoredArguments"]);
    const { effects = {}, ignoredArguments = {}, ...options } = given;
    const guard = new Guard(options);
    this.#blankGuard = guard.snapshot();
    this.#effects = byTool("effects", effects);
    this.#ignoredArguments = byTool("ignoredArguments", ignoredArguments);
    for (const tool of [...this.#effects.keys(), ...this.#ignoredArguments.keys()]) {
      try {
        guard.check(tool, "{}", this.ofTool(tool));
      } catch (cause) {
        throw invalid(`effects or ignoredArguments for "${tool}"`, (cause as Error).message);
      }
    }
  }

  newGuard(): Guard {
    return Guard.restore(this.#blankGuard);
  }

  ofTool(tool: string): CheckOptions {
    return { effect: this.#effects.get(tool), ignoredArguments: this.#ignoredArguments.get(tool) };
  }
}

function byTool<T>(option: string, given: Readonly<Record<string, T>>): Map<string, T> {
  if (kindOf(given) !== "Object") {
    throw invalid(option, `expected an object by the tool's name, and found ${kindOf(given)}`);
  }
  return new Map(Object.entries(given));
}
