// The loop guard for the Vercel AI SDK. It imports only the SDK's types.

import type { ModelMessage, Output, PrepareStepFunction, ToolLoopAgentSettings, ToolSet } from "ai";

import { SigError, wrongType } from "../error.js";
import { type Approval, guardApproval } from "./approval.js";
import { Conversation } from "./conversation.js";
import { modelThatSays } from "./last-words.js";
import { readRounds, withNotices } from "./messages.js";
import { type LoopGuardOptions, Settings } from "./settings.js";

export type { LoopGuardOptions };

type PrepareStep = PrepareStepFunction<ToolSet>;

/** What the adapter reads or replaces among the settings of a call or an agent. */
interface Hooks {
  tools?: ToolSet;
  toolApproval?: Approval;
  prepareStep?: PrepareStep;
  prepareCall?: (call: Hooks) => PromiseLike<Hooks | undefined> | Hooks | undefined;
}

/** Any string. With a literal in the type, TypeScript does not widen a tool's name to `string`. */
type Name = "" | (string & {});

/** What a step may choose by a tool's name. */
interface StepChoices {
  activeTools?: readonly Name[] | undefined;
  toolChoice?: Name | { type: Name; toolName: Name } | undefined;
  [other: string]: unknown;
}

type ChoosesTools = (step: never) => StepChoices | undefined | PromiseLike<StepChoices | undefined>;

interface Run {
  conversation: Conversation;
  stepsSeen: number;
}

/**
 * Warns, blocks and stops an agent that loops: `generateText(new LoopGuard().attach({ model, tools, ... }))`.
 *
 * One `LoopGuard` serves any number of conversations, also at once.
 */
export class LoopGuard {
  readonly #settings: Settings;
  /** By the array in which the SDK collects a run's steps. */
  readonly #runs = new WeakMap<object, Run>();
  /** By the last message of a request, because an approval is told nothing else that leads to its run. */
  readonly #requests = new WeakMap<ModelMessage, Conversation>();

  /** It throws on an option that makes no sense. */
  constructor(options: LoopGuardOptions = {}) {
    this.#settings = new Settings(options);
  }

  /** A guarded copy of the settings for `new ToolLoopAgent`. Their own hooks still run. */
  attach<
    const SETTINGS,
    OPTIONS = never,
    TOOLS extends ToolSet = Record<never, never>,
    CONTEXT extends Record<string, unknown> = Record<string, unknown>,
    OUTPUT extends Output.Output = never,
  >(
    settings: SETTINGS & ToolLoopAgentSettings<OPTIONS, TOOLS, CONTEXT, OUTPUT> & { prompt?: never; messages?: never },
  ): SETTINGS;
  /** A guarded copy of the settings for `generateText` or `streamText`. Their own hooks still run. */
  attach<const SETTINGS extends { model: unknown }>(
    settings: SETTINGS & { prepareStep?: ChoosesTools | undefined },
  ): SETTINGS;
  attach(settings: { model: unknown }): object {
    if (!settings?.model) {
      throw wrongType("what LoopGuard is attached to", "settings that have a model", settings);
    }
    const { prepareCall } = settings as Hooks;
    if (prepareCall) {
      // An agent may choose its tools and hooks anew for each call.
      return { ...settings, prepareCall: async (call: Hooks) => this.#hook((await prepareCall(call)) ?? call) };
    }
    return this.#hook(settings as Hooks);
  }

  #hook(settings: Hooks): Hooks {
    const toolApproval = guardApproval(settings.toolApproval, settings.tools, (call, messages) => {
      // A call that comes back with the user's approval has no request. It was checked before the user was asked.
      const last = messages.findLast((message) => this.#requests.has(message));
      return last && this.#requests.get(last)?.check(call);
    });
    return { ...settings, toolApproval, prepareStep: (step) => this.#prepareStep(step, settings) };
  }

  async #prepareStep(step: Parameters<PrepareStep>[0], own: Hooks): Promise<Awaited<ReturnType<PrepareStep>>> {
    if (!step.initialMessages) {
      // An older SDK passes over `toolApproval`, and would run every call that the guard refuses.
      throw new SigError("unsupported", "LoopGuard needs version 7 or later of the AI SDK: npm install ai@7");
    }
    const conversation = this.#catchUp(step);
    if (conversation.messageForUser) {
      return { model: modelThatSays(conversation.messageForUser), toolChoice: "auto" };
    }
    const prepared = await own.prepareStep?.(step);
    const messages = withNotices(prepared?.messages ?? step.messages, conversation.notices, own.tools);
    const last = messages.pop();
    if (last) {
      // Runs that begin with the same messages each need an object of their own.
      const copy = { ...last };
      this.#requests.set(copy, conversation);
      messages.push(copy);
    }
    return { ...prepared, messages };
  }

  /** The run's conversation, with all that has happened since its last step. */
  #catchUp({ steps, messages, experimental_steeringMessages: steering }: Parameters<PrepareStep>[0]): Conversation {
    const { conversation, stepsSeen } = this.#runs.get(steps) ?? {
      conversation: new Conversation(this.#settings, readRounds(messages)),
      stepsSeen: steps.length,
    };
    for (const round of readRounds(steps.slice(stepsSeen).flatMap((step) => step.response.messages))) {
      conversation.end(round);
    }
    if (steering?.length) {
      conversation.noteUserMessage();
    }
    this.#runs.set(steps, { conversation, stepsSeen: steps.length });
    return conversation;
  }
}
