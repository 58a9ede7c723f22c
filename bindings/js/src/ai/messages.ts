// The SDK's messages, read as rounds, and given notices.

import type { ModelMessage, ToolCallPart, ToolResultPart, ToolSet } from "ai";

import type { Status } from "../types.js";
import { asJson } from "../values.js";

type Output = ToolResultPart["output"];

export type Call = Pick<ToolCallPart, "toolCallId" | "toolName" | "input">;

export interface Result {
  text: string;
  status: Status;
  /** Images and other media. As text, their data could be masked like a random id, and so hide progress. */
  state?: string | undefined;
}

/** One response of the model. A call that has not been answered has no result. */
export interface Round {
  calls: { call: Call; result?: Result }[];
  /** The provider summarised the conversation in this response. */
  isCompaction: boolean;
}

export interface Notice {
  call: Call;
  text: string;
}

/** The rounds since the user last spoke, oldest first. Tools that the provider runs are left out. */
export function readRounds(messages: readonly ModelMessage[]): Round[] {
  const rounds: Round[] = [];
  // Providers repeat ids, so calls that share one take its results in order.
  let waiting = new Map<string, Round["calls"]>();
  for (const message of messages.slice(messages.findLastIndex(({ role }) => role === "user") + 1)) {
    if (message.role === "assistant" && typeof message.content !== "string") {
      const round: Round = { calls: [], isCompaction: message.content.some(isCompaction) };
      rounds.push(round);
      waiting = new Map();
      for (const call of message.content) {
        if (call.type === "tool-call" && !call.providerExecuted) {
          const entry = { call };
          round.calls.push(entry);
          append(waiting, call.toolCallId, entry);
        }
      }
    } else if (message.role === "tool") {
      for (const part of message.content.filter((part) => part.type === "tool-result")) {
        const entry = waiting.get(part.toolCallId)?.shift();
        if (entry) {
          entry.result = readOutput(part.output);
        }
      }
    }
  }
  return rounds;
}

export function append<T>(lists: Map<string, T[]>, key: string, item: T): void {
  const list = lists.get(key) ?? [];
  list.push(item);
  lists.set(key, list);
}

function isCompaction(part: object): boolean {
  const byProvider = ("providerOptions" in part && part.providerOptions) || {};
  return Object.values(byProvider).some((options) => options?.type === "compaction");
}

function readOutput(output: Output): Result {
  switch (output.type) {
    case "execution-denied":
      return { text: output.reason ?? "", status: "refused" };
    case "content": {
      const text = output.value.flatMap((part) => (part.type === "text" ? [part.text] : [])).join("\n");
      const media = output.value.filter((part) => part.type !== "text");
      return { text, status: "ok", state: media.length > 0 ? asJson("result", media) : undefined };
    }
    default: {
      const text = typeof output.value === "string" ? output.value : asJson("result", output.value ?? null);
      return { text, status: output.type.startsWith("error") ? "error" : "ok" };
    }
  }
}

/** A copy of `messages` in which each notice follows its call's result. */
export function withNotices(messages: ModelMessage[], notices: Notice[], tools: ToolSet | undefined): ModelMessage[] {
  const unplaced = new Set(notices);
  const amend = (part: ToolResultPart): ToolResultPart => {
    const isFor = ({ call }: Notice) => call.toolCallId === part.toolCallId && call.toolName === part.toolName;
    const notice = [...unplaced].find(isFor);
    // A provider parses the JSON results of the tools that it defines, so those must keep their shape.
    if (!notice || (part.output.type === "json" && tools?.[part.toolName]?.type === "provider")) {
      return part;
    }
    unplaced.delete(notice);
    return { ...part, output: followedBy(part.output, notice.text) };
  };
  const newest = messages.findLastIndex(({ role }) => role === "assistant");
  const amended = messages.map((message, index) =>
    index > newest && message.role === "tool"
      ? { ...message, content: message.content.map((part) => (part.type === "tool-result" ? amend(part) : part)) }
      : message,
  );
  const rest = new Set([...unplaced].map(({ text }) => text));
  return rest.size === 0 ? amended : [...amended, { role: "user", content: [...rest].join("\n\n") }];
}

function followedBy(output: Output, notice: string): Output {
  if (output.type === "content") {
    return { ...output, value: [...output.value, { type: "text", text: notice }] };
  }
  const { text, status } = readOutput(output);
  const value = text ? `${text}\n\n${notice}` : notice;
  if (output.type === "execution-denied") {
    return { ...output, reason: value };
  }
  return { ...output, type: status === "error" ? "error-text" : "text", value };
}
