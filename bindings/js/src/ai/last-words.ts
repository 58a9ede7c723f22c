// A stop ends a run with a response that no provider is asked for, so that it reaches the user as any answer does.

import type { LanguageModel } from "ai";

type Model = Extract<LanguageModel, { specificationVersion: "v4" }>;
type Request = Parameters<Model["doGenerate"]>[0];

const usage = {
  inputTokens: { total: 0, noCache: 0, cacheRead: 0, cacheWrite: 0 },
  outputTokens: { total: 0, text: 0, reasoning: 0 },
};

export function modelThatSays(text: string): Model {
  // After any other reason the SDK would parse the text as the run's structured output, and throw the run away.
  const finishReason = ({ responseFormat }: Request) =>
    ({ unified: responseFormat?.type === "json" ? "tool-calls" : "stop", raw: undefined }) as const;
  return {
    specificationVersion: "v4",
    provider: "libsig",
    modelId: "loop-guard",
    // Otherwise the SDK would download the conversation's files for this model.
    supportedUrls: { "*/*": [/^/] },
    doGenerate: async (request) => ({
      content: [{ type: "text", text }],
      finishReason: finishReason(request),
      usage,
      warnings: [],
    }),
    doStream: async (request) => ({
      stream: new ReadableStream({
        start(stream) {
          stream.enqueue({ type: "stream-start", warnings: [] });
          stream.enqueue({ type: "text-start", id: "stop" });
          stream.enqueue({ type: "text-delta", id: "stop", delta: text });
          stream.enqueue({ type: "text-end", id: "stop" });
          stream.enqueue({ type: "finish", finishReason: finishReason(request), usage });
          stream.close();
        },
      }),
    }),
  };
}
