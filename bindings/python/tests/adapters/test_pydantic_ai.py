import asyncio

import pytest
from host_pydantic_ai import PydanticAi, model_of
from pydantic_ai import (
    Agent,
    BinaryContent,
    DeferredToolRequests,
    ModelRetry,
    PromptedOutput,
    ToolOutput,
    ToolReturn,
    UnexpectedModelBehavior,
)
from pydantic_ai.capabilities import AbstractCapability, CompactionResult, ProcessHistory
from pydantic_ai.messages import CompactionPart, ModelRequest, UserPromptPart
from world import DEPLOY, LAST_WORDS, LS, WARNING, Call, Report, World, forever

from libsig.pydantic_ai import LoopGuard


@pytest.mark.parametrize("mode", ["sync", "stream"])
def test_a_stop_takes_the_place_of_structured_output(mode):
    world = World({"loop": forever(LS), "report": [[Call("final_result", {"files": []})]], "again": forever(LS)})
    host = PydanticAi(world, mode=mode, output_type=[Report, DeferredToolRequests], retries=1)
    assert host.say("loop") == LAST_WORDS
    assert host.say("report") == Report(files=[])
    # This prompt joins the request that answers the output tool.
    assert host.say("again") == LAST_WORDS
    assert len(world.ran) == 6


@pytest.mark.parametrize("way", ["run_stream", "run_stream_events", "iter"])
@pytest.mark.parametrize(
    "output_type", [str, ToolOutput(Report), PromptedOutput(Report)], ids=["text", "tool", "prompt"]
)
def test_every_way_to_run_ends_with_the_last_words(way, output_type):
    world = World({"loop": forever(LS)})
    agent = Agent(model_of(world), tools=world.tools(bytes), output_type=output_type, capabilities=[LoopGuard()])

    async def play():
        async with getattr(agent, way)("loop") as run:
            if way == "run_stream":
                return await run.get_output()
            async for _ in run:
                pass
            return run.result.output

    assert (asyncio.run(play()), len(world.ran)) == (LAST_WORDS, 3)


def test_a_result_may_be_read_again_after_a_compaction():
    class Compact(AbstractCapability):
        async def after_tool_execute(self, ctx, *, result, **keywords):
            if len(world.ran) == 3:
                ctx.request_compaction()
            return result

        async def compact_history(self, ctx, request):
            part = CompactionPart("So far, so good.")
            messages = [ModelRequest([part, UserPromptPart("loop")]), *request.messages[-2:]]
            return CompactionResult(messages=messages, part=part, handler="test")

    world = World({"loop": forever(LS)})
    assert PydanticAi(world, capabilities=[Compact()]).say("loop") == LAST_WORDS
    assert "So far, so good." in world.requests["loop"][-1][0].text
    assert len(world.ran) == 6


@pytest.mark.parametrize("mode", ["sync", "stream"])
def test_a_validator_cannot_turn_a_stop_down(mode):
    host = PydanticAi(World({"loop": forever(LS)}), mode=mode)

    @host.agent.output_validator
    def never(output):
        raise ModelRetry("Try again.")

    assert host.say("loop") == LAST_WORDS


@pytest.mark.parametrize("moving", [False, True])
def test_content_that_a_tool_adds_is_part_of_its_result_and_no_user_message(moving):
    def look() -> ToolReturn:
        world.ran.append("look")
        return ToolReturn(
            "See the image.", content=[BinaryContent(bytes(moving * len(world.ran) + 1), media_type="image/png")]
        )

    world = World({"loop": forever(Call("look", {}))})
    assert PydanticAi(world, tools=[look]).say("loop") == ("I gave up." if moving else LAST_WORDS)


def test_a_tools_own_retries_may_end_the_run_first():
    with pytest.raises(UnexpectedModelBehavior, match="max retries"):
        PydanticAi(World({"loop": forever(Call("ls", {"wrong": 1}))}), retries=1).say("loop")


def test_a_loop_of_broken_argument_text_is_stopped():
    world = World({"loop": forever(Call("ls", '{"path": '))})
    assert PydanticAi(world).say("loop") == LAST_WORDS


def test_a_prompt_that_comes_with_an_approval_starts_afresh():
    class Talking(PydanticAi):
        def resume(self, chat, requests):
            return {**super().resume(chat, requests), "user_prompt": "again"}

    world = World({"go": [[LS]] * 3 + [[LS, DEPLOY]], "again": forever(LS)})
    assert Talking(world).say("go") == LAST_WORDS
    assert world.ran == ["ls"] * 3 + ["deploy"] + ["ls"] * 3


def test_a_history_that_is_trimmed_does_not_lose_the_loop():
    world = World({"loop": forever(LS)})
    trim = ProcessHistory(lambda messages: messages if len(messages) < 4 else [messages[0], *messages[-2:]])
    assert PydanticAi(world, capabilities=[trim]).say("loop") == LAST_WORDS
    assert len(world.ran) == 3 and WARNING in world.news("loop")[3]


def test_an_agent_in_a_tool_may_share_the_guard():
    world, guard = World({"ask": [[Call("helper", {})], "Done."], "loop": forever(LS)}), LoopGuard()
    inner = Agent(model_of(world), tools=world.tools(bytes), capabilities=[guard])

    async def helper() -> str:
        return (await inner.run("loop")).output

    assert Agent(model_of(world), tools=[helper]).run_sync("ask", capabilities=[guard]).output == "Done."
    assert world.news("ask")[1] == LAST_WORDS
