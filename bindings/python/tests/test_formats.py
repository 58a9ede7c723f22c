"""What a provider's format carries beyond names, arguments and text."""

import pickle

import pytest

import libsig
from libsig import Format, Part, ToolCall, ToolResult


def test_an_envelope_reaches_the_result_through_a_pickle_and_a_saved_round(context):
    block = {"type": "tool_use", "id": "t1", "name": "click", "input": {}, "toolset_name": "browser"}
    calls = pickle.loads(pickle.dumps(Format.ANTHROPIC.parse_calls(block)))
    assert (calls[0].id, calls[0].name) == ("t1", "browser.click")
    with context.plan(None, calls) as round:
        saved = round.snapshot()
    with libsig.Round.restore(saved, None) as round:
        [message] = Format.ANTHROPIC.render_results(round.finish())
    assert message["content"][0]["toolset_name"] == "browser"
    with pytest.raises(ValueError, match="envelope"):
        ToolCall("t", {}, envelope="{")


def test_a_tool_search_defers_a_tool_and_loads_it(registry, context):
    reference = {"type": "tool_reference", "tool_name": "weather"}
    registry.tool(lambda: "Rain.", name="weather", provider_fields={"anthropic": {"defer_loading": True}})
    registry.tool(lambda: Format.ANTHROPIC.block([reference]), name="search")
    assert [tool.get("defer_loading") for tool in Format.ANTHROPIC.render_tools(registry.all()).tools] == [None, True]
    [message] = Format.ANTHROPIC.render_results(context.dispatch(registry.all(), [ToolCall("search", {})]))
    assert message["content"][0]["content"] == [reference]


def test_an_mcp_tool_keeps_its_fields(registry):
    tool = {"name": "add", "title": "Add", "inputSchema": {"type": "object"}, "annotations": {"destructiveHint": False}}
    tools = libsig.McpTools()
    tools.add_page({"tools": [tool]})
    registry.register_source("server", tools.declarations)
    assert Format.MCP.render_tools(registry.all()).tools["tools"] == [tool]


def test_options_move_the_notice_and_the_image_limit():
    calls, results = [ToolCall("t", {})], [ToolResult(Part(b"PNG", "image/png"))]
    [item] = Format.OPENAI_RESPONSES.render_results_of(
        calls, results, "Stop.", notice_in_result=True, max_image_bytes=2
    )
    assert item["output"] == "[3 bytes of image/png are not shown]\n<libsig_notice>\nStop.\n</libsig_notice>"


def test_bedrock_takes_and_gives_bytes_as_boto3_does():
    format = Format.BEDROCK_CONVERSE
    content = [{"reasoningContent": {"redactedContent": b"\xff"}}, {"toolUse": {"toolUseId": "t1", "name": "t"}}]
    calls = format.parse_calls({"output": {"message": {"role": "assistant", "content": content}}})
    video, data = {"video": {"format": "mp4", "source": {"bytes": b"\xfe"}}}, {"json": {"source": {"bytes": "AA=="}}}
    [message] = format.render_results_of(calls, [ToolResult([Part(b"\xfd", "image/png"), format.block([video, data])])])
    image = {"image": {"format": "png", "source": {"bytes": b"\xfd"}}}
    assert message["content"] == [{"toolResult": {"toolUseId": "t1", "content": [image, video, data]}}]
