import { Core, type Operation } from "./core.js";
import { type Arguments, asArguments, asString } from "./values.js";

const sign: Operation = (exports, size) => exports.signature(size);

/**
 * The 64-bit signature of a call. Arguments that differ only in key order, spacing or the spelling of a number have the
 * same one, in every language and release. It is no security hash.
 *
 * Give the model's text where you have it, since `JSON.parse` rounds a long integer.
 */
export function signature(tool: string, args: Arguments): bigint {
  const texts = [asString("tool", tool), asArguments(args)];
  const core = Core.current;
  core.run(texts, sign);
  return core.number;
}
