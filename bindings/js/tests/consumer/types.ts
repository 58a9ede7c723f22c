// What a user of TypeScript can write, and cannot. It is only compiled.

import { generateText, isStepCount, type LanguageModel, Output, streamText, ToolLoopAgent, tool } from "ai";
import { Guard, signature } from "libsig";
import { LoopGuard } from "libsig/ai";
import { z } from "zod";

declare const model: LanguageModel;

signature("ls", { path: "src" }) satisfies bigint;
const ruling = new Guard({ maxRounds: "off" }).check("ls", "{}", { effect: "read" });
if (ruling?.verdict === "stop") {
  ruling.messageForUser satisfies string;
}
// @ts-expect-error: there is no such effect.
new Guard().observe("ls", "{}", "", { effect: "send" });

const guard = new LoopGuard({ effects: { ls: "read" } });
const tools = { ls: tool({ inputSchema: z.object({ path: z.string() }), execute: ({ path }) => path.length }) };

const result = await generateText(
  guard.attach({
    model,
    tools,
    messages: [{ role: "user", content: "Hello" }],
    activeTools: ["ls"],
    stopWhen: [isStepCount(5), ({ steps }) => steps.length > 3],
    output: Output.object({ schema: z.object({ files: z.number() }) }),
    prepareStep: ({ stepNumber }) => (stepNumber > 2 ? { toolChoice: "none" } : {}),
    onStepEnd: (step) => void (step.staticToolCalls[0]?.input.path satisfies string | undefined),
    toolApproval: { ls: ({ path }) => (path.startsWith("/") ? "user-approval" : undefined) },
  }),
);
result.output.files satisfies number;
result.staticToolResults[0]?.output satisfies number | undefined;
// @ts-expect-error: the tools keep their types.
result.staticToolResults[0]?.output satisfies string | undefined;

streamText(guard.attach({ model, tools, prompt: "Hello", onChunk: ({ chunk }) => void chunk.type }));
const agent = new ToolLoopAgent(guard.attach({ model, tools, instructions: "Be brief." }));
(await agent.generate({ prompt: "Hello" })).staticToolCalls[0]?.input.path satisfies string | undefined;

// Hooks may name tools, as they may without the guard.
const prompt = "Hello";
streamText(guard.attach({ model, tools, prompt, prepareStep: () => ({ activeTools: ["ls"] }) }));
generateText(
  guard.attach({ model, tools, prompt, prepareStep: async () => ({ toolChoice: { type: "tool", toolName: "ls" } }) }),
);
generateText({ ...guard.attach({ model, tools, prepareStep: () => ({ activeTools: ["ls"] }) }), prompt });
// @ts-expect-error: there is no such tool.
generateText(guard.attach({ model, tools, prompt, prepareStep: () => ({ activeTools: ["rm"] }) }));

const personal = new ToolLoopAgent(
  guard.attach({
    model,
    tools,
    output: Output.object({ schema: z.object({ files: z.number() }) }),
    callOptionsSchema: z.object({ user: z.string() }),
    prepareCall: ({ options, ...call }) => ({ ...call, instructions: options.user, activeTools: ["ls"] }),
    prepareStep: ({ steps }) => ({ activeTools: steps[0]?.staticToolCalls[0]?.input.path ? [] : ["ls"] }),
  }),
);
(await personal.generate({ prompt, options: { user: "Ann" } })).output.files satisfies number;
