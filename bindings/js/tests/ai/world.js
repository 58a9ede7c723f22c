// A scripted model, some tools, a record of what they saw, and a host that runs them as an application would.

import assert from "node:assert/strict";

import {
  convertToModelMessages,
  generateText,
  isStepCount,
  readUIMessageStream,
  streamText,
  ToolLoopAgent,
  tool,
} from "ai";
import { convertArrayToReadableStream, MockLanguageModelV4 } from "ai/test";
import { Guard } from "libsig";
import { LoopGuard } from "libsig/ai";
import { z } from "zod";

export const call = (toolName, input = {}, more = {}) => ({ toolName, input, ...more });
export const LS = call("ls", { path: "src" });
export const DEPLOY = call("deploy", { target: "staging" });
export const WORDS = ["apple", "birch", "cedar", "daisy", "elder", "fern"];
export const GOOD_WORK = WORDS.flatMap((text) => [[call("edit", { text })], [LS]]);

/** A loop. It ends at last, so that a guard that misses it fails a test and does not hang it. */
export const forever = (...calls) => [...Array(20).fill(calls), "I gave up."];

/** The warning, the first block and the stop that a bare guard gives a loop of this call. */
export function ladder({ toolName, input }, result) {
  const guard = new Guard();
  const said = Array.from({ length: 6 }, () => guard.check(toolName, input) ?? guard.observe(toolName, input, result));
  return { warning: said[2], block: said[3], stop: said[5] };
}

export const { warning: WARNING, block: BLOCK, stop: STOP } = ladder(LS, "main.py");
export const LAST_WORDS = STOP.messageForUser;

const usage = { inputTokens: { total: 1 }, outputTokens: { total: 1 } };
const partsOf = ({ content }) => (typeof content === "string" ? [{ type: "text", text: content }] : content);

function textOf({ text, output }) {
  if (output?.type === "content") {
    return output.value.map((part) => part.text ?? "").join("\n");
  }
  const value = text ?? output.reason ?? output.value ?? "";
  return typeof value === "string" ? value : JSON.stringify(value);
}

export class World {
  requests = {};
  ran = [];
  #ids = 0;

  /** `scripts` has the model's responses to each prompt: a list of calls, or its answer. */
  constructor(scripts) {
    this.scripts = scripts;
    this.model = new MockLanguageModelV4({
      doGenerate: async ({ prompt }) => ({ ...this.#respond(prompt), usage, warnings: [] }),
      doStream: async ({ prompt }) => {
        const { content, finishReason } = this.#respond(prompt);
        const streamed = (part) =>
          part.type === "text"
            ? ["text-start", "text-delta", "text-end"].map((type) => ({ type, id: "text", delta: part.text }))
            : part;
        const parts = [...content.flatMap(streamed), { type: "finish", finishReason, usage }];
        return { stream: convertArrayToReadableStream(parts) };
      },
    });
  }

  #respond(messages) {
    const said = messages.filter(({ role }) => role === "user").flatMap(partsOf);
    const prompt = said.findLast(({ text }) => text in this.scripts).text;
    this.requests[prompt] ??= [];
    const step = this.scripts[prompt][this.requests[prompt].push(messages) - 1];
    if (typeof step === "string") {
      return { content: [{ type: "text", text: step }], finishReason: { unified: "stop" } };
    }
    const content = step.map(({ input, ...part }) => ({
      type: "tool-call",
      toolCallId: `call_${this.#ids++}`,
      input: typeof input === "string" ? input : JSON.stringify(input),
      ...part,
    }));
    return { content, finishReason: { unified: "tool-calls" } };
  }

  /** For each request, the text that came after the model's last response. */
  news(prompt) {
    const after = (messages) => messages.slice(messages.findLastIndex(({ role }) => role === "assistant") + 1);
    return this.requests[prompt].map((messages) => after(messages).flatMap(partsOf).map(textOf).join("\n"));
  }

  tool(name, shape, run, more = {}) {
    const execute = (input) => {
      this.ran.push(name);
      return run(input);
    };
    return { [name]: tool({ inputSchema: z.object(shape), execute, ...more }) };
  }

  tools() {
    const picture = (data) => ({ type: "file", mediaType: "image/png", data: { type: "data", data } });
    const toModelOutput = ({ output }) => ({ type: "content", value: [picture(output)] });
    const fail = () => {
      throw new Error("the disk is full");
    };
    const shoot = ({ moving }) => Buffer.from([...Array(200).keys(), moving ? this.ran.length : 0]).toString("base64");
    return {
      ...this.tool("ls", { path: z.string(), reason: z.string().optional() }, () => "main.py"),
      ...this.tool("edit", { text: z.string() }, () => "ok"),
      ...this.tool("deploy", { target: z.string() }, () => "The target is locked."),
      ...this.tool("mail", { to: z.string() }, ({ to }) => `Sent to ${to}: ${WORDS[this.ran.length % 6]}`),
      ...this.tool("broken", {}, fail),
      ...this.tool("asObject", {}, () => ({ files: ["main.py"], size: 1.5 })),
      ...this.tool("nothing", {}, () => undefined),
      ...this.tool("withDefault", { depth: z.number().default(2) }, () => "deep"),
      ...this.tool("takesItsInput", { queue: z.array(z.string()) }, ({ queue }) => queue.pop()),
      ...this.tool("inSteps", {}, async function* () {
        yield* ["starting", "main.py"];
      }),
      ...this.tool("screenshot", { moving: z.boolean() }, shoot, { toModelOutput }),
    };
  }
}

async function drain(result) {
  let text = "";
  for await (const part of result.stream) {
    assert.notEqual(part.type, "error", part.error);
    text += part.type === "text-delta" ? part.text : "";
  }
  return { text, responseMessages: await result.responseMessages, finalStep: await result.finalStep };
}

export const MODES = {
  generateText: (settings, messages) => generateText({ ...settings, messages }),
  streamText: (settings, messages) => drain(streamText({ ...settings, messages })),
  "agent.generate": (settings, messages) => new ToolLoopAgent(settings).generate({ messages }),
  "agent.stream": async (settings, messages) => drain(await new ToolLoopAgent(settings).stream({ messages })),
};

/** Between two calls of the SDK, its messages are stored as JSON and its guard is made anew. */
export class Host {
  approvals = 0;
  #stored = "[]";

  constructor(world, mode, { options, guarded = true, approves = true, guard, ...settings } = {}) {
    const toolApproval = { deploy: "user-approval" };
    const bare = { model: world.model, tools: world.tools(), toolApproval, stopWhen: isStepCount(50), ...settings };
    this.settings = () => (guarded ? (guard ?? new LoopGuard(options)).attach(bare) : bare);
    Object.assign(this, { mode, approves });
  }

  /** Gives the last text that the user gets. */
  async say(prompt) {
    let next = [{ role: "user", content: prompt }];
    for (;;) {
      const messages = [...JSON.parse(this.#stored), ...next];
      this.result = await MODES[this.mode](this.settings(), messages);
      this.#stored = JSON.stringify([...messages, ...this.result.responseMessages]);
      const { content, toolCalls } = this.result.finalStep;
      if (toolCalls.length === 0) {
        return this.result.text;
      }
      const answers = content
        .filter((part) => part.type === "tool-approval-request" && !part.isAutomatic)
        .map(({ approvalId }) => ({ type: "tool-approval-response", approvalId, approved: this.approves }));
      this.approvals += answers.length;
      next = answers.length > 0 ? [{ role: "tool", content: answers }] : [];
    }
  }
}

/** What `useChat` and its route do: the page keeps UI messages, and asks again while the last step has calls. */
export async function chat(settings, prompt) {
  const user = { id: "user", role: "user", parts: [{ type: "text", text: prompt }] };
  let reply;
  while (reply?.parts.at(-1).type !== "text") {
    const originalMessages = reply ? [user, reply] : [user];
    const messages = await convertToModelMessages(originalMessages);
    const stream = streamText({ ...settings(), messages }).toUIMessageStream({ originalMessages });
    for await (const message of readUIMessageStream({ message: reply, stream, terminateOnError: true })) {
      reply = JSON.parse(JSON.stringify(message));
    }
  }
  return reply.parts.at(-1).text;
}

export function assertEachCallIsAnsweredOnce(messages) {
  const ids = (type) => messages.flatMap(partsOf).flatMap((part) => (part.type === type ? [part.toolCallId] : []));
  assert.deepEqual(ids("tool-result").sort(), ids("tool-call").sort());
}
