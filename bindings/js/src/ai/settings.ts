import { invalid } from "../error.js";
import { Guard } from "../guard.js";
import type { CallOptions, Effect, GuardOptions } from "../types.js";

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

  constructor({ effects = {}, ignoredArguments = {}, ...options }: LoopGuardOptions) {
    const guard = new Guard(options);
    this.#blankGuard = guard.snapshot();
    this.#effects = new Map(Object.entries(effects));
    this.#ignoredArguments = new Map(Object.entries(ignoredArguments));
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

  ofTool(tool: string): CallOptions {
    return { effect: this.#effects.get(tool), ignoredArguments: this.#ignoredArguments.get(tool) };
  }
}
