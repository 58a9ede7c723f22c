import pytest
from google.adk import Workflow
from google.adk.agents import LoopAgent, ParallelAgent, SequentialAgent
from google.adk.plugins import BasePlugin
from google.adk.tools import AgentTool
from google.adk.workflow import JoinNode
from host_adk import Adk, agent_of
from world import LAST_WORDS, LS, WARNING, Call, Report, World, forever

pytestmark = pytest.mark.filterwarnings("ignore:.* is deprecated:DeprecationWarning")


class Script(World):
    """One agent's script, whatever it is asked."""

    def respond(self, seen):
        self.requests["go"].append(seen)
        step = self.scripts[len(self.requests["go"]) - 1]
        return step if isinstance(step, str) else [call._replace(id=None) for call in step]


@pytest.mark.parametrize("keywords", [{}, {"output_key": "report"}])
def test_a_stop_takes_the_place_of_structured_output(keywords):
    assert Adk(World({"loop": forever(LS)}), output_schema=Report, **keywords).say("loop") == LAST_WORDS


def test_the_agents_own_callbacks_and_later_plugins_still_run():
    class Logger(BasePlugin):
        async def on_event_callback(self, *, invocation_context, event):
            logged.extend(answer.response for answer in event.get_function_responses())

    logged, world = [], World({"loop": forever(LS)})
    host = Adk(world, plugins=[Logger("log")], after_tool_callback=lambda **_: {"result": "hidden"})
    assert host.say("loop") == LAST_WORDS
    assert logged[2] == {"result": "hidden", "loop_guard": WARNING}
    assert world.news("loop")[3] == f"hidden\n{WARNING}"


@pytest.mark.parametrize(
    "together",
    [
        lambda agents: ParallelAgent(name="team", sub_agents=agents),
        lambda agents: SequentialAgent(name="team", sub_agents=agents),
        lambda agents: Workflow(name="team", edges=[("START", tuple(agents), JoinNode(name="join"))]),
    ],
    ids=["parallel", "sequential", "workflow"],
)
def test_agents_of_a_team_do_not_mix(together):
    worlds = [Script(forever(LS)), Script([[LS], [LS], "Done."]), Script(forever(LS))]
    Adk(None, root=together([agent_of(world, f"agent_{n}") for n, world in enumerate(worlds)])).say("go")
    assert [(len(world.ran), len(world.requests["go"])) for world in worlds] == [(3, 6), (2, 3), (3, 6)]
    results = [[item.text for item in world.requests["go"][-1] if item.kind == "result"] for world in worlds]
    assert [WARNING in "".join(texts) for texts in results] == [True, False, True]


def test_a_stop_without_text_does_not_stop_the_next_agent():
    first, second = Script(forever(LS)), Script([[LS], "Done."])
    agents = [agent_of(first, "first", output_schema=Report), agent_of(second, "second")]
    assert Adk(None, root=SequentialAgent(name="team", sub_agents=agents)).say("go") == "Done."
    assert (len(first.ran), len(second.ran)) == (3, 1)


def test_a_stop_ends_a_loop_agent():
    host = Adk(None, root=LoopAgent(name="team", max_iterations=3, sub_agents=[agent_of(Script(forever(LS)))]))
    host.say("go")
    assert host.streamed.count(LAST_WORDS) == 1


def test_a_reviewer_may_make_one_call_after_each_draft():
    writer, reviewer = Script(["A draft."] * 6), Script([[LS], "Once more."] * 6)
    agents = [agent_of(writer, "writer"), agent_of(reviewer, "reviewer")]
    assert Adk(None, root=LoopAgent(name="team", max_iterations=6, sub_agents=agents)).say("go") == "Once more."
    assert len(reviewer.ran) == 6


@pytest.mark.parametrize("works", [False, True])
def test_transfers_back_and_forth_are_stopped_unless_work_is_done_in_between(works):
    def transfer(name):
        return [Call("transfer_to_agent", {"agent_name": name})]

    words = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]
    turns = [[[Call("edit", {"text": word})]] * works + [transfer("boss")] for word in words]
    worker = agent_of(Script([step for turn in turns for step in turn]))
    boss = agent_of(Script([transfer("worker")] * 10 + ["Done."]), "boss", sub_agents=[worker])
    assert Adk(None, root=boss).say("go") == ("Done." if works else LAST_WORDS)


@pytest.mark.parametrize("keywords", [{}, {"output_schema": Report}])
def test_an_agent_as_a_tool_is_stopped_and_its_caller_goes_on(keywords):
    world = World({"ask": [[Call("helper", {"request": "loop"})], "Done."], "loop": forever(LS)})
    assert Adk(world, tools=[AgentTool(agent_of(world, "helper", **keywords))]).say("ask") == "Done."
    assert world.news("ask")[1] == LAST_WORDS and len(world.ran) == 3
