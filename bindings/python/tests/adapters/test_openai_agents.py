import asyncio

import pytest
from agents import (
    Agent,
    AgentHooks,
    ApplyPatchTool,
    CustomTool,
    MaxTurnsExceeded,
    ModelBehaviorError,
    RunContextWrapper,
    Runner,
    ShellTool,
    SQLiteSession,
    ToolGuardrailFunctionOutput,
    ToolsToFinalOutputResult,
    UserError,
    function_tool,
    handoff,
    tool_input_guardrail,
    tool_namespace,
)
from agents.mcp import MCPServer
from agents.testing import ScriptedModel, function_call
from host_openai_agents import RUN, OpenAiAgents, model_of, tools_of
from mcp import types as mcp
from world import BLOCK, DEPLOY, LAST_WORDS, LS, WARNING, Call, Report, World, forever

from libsig.openai_agents import LoopGuard


def run(agent, prompt, **keywords):
    return asyncio.run(Runner.run(agent, prompt, **RUN, **keywords))


def agent_of(world, name, **keywords):
    return Agent(name, model=model_of(world), **{"tools": tools_of(world), **keywords})


@pytest.mark.parametrize("mode", ["sync", "stream"])
def test_a_stop_takes_the_place_of_structured_output(mode):
    assert OpenAiAgents(World({"loop": forever(LS)}), mode=mode, output_type=Report).say("loop") == LAST_WORDS


def test_a_loop_of_broken_argument_text_is_stopped():
    assert OpenAiAgents(World({"loop": forever(Call("ls", '{"path": '))})).say("loop") == LAST_WORDS


@pytest.mark.parametrize("call", [Call("no_such_tool", {}), LS._replace(id="call_0")])
def test_a_loop_that_reaches_no_tool_ends_with_the_sdks_error_for_too_many_turns(call):
    world = World({"loop": forever(call)})
    with pytest.raises(MaxTurnsExceeded, match=LAST_WORDS):
        OpenAiAgents(world).say("loop")
    assert len(world.requests["loop"]) == 6 and "Warning" in world.news("loop")[3]


@pytest.mark.parametrize("guarded", [False, True])
def test_the_sdk_itself_refuses_a_call_without_an_id(guarded):
    with pytest.raises(ModelBehaviorError, match="non-empty string call ID"):
        OpenAiAgents(World({"loop": forever(LS._replace(id=""))}), guarded=guarded).say("loop")


def test_the_agents_own_hooks_and_guardrails_still_run():
    events = []

    class Hooks(AgentHooks):
        def __getattribute__(self, name):
            async def record(*arguments, **keywords):
                events.append(name)

            return record if name.startswith("on_") else super().__getattribute__(name)

    @tool_input_guardrail
    def forbid(data):
        return ToolGuardrailFunctionOutput.reject_content("Forbidden.")

    def play(attach):
        events.clear()
        world = World({"go": [[LS], [Call("edit", {"text": "x"})], [Call("transfer_to_other", {})], "Done."]})
        agent = agent_of(world, "worker", hooks=Hooks(), handoffs=[agent_of(world, "other", hooks=Hooks())])
        agent.tools[1].tool_input_guardrails = [forbid]
        return run(attach(agent), "go").final_output, world.news("go"), list(events)

    played = play(LoopGuard().attach)
    assert played == play(lambda agent: agent)
    assert "Forbidden." in played[1] and len(set(played[2])) == 7


async def stop_at_edit(context, results):
    return ToolsToFinalOutputResult(results[0].tool.name == "edit", "ok")


@pytest.mark.parametrize(
    ("behavior", "output"),
    [("stop_on_first_tool", "main.py"), ({"stop_at_tool_names": ["edit"]}, "ok"), (stop_at_edit, "ok")],
)
def test_the_agents_own_tool_use_behavior_still_holds(behavior, output):
    world = World({"go": [[LS], [Call("edit", {"text": "x"})], "Done."]})
    assert OpenAiAgents(world, tool_use_behavior=behavior).say("go") == output


def test_a_clone_is_guarded():
    agent = LoopGuard().attach(agent_of(World({"loop": forever(LS)}), "worker"))
    assert run(agent.clone(tool_use_behavior=stop_at_edit), "loop").final_output == LAST_WORDS


@pytest.mark.parametrize("wrap", [lambda agent: agent, handoff])
def test_a_loop_after_a_handoff_is_stopped_also_through_approvals(wrap):
    class Triage(OpenAiAgents):
        def build(self):
            self.agent = agent_of(self.world, "triage", handoffs=[wrap(agent_of(self.world, "worker"))])
            LoopGuard().attach(self.agent)

    world = World({"go": [[Call("transfer_to_worker", {})], *forever(DEPLOY)]})
    assert Triage(world).say("go") == LAST_WORDS
    assert world.ran == ["deploy"] * 3


def test_agents_that_hand_off_to_each_other_for_ever_are_stopped():
    world = World({"go": [[Call("transfer_to_b", {})], [Call("transfer_to_a", {})]] * 20})
    a = agent_of(world, "a")
    a.handoffs = [agent_of(world, "b", handoffs=[a])]
    with pytest.raises(MaxTurnsExceeded, match=LAST_WORDS):
        run(LoopGuard().attach(a), "go")
    assert any("Warning" in text for text in world.news("go"))


def test_agents_as_tools_that_run_at_once_have_a_guard_each():
    asks = [Call("helper", {"input": prompt}) for prompt in ["loop", "loop too"]]
    world = World({"ask": [asks, "Done."], "loop": forever(LS), "loop too": forever(LS)})
    agent = agent_of(world, "boss", tools=[agent_of(world, "helper").as_tool("helper", "Helps.")])
    assert run(LoopGuard().attach(agent), "ask").final_output == "Done."
    assert world.news("ask")[1].count(LAST_WORDS) == 2 and len(world.ran) == 6


@pytest.mark.parametrize("session", [False, True])
def test_a_context_that_is_used_again_starts_afresh(session):
    world = World({"loop": forever(LS)})
    agent = LoopGuard().attach(agent_of(world, "worker"))
    keywords = {"context": RunContextWrapper(None), "session": SQLiteSession("chat") if session else None}
    for turns in [1, 2]:
        assert run(agent, "loop", **keywords).final_output == LAST_WORDS
        assert len(world.ran) == 3 * turns


def test_a_conversation_that_the_server_keeps_is_guarded():
    class OnlyNews(World):
        def respond(self, seen):
            self.requests["loop"].append(seen)
            return [LS._replace(id=f"call_{next(self.ids)}")]

    world = OnlyNews({})
    agent = LoopGuard().attach(agent_of(world, "worker"))
    assert run(agent, "loop", conversation_id="conv_1").final_output == LAST_WORDS
    assert [[item.text for item in seen] for seen in world.requests["loop"][3:5]] == [
        [f"main.py\n\n{WARNING}"],
        [BLOCK.message],
    ]


def test_a_tool_that_is_always_approved_can_be_blocked():
    world = World({"ship": forever(DEPLOY)})
    agent = LoopGuard().attach(agent_of(world, "worker"))
    state = run(agent, "ship").to_state()
    state.approve(state.get_interruptions()[0], always_approve=True)
    assert run(agent, state).final_output == LAST_WORDS
    assert world.ran == ["deploy"] * 3


@pytest.mark.parametrize("approval", ["never", "always", lambda *arguments: False])
def test_an_mcp_servers_tool_is_guarded(approval):
    class Server(MCPServer):
        name = "files"
        connect = cleanup = list_prompts = get_prompt = None

        async def list_tools(self, run_context=None, agent=None):
            return [mcp.Tool(name="ls", input_schema={"type": "object"})]

        async def call_tool(self, tool_name, arguments, meta=None):
            world.ran.append(tool_name)
            return mcp.CallToolResult(content=[mcp.TextContent(type="text", text="main.py")])

    world = World({"loop": forever(LS)})
    agent = LoopGuard().attach(agent_of(world, "worker", tools=[], mcp_servers=[Server(require_approval=approval)]))
    result = run(agent, "loop")
    while result.interruptions:
        state = result.to_state()
        state.approve(result.interruptions[0])
        result = run(agent, state)
    assert (result.final_output, len(world.ran)) == (LAST_WORDS, 3)
    assert WARNING in world.news("loop")[3]


def test_a_tool_in_a_namespace_is_guarded():
    world = World({})
    tools = tool_namespace(name="files", description="Files.", tools=[function_tool(world.tools(bytes)[0])])
    steps = [[function_call("ls", LS.arguments, call_id=f"call_{n}", namespace="files")] for n in range(9)]
    agent = LoopGuard().attach(Agent("worker", model=ScriptedModel(steps), tools=tools))
    assert (run(agent, "loop").final_output, len(world.ran)) == (LAST_WORDS, 3)


@pytest.mark.parametrize("name", ["shell", "terminal"])
def test_a_shell_tool_is_warned_and_blocked(name):
    ran = []
    call = {"type": "shell_call", "status": "completed", "action": {"commands": ["ls"]}}
    model = ScriptedModel([[{**call, "id": f"sh_{n}", "call_id": f"call_{n}"}] for n in range(9)])
    agent = Agent("worker", model=model, tools=[ShellTool(lambda request: ran.append("ls") or "main.py", name=name)])
    with pytest.raises(MaxTurnsExceeded, match=LAST_WORDS):
        run(LoopGuard().attach(agent), "loop")
    assert len(ran) == 3
    assert "Warning" in str(model.calls[3].input[-1]) and "Not run" in str(model.calls[4].input[-1])


@pytest.mark.parametrize("kind", ["patch", "custom"])
def test_a_patch_tool_and_a_custom_tool_are_blocked(kind):
    class Editor:
        def delete_file(self, operation):
            ran.append(kind)
            return "No such file."

    ran = []
    if kind == "patch":
        tool = ApplyPatchTool(Editor())
        call = {"type": "apply_patch_call", "status": "completed", "operation": {"type": "delete_file", "path": "a"}}
    else:
        tool = CustomTool("remove", "Removes a file.", lambda context, text: Editor().delete_file(text))
        call = {"type": "custom_tool_call", "name": "remove", "input": "a"}
    model = ScriptedModel([[{**call, "id": f"item_{n}", "call_id": f"call_{n}"}] for n in range(9)])
    with pytest.raises(MaxTurnsExceeded, match=LAST_WORDS):
        run(LoopGuard().attach(Agent("worker", model=model, tools=[tool])), "loop")
    assert len(ran) == 3 and "Not run" in str(model.calls[4].input[-1])


def test_the_sdk_takes_no_input_while_a_guarded_agent_waits_for_approval():
    state = run(LoopGuard().attach(agent_of(World({"ship": forever(DEPLOY)}), "worker")), "ship").to_state()
    with pytest.raises(UserError, match="may end the run"):
        state.add_input("Wait.")


def test_only_an_agent_can_be_guarded():
    with pytest.raises(TypeError, match="takes an Agent, and got a list"):
        LoopGuard().attach([])
