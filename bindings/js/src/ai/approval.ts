// A refusal is a denied approval. The guard is asked first, and then whatever the host would have asked.

import type {
  GenericToolApprovalFunction,
  ModelMessage,
  SingleToolApprovalFunction,
  ToolApprovalStatus,
  ToolSet,
} from "ai";

import type { Ruling } from "../types.js";
import type { Call } from "./messages.js";

type ForOneTool = SingleToolApprovalFunction<unknown, unknown, unknown>;

export type Approval =
  GenericToolApprovalFunction<ToolSet, never, unknown> | Record<string, ToolApprovalStatus | ForOneTool>;

type Check = (call: Call, messages: ModelMessage[]) => Ruling | undefined;

/** It keeps the form that the host chose, so that the SDK still checks each tool's context. */
export function guardApproval(own: Approval | undefined, tools: ToolSet | undefined, check: Check): Approval {
  const denial = (call: Call, messages: ModelMessage[]): ToolApprovalStatus => {
    const ruling = check(call, messages);
    return ruling && { type: "denied", reason: ruling.message };
  };
  if (typeof own === "function") {
    return (event) =>
      (event.toolCall.providerExecuted ? undefined : denial(event.toolCall, event.messages)) ?? own(event);
  }

  const guarded = Object.entries(tools ?? {})
    .filter(([, tool]) => !("isProviderExecuted" in tool && tool.isProviderExecuted))
    .map(([toolName, tool]): [string, ForOneTool] => {
      const status = (own && Object.hasOwn(own, toolName) ? own[toolName] : undefined) ?? askTool(tool);
      return [
        toolName,
        (input, event) =>
          denial({ toolCallId: event.toolCallId, toolName, input }, event.messages) ??
          (typeof status === "function" ? status(input, event) : status),
      ];
    });
  return { ...own, ...Object.fromEntries(guarded) };
}

/** The SDK reads a tool's `needsApproval` only where `toolApproval` has no entry for it. */
function askTool(tool: ToolSet[string]): ForOneTool {
  return async (input, { toolCallId, messages, toolContext }) => {
    const isNeeded =
      typeof tool.needsApproval === "function"
        ? await tool.needsApproval(input as never, { toolCallId, messages, context: toolContext as never })
        : tool.needsApproval;
    return isNeeded ? "user-approval" : undefined;
  };
}
