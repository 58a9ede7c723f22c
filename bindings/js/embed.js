// Writes the WebAssembly core as a JavaScript module, so that there is no file for a bundler to lose or a page to fetch.
//
// Each byte becomes one character, and the commonest become ASCII. Base64 would hide the repeats that gzip finds, and
// make the download a quarter larger.

import { readFileSync, writeFileSync } from "node:fs";

const [from, to] = process.argv.slice(2);
const bytes = readFileSync(from);

const counts = Array(256).fill(0);
for (const byte of bytes) {
  counts[byte] += 1;
}
const commonestFirst = [...counts.keys()].sort((a, b) => counts[b] - counts[a]);
// A string needs no escape for any of these.
const characters = String.fromCharCode(...Array(512).keys()).match(/[^\p{C}\p{Z}"\\]/gu);

const [characterOfByte, byteOfUnit] = [[], []];
for (const [rank, byte] of commonestFirst.entries()) {
  characterOfByte[byte] = characters[rank];
  byteOfUnit[characters[rank].charCodeAt(0)] = byte;
}
const lines = [
  "// Generated from bindings/wasm. Do not edit.",
  `export const BYTE_OF_UNIT = new Uint8Array([${Array.from(byteOfUnit, (byte) => byte ?? 0)}]);`,
  `export const TEXT = "${Array.from(bytes, (byte) => characterOfByte[byte]).join("")}";`,
];
writeFileSync(to, `${lines.join("\n")}\n`);
