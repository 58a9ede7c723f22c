// The adapter beside the SDK's other features.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";

import { openai } from "@ai-sdk/openai";
import { experimental_createSteering, isStepCount, Output, tool } from "ai";
import { Guard } from "libsig";
import { LoopGuard } from "libsig/ai";
import { z } from "zod";

import { BLOCK, call, chat, DEPLOY, forever, Host, LAST_WORDS, LS, MODES, WARNING, World } from "./world.js";

for (const mode of ["generateText", "streamText"]) {
  async function play(script, settingsFor = () => ({})) {
    const world = new World({ go: script });
    const host = new Host(world, mode, settingsFor(world));
    return { answer: await host.say("go"), ran: world.ran, news: world.news("go"), requests: world.requests.go, host };
  }

  describe(mode, () => {
    const deploy = (world, more) => world.tool("deploy", { target: z.string() }, () => "locked", more);
    const contextSchema = z.object({ risky: z.string().default("staging") });
    for (const [name, settings] of Object.entries({
      "one function": () => ({ toolApproval: async ({ toolCall }) => toolCall.input.target && "user-approval" }),
      "a function for a tool": () => ({ toolApproval: { deploy: async ({ target }) => target && "user-approval" } }),
      needsApproval: (world) => ({ toolApproval: undefined, tools: deploy(world, { needsApproval: true }) }),
      "needsApproval with a context": (world) => ({
        toolApproval: {},
        toolsContext: { deploy: {} },
        tools: deploy(world, { contextSchema, needsApproval: ({ target }, { context }) => target === context.risky }),
      }),
    })) {
      test(`the host's approval still holds, as ${name}`, async () => {
        const { answer, ran, host } = await play(forever(DEPLOY), settings);
        assert.deepEqual([answer, ran.length, host.approvals], [LAST_WORDS, 3, 3]);
      });
    }

    test("the host's denial still holds", async () => {
      const toolApproval = { ls: { type: "denied", reason: "Not here." } };
      const { answer, ran, news } = await play(forever(LS), () => ({ toolApproval }));
      assert.deepEqual([answer, ran, news[1]], [LAST_WORDS, [], "Not here."]);
      assert.match(news[3], /^Not here.\n\nWarning: /);
    });

    test("the host's prepareStep still applies, and what it drops is not forgotten", async () => {
      const prepareStep = ({ initialMessages }) => ({ instructions: "Be brief.", messages: initialMessages });
      const { answer, ran, requests, news } = await play(forever(LS), () => ({ prepareStep }));
      assert.deepEqual([answer, ran.length, requests[5][0].content], [LAST_WORDS, 3, "Be brief."]);
      assert.equal(news[3], `Be brief.\ngo\n${WARNING}`);
    });

    test("runs at once that begin with one message object do not mix", async () => {
      const [guard, messages] = [new LoopGuard(), [{ role: "user", content: "go" }]];
      const worlds = [1, 2, 3].map(() => new World({ go: forever(LS) }));
      await Promise.all(worlds.map((world) => MODES[mode](new Host(world, mode, { guard }).settings(), messages)));
      assert.deepEqual(
        worlds.map(({ ran }) => ran.length),
        [3, 3, 3],
      );
      assert.deepEqual(messages, [{ role: "user", content: "go" }]);
    });

    test("a stop ends a run that must call a tool, or give an object, without an error", async () => {
      const output = Output.object({ schema: z.object({ files: z.array(z.string()) }) });
      for (const settings of [{ toolChoice: "required" }, { output }]) {
        assert.equal((await play(forever(LS), () => settings)).answer, LAST_WORDS);
      }
    });

    test("a message that steers the run starts the guard afresh", async () => {
      const steering = experimental_createSteering();
      const onStepEnd = ({ stepNumber }) => stepNumber === 2 && void steering.steer("Look again.");
      const { answer, ran } = await play(forever(LS), () => ({ experimental_steering: steering, onStepEnd }));
      assert.deepEqual([answer, ran.length], [LAST_WORDS, 6]);
    });

    test("the provider's compaction lets the model read again", async () => {
      const compaction = {
        type: "custom",
        kind: "openai.compaction",
        providerMetadata: { openai: { type: "compaction" } },
      };
      const { ran } = await play([[LS], [LS], [LS, compaction], [LS], "Done."]);
      assert.equal(ran.length, 4);
    });

    test("a tool that the provider runs is left alone", async () => {
      const search = (toolCallId) => [
        call("search", {}, { toolCallId, providerExecuted: true }),
        { type: "tool-result", toolCallId, toolName: "search", result: {} },
        call("edit", { text: toolCallId.repeat(3) }),
      ];
      const script = [...["one", "two", "three", "four", "five", "six"].map(search), "Done."];
      for (const toolApproval of [undefined, () => undefined]) {
        const settings = (world) => ({ toolApproval, tools: { ...world.tools(), search: openai.tools.webSearch() } });
        const [guarded, bare] = [
          await play(script, settings),
          await play(script, (it) => ({ ...settings(it), guarded: false })),
        ];
        assert.deepEqual([guarded.answer, guarded.requests], ["Done.", bare.requests]);
      }
    });

    test("the result of a tool that the provider defines keeps its shape", async () => {
      const tools = { patch: openai.tools.applyPatch({ execute: () => ({ status: "failed" }) }) };
      const patch = call("patch", { callId: "c", operation: { type: "delete_file", path: "a" } });
      const { answer, requests } = await play(forever(patch), () => ({ tools }));
      const [result, notice] = requests[3].slice(-2).map(({ content }) => content[0]);
      assert.deepEqual([answer, result.output], [LAST_WORDS, { type: "json", value: { status: "failed" } }]);
      assert.match(notice.text, /^Warning: `patch/);
    });

    test("a tool that the host runs between two calls of the SDK is guarded too", async () => {
      const world = new World({ go: forever(LS) });
      const settings = new Host(world, mode, {
        tools: { ls: tool({ inputSchema: z.object({ path: z.string() }) }) },
      }).settings();
      const messages = [{ role: "user", content: "go" }];
      let [result, asked] = [undefined, 0];
      while (!result?.text) {
        result = await MODES[mode](settings, messages);
        messages.push(...result.responseMessages);
        for (const { toolCallId, toolName } of result.finalStep.toolCalls) {
          asked += 1;
          const output = { type: "text", value: "main.py" };
          messages.push({ role: "tool", content: [{ type: "tool-result", toolCallId, toolName, output }] });
        }
      }
      assert.deepEqual([result.text, asked], [LAST_WORDS, 3]);
    });

    test("a history in which a loop was let run is not held against a later run", async () => {
      const world = new World({ go: [...Array(8).fill([LS]), "Done."] });
      const messages = [{ role: "user", content: "go" }];
      const run = (settings) => MODES[mode](new Host(world, mode, settings).settings(), messages);
      messages.push(...(await run({ guarded: false, stopWhen: isStepCount(7) })).responseMessages);
      assert.deepEqual([(await run()).text, world.ran.length], ["Done.", 8]);
    });

    test("a call past the guard's limits is left alone", async () => {
      const { answer, ran } = await play([[call("edit", { text: "a".repeat(17 << 20) })], "Done."]);
      assert.deepEqual([answer, ran], ["Done.", ["edit"]]);
    });

    test("no guard outlives its run", async (t) => {
      setFlagsFromString("--expose-gc");
      const [restore, made, guard] = [Guard.restore, [], new LoopGuard()];
      t.after(() => Object.assign(Guard, { restore }));
      Guard.restore = (snapshot) => made[made.push(new WeakRef(restore(snapshot))) - 1].deref();
      for (let number = 0; number < 6; number++) {
        await play(forever(LS), () => ({ guard }));
      }
      await new Promise((resolve) => setTimeout(resolve));
      runInNewContext("gc")();
      assert.equal(made.length, 6);
      // The engine may still hold the values of the latest run.
      assert.deepEqual(
        made.slice(0, -1).map((it) => it.deref()),
        Array(5).fill(undefined),
      );
    });
  });
}

test("an agent that chooses its tools and hooks for each call is guarded", async () => {
  const world = new World({ go: forever(LS) });
  const prepareCall = (settings) => ({
    ...settings,
    tools: world.tools(),
    prepareStep: () => ({ instructions: "Hm." }),
  });
  assert.equal(await new Host(world, "agent.generate", { tools: {}, prepareCall }).say("go"), LAST_WORDS);
  assert.deepEqual([world.ran.length, world.requests.go[0][0].content], [3, "Hm."]);
});

test("a chat page that keeps the messages, and asks for a step at a time, is guarded", async () => {
  const world = new World({ go: forever(LS) });
  const host = new Host(world, "streamText", { stopWhen: isStepCount(1) });
  assert.equal(await chat(host.settings, "go"), LAST_WORDS);
  assert.deepEqual(world.news("go").slice(3, 5), [`main.py\n\n${WARNING}`, BLOCK.message]);
  assert.equal(world.ran.length, 3);
});

test("a mistake is refused at once", () => {
  for (const [options, message] of [
    [{ stopAfer: 3 }, /stopAfer/],
    [{ masks: ["("] }, /mask/],
    [{ effects: { mail: "sends" } }, /"mail".*sends/],
    [{ ignoredArguments: { ls: ["reason"] } }, /"ls".*pointer/],
    [{ ignoredArguments: { ls: "/reason" } }, /"ls".*array/],
    [{ ignoredArguments: ["/reason"] }, /by the tool's name/],
    [{ efects: {} }, /"efects".*effects/],
  ]) {
    assert.throws(() => new LoopGuard(options), { kind: "invalid_argument", message });
  }
  assert.throws(() => new LoopGuard().attach(new World({}).model), { message: /settings that have a model/ });
});

test("version 6 of the SDK, which would run refused calls, is an error before the first request", async () => {
  const { model, prepareStep } = new LoopGuard().attach({ model: new World({}).model });
  const stepOfVersion6 = { model, steps: [], stepNumber: 0, messages: [], experimental_context: undefined };
  await assert.rejects(prepareStep(stepOfVersion6), { kind: "unsupported", message: /ai@7/ });
});
