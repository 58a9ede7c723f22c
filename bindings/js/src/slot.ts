// Where a guard's state is kept: in the core while it is in use, and otherwise as a snapshot.
//
// The garbage collector does not see the core's memory, and reports a dropped guard late, or never in code that does
// not yield. So the core holds only the guards that were used last, and the rest are strings that it can collect.

import { Core, type Exports, type Operation } from "./core.js";
import { SigError } from "./error.js";
import type { Text } from "./values.js";

const MOST_IN_CORE = 256;

type GuardOperation = (exports: Exports, guard: number, size: number) => number;

interface Place {
  core: Core;
  guard: number;
}

/** The one that was used last comes last. */
const places = new Map<Slot, Place>();

export class Slot {
  /** While it has no place in a core: its snapshot, or the error in which it was lost. */
  #parked: string | SigError = "";

  /** `make` is the export that makes a guard of `text`. */
  constructor(text: Text, make: Operation) {
    this.#enter(text, make);
  }

  /** Runs `operation` on the guard, and returns the text of its answer. */
  run(texts: Text[], operation: GuardOperation): string {
    if (places.get(this)?.core.traps) {
      this.#park();
    }
    const place = places.get(this) ?? this.#unpark();
    places.delete(this);
    places.set(this, place);
    return this.#runAt(place, texts, operation);
  }

  /** Frees the guard's place in the core. */
  leave(): void {
    const place = places.get(this);
    places.delete(this);
    try {
      place?.core.run([], (exports) => {
        exports.guard_free(place.guard);
        return 0;
      });
    } catch {
      // The garbage collector's callback must not throw. A core that trapped is replaced, which frees all that it held.
    }
  }

  #runAt({ core, guard }: Place, texts: Text[], operation: GuardOperation): string {
    const traps = core.traps;
    try {
      core.run(texts, (exports, size) => operation(exports, guard, size));
      return core.text;
    } catch (cause) {
      if (core.traps > traps) {
        this.#lose(cause);
      }
      throw cause;
    }
  }

  #enter(text: Text, make: Operation): Place {
    const [oldest] = places.keys();
    if (oldest && places.size >= MOST_IN_CORE) {
      oldest.#park();
    }
    const core = Core.current;
    core.run([text], make);
    const place = { core, guard: Number(core.number) };
    places.set(this, place);
    this.#parked = "";
    return place;
  }

  /** It never throws, because it may run on behalf of another guard. */
  #park(): void {
    try {
      this.#parked = this.#runAt(places.get(this) as Place, [], (exports, guard) => exports.guard_snapshot(guard));
      this.leave();
    } catch (cause) {
      this.#lose(cause);
    }
  }

  #unpark(): Place {
    if (typeof this.#parked !== "string") {
      throw this.#parked;
    }
    return this.#enter(this.#parked, (exports, size) => exports.guard_restore(size));
  }

  #lose(cause: unknown): void {
    places.delete(this);
    const message = "this guard was lost when a call on it was cut off: make a new one, or restore a snapshot";
    this.#parked = new SigError("internal", message, { cause });
  }
}
