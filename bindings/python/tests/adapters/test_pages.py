"""The adapters' pages. Their examples run as written, with the providers' own clients and a model on loopback."""

import asyncio
import re
import threading
from importlib import metadata
from pathlib import Path
from types import ModuleType

import pytest
from google.adk.agents.run_config import RunConfig, StreamingMode
from model_server import ModelServer
from world import LAST_WORDS

PAGES = Path(__file__).parents[4] / "docs/adapters"
EXTRAS = {
    "langchain": "langchain",
    "langgraph": "langchain",
    "pydantic-ai": "pydantic-ai",
    "openai-agents": "openai-agents",
    "adk": "adk",
}


def run_examples(page):
    examples = re.findall(r"```python\n(.*?)```", (PAGES / f"{page}.md").read_text(encoding="utf-8"), re.DOTALL)
    assert examples
    module = ModuleType(page)
    exec("\n".join(examples), vars(module))  # noqa: S102
    return module


async def stream_again(page, example):
    """The user's next message, streamed. Gives the last text."""
    match page:
        case "langchain" | "langgraph":
            agent = example.agent if page == "langchain" else example.graph.compile()
            start = {"messages": [*example.state["messages"], ("user", "Go on.")]}
            return [message.text async for message, _ in agent.astream(start, stream_mode="messages")][-1]
        case "pydantic-ai":
            async with example.agent.run_stream("Go on.", message_history=example.result.all_messages()) as run:
                return [text async for text in run.stream_text()][-1]
        case "openai-agents":
            start = [*example.result.to_input_list(), {"role": "user", "content": "Go on."}]
            run = example.Runner.run_streamed(example.agent, start)
            assert [event async for event in run.stream_events()]
            return run.final_output
    message, config = example.types.UserContent("Go on."), RunConfig(streaming_mode=StreamingMode.SSE)
    events = example.runner.run_async(user_id="ann", session_id="chat", new_message=message, run_config=config)
    return [event async for event in events][-1].content.parts[0].text


@pytest.fixture
def requests(monkeypatch):
    with ModelServer() as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        for name in ["OPENAI_BASE_URL", "GOOGLE_GEMINI_BASE_URL"]:
            monkeypatch.setenv(name, server.url)
        for name in ["OPENAI_API_KEY", "GOOGLE_API_KEY"]:
            monkeypatch.setenv(name, "invented")
        yield server.requests
        server.shutdown()


@pytest.mark.parametrize("page", EXTRAS)
def test_the_example_warns_blocks_and_stops_a_loop(page, requests, capsys):
    example = run_examples(page)
    assert capsys.readouterr().out == f"{LAST_WORDS}\n"
    assert [body.count("Warning: `ls") for body in requests] == [0, 0, 0, 1, 1, 1]
    assert [body.count("Not run: `ls") for body in requests] == [0, 0, 0, 0, 1, 2]
    assert asyncio.run(stream_again(page, example)) == LAST_WORDS
    assert [body.count("Not run: `ls") - requests[6].count("Not run: `ls") for body in requests[6:]] == [
        0,
        0,
        0,
        0,
        1,
        2,
    ]


def test_the_overview_has_valid_options_and_the_real_last_words():
    run_examples("README")
    assert LAST_WORDS in " ".join((PAGES / "README.md").read_text(encoding="utf-8").split())


@pytest.mark.parametrize(("page", "extra"), EXTRAS.items())
def test_the_page_names_its_extra_and_the_versions_under_test(page, extra):
    text = (PAGES / f"{page}.md").read_text(encoding="utf-8")
    packages = [
        re.match(r"[\w-]+", line)[0] for line in metadata.requires("libsig") if re.search(f"['\"]{extra}['\"]", line)
    ]
    assert packages and f"[{extra}]" in text
    for package in packages:
        assert f"{package} {metadata.version(package)}" in text
