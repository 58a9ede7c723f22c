// The stories of Python's adapters, in each of the SDK's ways to run.

import assert from "node:assert/strict";
import { describe, test } from "node:test";

import { isStepCount } from "ai";
import { LoopGuard } from "libsig/ai";

import {
  assertEachCallIsAnsweredOnce,
  BLOCK,
  call,
  DEPLOY,
  forever,
  GOOD_WORK,
  Host,
  LAST_WORDS,
  LS,
  ladder,
  MODES,
  STOP,
  WARNING,
  WORDS,
  World,
} from "./world.js";

for (const mode of Object.keys(MODES)) {
  async function play(script, settings) {
    const world = new World({ go: script });
    const host = new Host(world, mode, settings);
    const answer = await host.say("go");
    assertEachCallIsAnsweredOnce(world.requests.go.at(-1));
    return { answer, ran: world.ran, news: world.news("go"), requests: world.requests.go, host };
  }

  describe(mode, () => {
    for (const steps of [50, 1]) {
      test(`a loop is warned, blocked and stopped until the user speaks, in runs of ${steps} steps`, async () => {
        const world = new World({ loop: forever(LS), again: forever(LS), enough: ["Fine."] });
        const host = new Host(world, mode, { stopWhen: isStepCount(steps) });
        for (const prompt of ["loop", "again"]) {
          assert.equal(await host.say(prompt), LAST_WORDS);
          assert.equal(host.result.finalStep.model.provider, "libsig");
          assert.deepEqual(world.ran.splice(0), ["ls", "ls", "ls"]);
          const news = world.news(prompt);
          assert.deepEqual(news.slice(0, 5), [prompt, "main.py", "main.py", `main.py\n\n${WARNING}`, BLOCK.message]);
          assert.deepEqual([news.length, news[5].slice(0, 7)], [6, "Not run"]);
        }
        assert.equal(await host.say("enough"), "Fine.");
        const [request] = world.requests.enough;
        assertEachCallIsAnsweredOnce(request);
        assert.equal(request.findLast(({ role }) => role === "tool").content[0].output.reason, STOP.message);
      });
    }

    test("good work is left as it was", async () => {
      const script = [Array(8).fill(LS), ...GOOD_WORK, [LS, call("asObject"), call("broken")], [DEPLOY], "Done."];
      const [guarded, bare] = [await play(script), await play(script, { guarded: false })];
      assert.deepEqual([guarded.answer, guarded.ran.length], ["Done.", 24]);
      assert.deepEqual([guarded.ran, guarded.requests], [bare.ran, bare.requests]);
    });

    test("a request begins with the one before it, so that a provider's cache still serves", async () => {
      const { requests } = await play(forever(LS));
      for (const [number, request] of requests.slice(0, -1).entries()) {
        assert.deepEqual(requests[number + 1].slice(0, request.length), request);
      }
    });

    test("the other calls of a blocked round run", async () => {
      const { answer, ran, news } = await play([[LS], [LS], [LS], [LS, call("asObject")], "Done."]);
      assert.deepEqual([answer, ran], ["Done.", ["ls", "ls", "ls", "asObject"]]);
      assert.ok(news.at(-1).includes(BLOCK.message));
    });

    test("a stop refuses the rest of its round", async () => {
      const { answer, ran } = await play([...Array(5).fill([LS]), [LS, call("asObject")]]);
      assert.deepEqual([answer, ran], [LAST_WORDS, ["ls", "ls", "ls"]]);
    });

    test("parallel copies climb the ladder one step at a time", async () => {
      const { answer, ran, news } = await play(forever(LS, LS, LS));
      assert.deepEqual([answer, ran.length, news.length], [LAST_WORDS, 9, 6]);
    });

    for (const looping of [
      ...["broken", "asObject", "nothing", "withDefault", "inSteps", "noSuchTool", "constructor"].map((it) => call(it)),
      call("screenshot", { moving: false }),
      call("ls", { wrong: 1 }),
      call("ls", '{"path": "cut o'),
      call("ls", { path: "src" }, { toolCallId: "call_0" }),
      call("ls", { path: "src" }, { toolCallId: "" }),
      call("takesItsInput", { queue: ["one"] }),
    ]) {
      test(`a loop is stopped on ${JSON.stringify(looping)}`, async () => {
        const { answer, ran, news } = await play(forever(looping));
        assert.deepEqual([answer, news.length], [LAST_WORDS, 6]);
        assert.ok(ran.length <= 3);
        assert.ok(news[3].includes(`Warning: \`${looping.toolName}`), news[3]);
        assert.ok(news[4].includes("Not run: "), news[4]);
      });
    }

    test("an image that changes is progress", async () => {
      const { ran, news } = await play(forever(call("screenshot", { moving: true })));
      assert.equal(ran.length, 20);
      assert.ok(!news.join().includes("Warning"));
    });

    test("the ladder goes on through approvals, and the user is not asked about a refused call", async () => {
      const { answer, ran, news, host } = await play(forever(DEPLOY));
      assert.deepEqual([answer, ran.length, host.approvals], [LAST_WORDS, 3, 3]);
      const { warning, block } = ladder(DEPLOY, "The target is locked.");
      assert.deepEqual(news.slice(2, 5), [
        "The target is locked.",
        `The target is locked.\n\n${warning}`,
        block.message,
      ]);
    });

    test("a block is remembered over an approval", async () => {
      const { answer, ran, news, host } = await play([[LS], [LS], [LS], [LS, DEPLOY], "Done."]);
      assert.deepEqual([answer, ran, host.approvals], ["Done.", ["ls", "ls", "ls", "deploy"], 1]);
      assert.equal(news.at(-1).split(BLOCK.message).length, 2);
    });

    test("a model that keeps asking after a no is stopped", async () => {
      const { answer, ran, news } = await play(forever(DEPLOY), { approves: false });
      assert.deepEqual([answer, ran], [LAST_WORDS, []]);
      assert.match(news[3], /Warning: `deploy/);
    });

    test("conversations at once do not mix", async () => {
      const world = new World({ loop: forever(LS), "loop too": forever(LS), work: [...GOOD_WORK, "Done."] });
      const guard = new LoopGuard();
      const answers = Object.keys(world.scripts).map((prompt) => new Host(world, mode, { guard }).say(prompt));
      assert.deepEqual(await Promise.all(answers), [LAST_WORDS, LAST_WORDS, "Done."]);
      assert.equal(world.ran.filter((name) => name === "ls").length, 3 + 3 + 6);
      assert.deepEqual(world.news("loop").slice(1), world.news("loop too").slice(1));
    });

    test("the guard's options apply", async () => {
      const limited = await play([...GOOD_WORK, "Done."], { options: { maxRounds: 4 } });
      assert.deepEqual([limited.answer.slice(0, 21), limited.ran.length], ["The agent was stopped", 4]);
      const warned = await play(forever(LS), { options: { warnOnly: true } });
      assert.deepEqual([warned.answer, warned.ran.length], ["I gave up.", 20]);
      assert.ok(warned.news[3].includes(WARNING));
    });

    test("effects and ignored arguments reach the guard", async () => {
      const runs = async (script, options) => (await play([...script, "Done."], { options })).ran.length;
      const mails = Array(3).fill([call("mail", { to: "ann" })]);
      assert.deepEqual([await runs(mails), await runs(mails, { effects: { mail: "external" } })], [3, 2]);
      const reworded = WORDS.slice(0, 4).map((reason) => [call("ls", { path: "src", reason })]);
      assert.deepEqual([await runs(reworded), await runs(reworded, { ignoredArguments: { ls: ["/reason"] } })], [4, 3]);
    });
  });
}
