"""The same stories in every framework."""

import asyncio
import gc
import pickle

import pytest
from host_adk import Adk
from host_langchain import LangChain, LangGraph, OwnToolNode
from host_openai_agents import OpenAiAgents
from host_pydantic_ai import PydanticAi
from world import (
    BLOCK,
    DEPLOY,
    LAST_WORDS,
    LS,
    STOP,
    WARNING,
    Call,
    World,
    assert_each_call_is_answered_once,
    forever,
    ladder,
)

from libsig._adapter import Conversation

# That SDK answers these calls by itself. Its own file has what happens then.
all_but_openai = pytest.mark.parametrize("Host", [LangChain, LangGraph, PydanticAi, Adk])
every_mode = pytest.mark.parametrize("mode", ["sync", "async", "stream"])


@pytest.fixture(params=[LangChain, LangGraph, OwnToolNode, PydanticAi, OpenAiAgents, Adk])
def Host(request):
    return request.param


GOOD_WORK = [
    step for word in ["one", "two", "three", "four", "five", "six"] for step in ([Call("edit", {"text": word})], [LS])
]


@every_mode
def test_a_loop_is_warned_blocked_and_stopped_until_the_user_speaks(Host, mode):
    world = World({"loop": forever(LS), "again": forever(LS), "enough": ["Fine."]})
    host = Host(world, mode=mode)
    for turns, prompt in enumerate(["loop", "again"], 1):
        assert host.say(prompt) == LAST_WORDS
        assert world.ran == ["ls"] * 3 * turns
        news = world.news(prompt)
        assert [WARNING in text for text in news] == [False, False, False, True, False, False]
        assert news[1:3] == ["main.py"] * 2 and "main.py" in news[3]
        assert news[4] == BLOCK.message and news[5].startswith("Not run")
    if mode == "stream" and Host is not OpenAiAgents:
        assert LAST_WORDS in host.streamed
    assert host.say("enough") == "Fine."
    [seen] = world.requests["enough"]
    assert_each_call_is_answered_once(seen)
    assert [item.text for item in seen if item.kind == "result"][-1] == STOP.message


@every_mode
def test_good_work_is_left_as_it_was(Host, mode):
    def play(guarded):
        world = World({"work": [[LS] * 8, *GOOD_WORK, [LS, Call("as_dict", {}), Call("broken", {})], "Done."]})
        host = Host(world, guarded=guarded, mode=mode)
        return host.say("work"), world.requests, sorted(world.ran), sorted(host.streamed)

    played = play(guarded=True)
    assert played[0] == "Done." and played[2].count("ls") == 15
    assert played == play(guarded=False)


def test_the_other_calls_of_a_blocked_round_run(Host):
    world = World({"go": [[LS]] * 3 + [[LS, Call("as_dict", {})], "Done."]})
    assert Host(world).say("go") == "Done."
    assert world.ran == ["ls"] * 3 + ["as_dict"]
    assert BLOCK.message in world.news("go")[-1]
    assert_each_call_is_answered_once(world.requests["go"][-1])


def test_a_stop_refuses_its_whole_round(Host):
    world = World({"go": [[LS]] * 5 + [[Call("as_dict", {}), LS]], "enough": ["Fine."]})
    host = Host(world, {"effects": {"as_dict": "read"}})
    assert host.say("go") == LAST_WORDS
    assert world.ran == ["ls"] * 3
    host.say("enough")
    assert_each_call_is_answered_once(world.requests["enough"][0])


def test_parallel_copies_climb_the_ladder_one_step_at_a_time(Host):
    world = World({"loop": forever(LS, LS, LS)})
    assert Host(world).say("loop") == LAST_WORDS
    assert (len(world.ran), len(world.requests["loop"])) == (9, 6)


@pytest.mark.parametrize(
    "call",
    [
        Call("broken", {}),
        Call("as_dict", {}),
        Call("as_model", {}),
        Call("screenshot", {"moving": False}),
        Call("ls", {"wrong": 1}),
        Call("ls", {"path": "src", "reason": float("nan")}),
    ],
    ids=lambda call: "-".join([call.tool, *call.arguments]),
)
def test_a_loop_is_stopped_whatever_comes_back(Host, call):
    world = World({"loop": forever(call)})
    host = Host(world)
    assert host.say("loop") == LAST_WORDS
    assert len(world.ran) <= 3 and len(world.requests["loop"]) == 6
    assert f"Warning: `{call.tool}" in world.news("loop")[3]
    assert_each_call_is_answered_once(world.requests["loop"][-1])


def test_an_image_that_changes_is_progress(Host):
    world = World({"watch": forever(Call("screenshot", {"moving": True}))})
    Host(world).say("watch")
    assert len(world.ran) == 20
    assert not any("Warning" in text for text in world.news("watch"))


@all_but_openai
def test_a_loop_on_an_unknown_tool_is_stopped(Host):
    world = World({"loop": forever(Call("no_such_tool", {}))})
    assert Host(world).say("loop") == LAST_WORDS
    assert "Warning: `no_such_tool" in world.news("loop")[3]


@all_but_openai
@pytest.mark.parametrize("id", ["call_0", ""])
def test_repeated_and_missing_ids_do_not_hide_a_loop(Host, id):
    world = World({"loop": forever(LS._replace(id=id))})
    assert Host(world).say("loop") == LAST_WORDS
    assert world.ran == ["ls"] * 3


@every_mode
def test_the_ladder_goes_on_through_approvals_and_rebuilt_agents(Host, mode):
    world = World({"ship": forever(DEPLOY)})
    host = Host(world, mode=mode)
    assert host.say("ship") == LAST_WORDS
    assert world.ran == ["deploy"] * 3
    warning, block, _ = ladder(DEPLOY, "The target is locked.")
    news = world.news("ship")
    assert [warning in text for text in news] == [False, False, False, True, False, False]
    assert news[4] == block.message
    # These two ask the reviewer before the guard can refuse a call.
    asks_first = Host is LangChain or (Host is PydanticAi and mode == "stream")
    assert host.approvals == (6 if asks_first else 3)


def test_a_block_is_remembered_over_an_approval(Host):
    world = World({"go": [[LS]] * 3 + [[LS, DEPLOY], "Done."]})
    host = Host(world)
    assert host.say("go") == "Done."
    assert (world.ran, host.approvals) == (["ls"] * 3 + ["deploy"], 1)
    assert BLOCK.message in world.news("go")[-1]
    assert_each_call_is_answered_once(world.requests["go"][-1])


def test_a_model_that_keeps_asking_after_a_no_is_stopped(Host):
    world = World({"ship": forever(DEPLOY)})
    assert Host(world, approves=False).say("ship") == LAST_WORDS
    assert world.ran == []
    assert "Warning: `deploy" in world.news("ship")[3]


def test_conversations_at_once_do_not_mix(Host):
    world = World({"loop": forever(LS), "loop too": forever(LS), "work": [*GOOD_WORK, "Done."]})
    host = Host(world)

    async def play():
        return await asyncio.gather(*(host.say_async(prompt, chat=prompt) for prompt in world.scripts))

    assert asyncio.run(play()) == [LAST_WORDS, LAST_WORDS, "Done."]
    assert world.ran.count("ls") == 3 + 3 + 6
    assert world.news("loop")[1:] == world.news("loop too")[1:]


def test_no_guard_outlives_its_conversation(Host):
    def guards():
        gc.collect()
        return sum(type(it) is Conversation for it in gc.get_objects())

    prompts = [f"loop {number}" for number in range(6)]
    host = Host(World({prompt: forever(LS) for prompt in prompts}))
    host.say(prompts[0])
    before = guards()
    for prompt in prompts[1:]:
        assert host.say(prompt, chat=prompt) == LAST_WORDS
    assert guards() <= before


@all_but_openai
def test_a_guard_that_has_been_used_can_be_pickled(Host):
    world = World({"go": [[LS], [DEPLOY], "Done."], "loop": forever(LS)})
    host, guard = Host(world), Host.LoopGuard(thresholds={"repeat": {"block": 2}})
    host.new_guards = lambda: [guard]
    host.build()
    assert host.say("go") == "Done."
    guard = pickle.loads(pickle.dumps(guard))
    host.build()
    assert (host.say("loop"), world.ran.count("ls")) == (LAST_WORDS, 1 + 2)


def test_the_guards_options_are_keywords(Host):
    world = World({"work": [*GOOD_WORK, "Done."]})
    assert Host(world, {"max_rounds": 4}).say("work") != "Done."
    assert len(world.ran) == 4
    world = World({"loop": forever(LS)})
    assert Host(world, {"warn_only": True}).say("loop") == "I gave up."
    assert len(world.ran) == 20 and WARNING in world.news("loop")[3]


def test_effects_and_ignored_arguments_reach_the_guard(Host):
    def runs(script, options):
        world = World({"go": [*script, "Done."]})
        Host(world, options).say("go")
        return len(world.ran)

    mails = [[Call("mail", {"to": "ann"})]] * 3
    assert (runs(mails, {}), runs(mails, {"effects": {"mail": "external"}})) == (3, 2)
    reworded = [[Call("ls", {"path": "src", "reason": reason})] for reason in ["look", "check", "be sure", "see"]]
    assert (runs(reworded, {}), runs(reworded, {"ignored_arguments": {"ls": ["/reason"]}})) == (4, 3)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"stop_afer": 3}, "stop_afer"),
        ({"masks": ["("]}, "mask"),
        ({"effects": {"mail": "sends"}}, "'mail'.*sends"),
        ({"ignored_arguments": {"ls": ["reason"]}}, "'ls'.*pointer"),
        ({"ignored_arguments": {"ls": "/reason"}}, "'ls'"),
        ({"ignored_arguments": ["/reason"]}, "a dict by the tool's name"),
        ({"efects": {}}, "'efects'.* effects"),
    ],
)
def test_a_bad_option_is_refused_at_once(Host, options, cause):
    with pytest.raises(ValueError, match=cause):
        Host.LoopGuard(**options)
