import type { Text } from "./values.js";

/** What running a tool does to the world. `"external"` sends, pays or spawns, and `"poll"` is meant to be repeated. */
export type Effect = "unknown" | "read" | "write" | "external" | "poll";

/** How a call ended. A timeout is `"outcome_unknown"`, and a call that the host itself refused is `"refused"`. */
export type Status = "ok" | "error" | "transient_error" | "cancelled" | "outcome_unknown" | "refused";

/** The count at which the guard acts. */
export type Threshold = number | "off" | "default";

/** When one rule warns, and when it blocks. */
export interface Thresholds {
  warn?: Threshold | undefined;
  block?: Threshold | undefined;
}

/** How the guard behaves. The defaults need no tuning. */
export interface GuardOptions {
  /** The thresholds that differ from the defaults, by the name of their rule, such as `no_progress`. */
  thresholds?: Readonly<Record<string, Thresholds>> | undefined;
  /** How many blocked rounds, with no new content since, stop the run. */
  stopAfter?: Threshold | undefined;
  /** How many rounds may follow one user message. It is off by default. */
  maxRounds?: Threshold | undefined;
  /** Tools that the rules leave alone, as patterns in which `*` matches any run of characters. */
  exempt?: readonly string[] | undefined;
  /** Further parts of a result that change without meaning anything, as regular expressions in Rust's syntax. */
  masks?: readonly string[] | undefined;
  /** Warn wherever the guard would have blocked or stopped, and refuse nothing. */
  warnOnly?: boolean | undefined;
}

/** What a host knows of a call. Give `id` and `response` wherever you have them. */
export interface CheckOptions {
  /** The provider's id for the call. With it, a call that is checked or observed again counts once. */
  id?: string | undefined;
  /** Any key of the model response that made the call. Calls with one key are judged together, as a round. */
  response?: string | undefined;
  effect?: Effect | undefined;
  /** When the call was made, as from `Date.now()`. Give it only in a replay: the guard then reads no clock. */
  timeMs?: number | undefined;
  /** JSON pointers, such as `"/reason"`, to the arguments that are left out when calls are compared. */
  ignoredArguments?: readonly string[] | undefined;
}

/** What a host knows of a call and its result. */
export interface ObserveOptions extends CheckOptions {
  /** The call failed. It goes without saying for a result that is an `Error`. */
  isError?: boolean | undefined;
  /** It takes the place of `isError`. */
  status?: Status | undefined;
  /** Outside state or a digest of it, such as a page: when it moves, a constant result is still progress. */
  state?: Text | undefined;
  /** How long the call took. It counts only together with `timeMs`. */
  durationMs?: number | undefined;
}

interface Reason {
  /** The name of the rule that fired, such as `"repeat"`. */
  rule: string;
  /** How often the evidence was seen. For `long_wait`, the seconds waited. */
  count: number;
  /** For the model: what it repeated, and what to try. */
  message: string;
}

/** Why a call must not run. A block refuses that call, and a stop every call until the user speaks. */
export type Ruling = Reason &
  ({ verdict: "block"; messageForUser?: undefined } | { verdict: "stop"; messageForUser: string });
