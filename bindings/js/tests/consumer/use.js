// What both Node and the page do with the installed package.

import { Guard, signature } from "libsig";

let guard = new Guard({ masks: ["#\\d+"] });
const said = [1, 2, 3, 4, 5, 6].map((number) => {
  guard = Guard.restore(guard.snapshot());
  return (
    guard.check("make", { dir: "é" })?.verdict ?? guard.observe("make", '{"dir": "é"}', `build #${number}`)?.slice(0, 7)
  );
});
// A page may have only about a hundred WebAssembly memories, so guards must share one.
const guards = Array.from({ length: 1000 }, () => new Guard());

export const report = {
  signature: signature("read_file", { path: "/tmp/test.txt", offset: 0 }).toString(16),
  said: said.join(),
  guards: guards.filter((it) => !it.check("ls", {})).length,
};
