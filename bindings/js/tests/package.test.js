// The packed tarball, installed outside the checkout.

import assert from "node:assert/strict";
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { before, test } from "node:test";
import { promisify } from "node:util";

import { PACKAGE, ROOT, scratchFolder } from "./support.js";

const REPORT = { signature: "9d0eab31d51f3a79", said: ",,Warning,block,block,stop", guards: 1000 };

const scratch = scratchFolder();
const app = `${scratch}/app`;
let packed;

async function run(program, args, options) {
  const failed = (error) => assert.fail(`${error.message}${error.stdout}`);
  return (await promisify(execFile)(program, args, { cwd: app, ...options }).catch(failed)).stdout.trim();
}

const node = (program, env = {}) => run(process.execPath, ["--input-type=module", "--eval", program], { env });

async function serve(t, listener) {
  const server = createServer(listener).listen(0, "127.0.0.1");
  t.after(() => server.close().closeAllConnections());
  await once(server, "listening");
  return `http://127.0.0.1:${server.address().port}`;
}

function examplesIn(page) {
  const blocks = [...readFileSync(`${ROOT}/docs/${page}`, "utf8").matchAll(/^```js\n(.*?)^```$/gms)];
  assert.ok(blocks.length > 0);
  return blocks.map(([, code]) => code);
}

before(async () => {
  cpSync(`${PACKAGE}/tests/consumer`, app, { recursive: true });
  writeFileSync(`${app}/package.json`, '{"type": "module"}');
  // The other tests are reading dist/, so it is not built again.
  [packed] = JSON.parse(await run("npm", ["pack", PACKAGE, "--json", "--ignore-scripts"]));
  await run("npm", ["install", "--offline", "--no-audit", `./${packed.filename}`]);
  // The SDK is found in the folder above, so that the app's own has only what the tarball brought.
  mkdirSync(`${scratch}/node_modules`);
  for (const name of ["ai", "@ai-sdk", "zod"]) {
    symlinkSync(`${PACKAGE}/node_modules/${name}`, `${scratch}/node_modules/${name}`);
  }
});

test("it is small, brings nothing with it, runs no script, and has the crate's version", (t) => {
  t.diagnostic(`The tarball has ${packed.size} bytes.`);
  assert.ok(packed.size < 300_000);
  assert.deepEqual(readdirSync(`${app}/node_modules`), [".package-lock.json", "libsig"]);
  const installed = JSON.parse(readFileSync(`${app}/package-lock.json`)).packages["node_modules/libsig"];
  assert.equal(installed.hasInstallScript, undefined);
  assert.equal(installed.version, readFileSync(`${ROOT}/Cargo.toml`, "utf8").match(/^version = "(.*)"/m)[1]);
});

test("it works in Node", async () => {
  assert.deepEqual(JSON.parse(await node('console.log(JSON.stringify((await import("./use.js")).report))')), REPORT);
});

test("it works in a page in Chromium", { timeout: 300_000 }, async (t) => {
  let receive;
  const report = new Promise((resolve) => (receive = resolve));
  const address = await serve(t, async (request, response) => {
    const { pathname } = new URL(request.url, address);
    if (pathname === "/report") {
      receive(await json(request));
    }
    const file = await readFile(`${app}${pathname}`).catch(() => undefined);
    response.writeHead(file ? 200 : 404, {
      "content-type": pathname.endsWith(".js") ? "text/javascript" : "text/html",
    });
    response.end(file);
  });
  const flags = [
    ...["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", `--user-data-dir=${scratch}/profile`],
    ...["--disable-background-networking", "--disable-component-update", "--disable-sync"],
    // Chromium refuses to start as root with its sandbox.
    ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
  ];
  const browser = spawn("chromium", [...flags, `${address}/page.html`], { stdio: "ignore" });
  const ended = once(browser, "exit");
  t.after(() => browser.kill() && ended);
  assert.deepEqual(await Promise.race([report, ended.then(([status]) => `Chromium ended with ${status}`)]), REPORT);
});

test("its types serve a user of TypeScript", async () => {
  const options = ["--noEmit", "--strict", "--skipLibCheck", "--module", "nodenext", "--target", "es2022"];
  assert.equal(await run(`${PACKAGE}/node_modules/.bin/tsc`, [...options, "types.ts"]), "");
});

test("the manual's examples print what their comments say", async () => {
  for (const code of examplesIn("javascript.md")) {
    const promised = [...code.matchAll(/\/\/ => (.*)/g)].map(([, line]) => line);
    assert.equal(await node(code), promised.join("\n"));
  }
});

test("the adapter's examples stop a model on loopback, through OpenAI's own provider", async (t) => {
  const requests = [];
  const address = await serve(t, async (request, response) => {
    const body = await json(request);
    const number = requests.push(body);
    const names = { id: `fc_${number}`, call_id: `call_${number}`, name: "ls" };
    const item = { type: "function_call", ...names, arguments: '{"path": "src"}', status: "completed" };
    const usage = { input_tokens: 1, output_tokens: 1 };
    const whole = { id: `resp_${number}`, created_at: number, model: "m", output: [item], usage };
    const events = [
      { type: "response.created", response: whole },
      ...["added", "done"].map((step) => ({ type: `response.output_item.${step}`, output_index: 0, item })),
      { type: "response.completed", response: whole },
    ];
    response.writeHead(200, { "content-type": body.stream ? "text/event-stream" : "application/json" });
    response.end(body.stream ? events.map((it) => `data: ${JSON.stringify(it)}\n\n`).join("") : JSON.stringify(whole));
  });
  const printed = await node(examplesIn("adapters/vercel-ai.md").join("\n"), {
    OPENAI_BASE_URL: address,
    OPENAI_API_KEY: "invented",
  });
  assert.match(printed, /^(The agent was stopped.*)\n\1$/);
  assert.deepEqual(
    requests.map(({ stream }) => Boolean(stream)),
    [...Array(6).fill(false), ...Array(6).fill(true)],
  );
  for (const { input } of [requests[5], requests[11]]) {
    const outputs = input.filter(({ type }) => type === "function_call_output").map(({ output }) => output);
    assert.match(outputs.join("|"), /^main.js\|main.js\|main.js\n\nWarning: [^|]+\|Not run: [^|]+\|Not run: [^|]+$/);
  }
});
