export { type ErrorKind, SigError } from "./error.js";
export { Guard } from "./guard.js";
export { signature } from "./signature.js";
export type {
  CheckOptions,
  Effect,
  GuardOptions,
  ObserveOptions,
  Ruling,
  Status,
  Threshold,
  Thresholds,
} from "./types.js";
export type { Arguments } from "./values.js";
