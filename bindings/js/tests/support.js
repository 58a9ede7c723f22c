import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

export const PACKAGE = fileURLToPath(new URL("..", import.meta.url));
export const ROOT = resolve(PACKAGE, "../..");
export const SHARED = process.env.LIBSIG_SHARED;
/** Options for a test that reads other people's data. */
export const NEEDS_SHARED = { skip: !SHARED && "LIBSIG_SHARED is not set" };

export function readLines(path) {
  const lines = readFileSync(path, "utf8").split("\n");
  return lines.filter((line) => line.trim()).map((line) => JSON.parse(line));
}

export function filesIn(folder, ending) {
  const names = readdirSync(folder, { recursive: true }).filter((name) => name.endsWith(ending));
  return names.sort().map((name) => join(folder, name));
}

/** A folder outside the checkout, which is removed when the process ends. */
export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), "libsig-js-"));
  process.on("exit", () => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  return folder;
}

export function unpack(archive) {
  const folder = scratchFolder();
  execFileSync("tar", ["--extract", "--file", archive, "--directory", folder]);
  return folder;
}

/** A mark for each call: `.` for nothing, `w` for a warning, `B` for a block and `S` for a stop. */
export function play(guard, times, { args = () => ({ command: "ls" }), result = () => "README.md", ...options } = {}) {
  let marks = "";
  for (let number = 0; number < times; number++) {
    const ruling = guard.check("shell", args(number), options);
    if (ruling) {
      marks += ruling.verdict[0].toUpperCase();
    } else {
      marks += guard.observe("shell", args(number), result(number), options) ? "w" : ".";
    }
  }
  return marks;
}

/** Runs a function in a new Node with these flags, and returns what it returns. It gets the package and this file. */
export function inNewProcess(flags, work) {
  const modules = `await import("libsig"), await import(${JSON.stringify(import.meta.url)})`;
  const program = `console.log(JSON.stringify(await (${work})(${modules})));`;
  const options = { cwd: PACKAGE, encoding: "utf8" };
  return JSON.parse(execFileSync(process.execPath, [...flags, "--input-type=module", "--eval", program], options));
}
