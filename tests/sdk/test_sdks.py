"""The SDKs' types accept what libsig renders, and libsig reads what they serialise."""

import base64
import copy
import json
import os
import subprocess
import typing
import unittest
from pathlib import Path

import anthropic.types as claude
import bedrock
import mcp_types as mcp
import pydantic
from google.genai import types as gemini
from mcp_types import _v2025_11_25 as mcp_2025
from mcp_types import _v2026_07_28 as mcp_2026
from openai.types import chat, responses
from strict import conforms

PEER = os.environ["SDK_PEER"]
ARGS = {"z": "é\n", "a": [1, None]}
NAMES = ["media", "fail", "plain"]
SCHEMA = {"type": "object", "properties": {"z": {"type": "string"}, "a": {"type": "array"}}, "required": ["z"]}


def sig(format, action, text):
    command = [PEER, format, action]
    return json.loads(subprocess.run(command, input=text.encode(), stdout=subprocess.PIPE, check=True).stdout)


def dumps(model):
    """The ways in which a program saves one of the SDKs' objects."""
    if isinstance(model, dict):
        return [json.dumps(model)]
    return [
        model.model_dump_json(by_alias=wire, exclude_none=short) for wire in (True, False) for short in (True, False)
    ]


def typed(kind):
    return lambda value: conforms(value, list[kind])


def modelled(*models):
    """Pydantic drops or converts what it does not know, so the value must also come back as it went in."""

    def accepts(value, model):
        try:
            parsed = model.model_validate_json(json.dumps(value), strict=True)
        except pydantic.ValidationError:
            return False
        back = parsed.model_dump(mode="json", by_alias=True, exclude_unset=True)
        # Gemini's SDK takes both alphabets of base64, and writes the one for URLs.
        return back == json.loads(
            json.dumps(value).replace("+/8=", "-_8=") if model is gemini.Content else json.dumps(value)
        )

    return lambda values: all(accepts(value, model) for value in values for model in models)


def misspelt(value):
    """Every copy of `value` with one key changed, outside what is free in form: schemas and Gemini's responses."""
    free = ("parameters", "input_schema", "parametersJsonSchema", "inputSchema", "outputSchema", "response")
    for key in list(value) if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else []:
        if isinstance(value, dict):
            yield {name + "_" if name == key else name: member for name, member in value.items()}
        for inner in [] if key in free else misspelt(value[key]):
            changed = copy.copy(value)
            changed[key] = inner
            yield changed


class Checks:
    """What holds for every format. A subclass gives the SDK's types, and a response with a call to each of NAMES."""

    takes_text = False

    def assert_accepted(self, accepts, value):
        self.assertTrue(accepts(value), value)
        wrong = list(misspelt(value))
        self.assertTrue(wrong)
        self.assertEqual([each for each in wrong if accepts(each)], [], "the check must be able to fail")

    def tools(self, page):
        return sig(self.format, "tools", page)

    def answers(self, response, status="ok", blocks=()):
        return sig(self.format, "answers", json.dumps([response, status, blocks]))

    def assert_declared(self, tools):
        """`tools` has each tool's provider fields, by its name."""
        rendered = sig(self.format, "declared", json.dumps(tools))
        self.assert_accepted(type(self).accepts_tools, rendered)
        return rendered

    def count(self, tools):
        return len(tools) - self.takes_text

    def test_tools(self):
        read = mcp.Tool(name="a.b", description="Reads.", input_schema=SCHEMA, annotations={"read_only_hint": True})
        page = mcp.ListToolsResult(tools=[read, mcp.Tool(name="bare", input_schema={"type": "object"})])
        first, *others = [self.tools(text) for text in dumps(page)]
        self.assertEqual(others, [first] * 3)
        self.assertEqual(self.count(first), 2)
        self.assert_accepted(type(self).accepts_tools, first)

    @unittest.skipUnless("LIBSIG_SHARED" in os.environ, "needs the shared data")
    def test_catalogs(self):
        lists = [self.tools(path.read_text()) for path in Path(os.environ["LIBSIG_SHARED"], "catalogs").iterdir()]
        self.assertEqual(sum(map(self.count, lists)), 173)
        self.assertTrue(all(map(type(self).accepts_tools, lists)))

    def test_calls(self):
        for text in (text for holder in self.holders() for text in dumps(holder)):
            calls = sig(self.format, "calls", text)
            found = [(id, name, json.loads(args)) for id, name, args, custom in calls if not custom]
            self.assertEqual(found, [(f"id_{name}", name, ARGS) for name in NAMES])
            self.assertEqual(
                [call for call in calls if call[3]], [["id_text", "media", "+ x\n", True]] * self.takes_text
            )

    def test_results(self):
        self.assert_accepted(type(self).accepts_results, sig(self.format, "results", dumps(self.holders()[0])[0]))

    def test_a_notice_inside_a_result(self):
        results = self.answers(json.loads(dumps(self.holders()[0])[0]))
        self.assert_accepted(type(self).accepts_results, results)
        self.assertIn("<libsig_notice>", json.dumps(results))


class OpenAiChat(Checks, unittest.TestCase):
    format, takes_text = "chat", True
    accepts_tools = typed(chat.ChatCompletionToolUnionParam)
    accepts_results = typed(chat.ChatCompletionMessageParam)

    def holders(self):
        function = lambda name: {"name": name, "arguments": json.dumps(ARGS)}
        calls = [{"id": f"id_{name}", "type": "function", "function": function(name)} for name in NAMES]
        calls.append({"id": "id_text", "type": "custom", "custom": {"name": "media", "input": "+ x\n"}})
        choice = {"index": 0, "finish_reason": "tool_calls", "message": {"role": "assistant", "tool_calls": calls}}
        response = chat.ChatCompletion(id="c", object="chat.completion", created=0, model="m", choices=[choice])
        return [response, response.choices[0], response.choices[0].message]

    def test_fields(self):
        [tool] = self.assert_declared({"t": {"openai_chat": {"strict": True}}})
        self.assertTrue(tool["function"]["strict"])


class OpenAiResponses(Checks, unittest.TestCase):
    format, takes_text = "responses", True
    accepts_tools = typed(responses.ToolParam)
    accepts_results = typed(responses.ResponseInputItemParam)

    def holders(self):
        call = lambda name: {"type": "function_call", "id": "fc", "call_id": f"id_{name}", "name": name}
        output = [
            {"type": "reasoning", "id": "rs", "summary": []},
            *({**call(name), "arguments": json.dumps(ARGS)} for name in NAMES),
            {"type": "custom_tool_call", "call_id": "id_text", "name": "media", "input": "+ x\n"},
        ]
        settings = {"model": "m", "parallel_tool_calls": True, "tool_choice": "auto", "tools": []}
        return [responses.Response(id="r", object="response", created_at=0, output=output, **settings)]

    def test_fields(self):
        fields = {
            "deferred": {"strict": True, "defer_loading": True, "allowed_callers": ["programmatic"]},
            "crm.delete": {"namespace": {"name": "crm", "description": "Customers."}, "defer_loading": True},
            "shell": {"type": "shell"},
        }
        tools = self.assert_declared({name: {"openai_responses": it} for name, it in fields.items()})
        self.assertEqual([tool["type"] for tool in tools], ["namespace", "function", "shell"])

    def test_every_kind_of_item_is_answered_or_known_to_need_no_answer(self):
        program = {"caller": {"type": "program", "caller_id": "p"}}
        for_the_host = {
            "function_call": {"name": "t", "namespace": "n", "arguments": "{}", **program},
            "custom_tool_call": {"name": "t", "input": "", **program},
            "shell_call": {"action": {"commands": ["ls"], "max_output_length": 9}, **program},
            "local_shell_call": {"action": {"type": "exec", "command": ["ls"], "env": {}}},
            "apply_patch_call": {"operation": {"type": "delete_file", "path": "a"}, **program},
            "tool_search_call": {"execution": "client", "arguments": {}},
            "computer_call": {"action": {"type": "wait"}, "pending_safety_checks": []},
            "video_read_call": {"execution": "client", "video_id": "v"},
            "video_metadata_call": {"execution": "client", "video_id": "v"},
            "mcp_approval_request": {"server_label": "s", "name": "t", "arguments": "{}"},
        }
        hosted = {"file_search", "web_search", "clock", "image_generation", "code_interpreter", "mcp"}
        classes = typing.get_args(typing.get_args(responses.ResponseOutputItem)[0])
        kinds = {typing.get_args(it.model_fields["type"].annotation)[0]: it for it in classes}
        requests = {kind for kind in kinds if kind.endswith(("_call", "_request"))}
        self.assertEqual(requests, for_the_host.keys() | {f"{tool}_call" for tool in hosted})

        for kind, fields in for_the_host.items():
            item = kinds[kind](type=kind, id="i", call_id="i", status="completed", **fields)
            for status in ("ok", "error"):
                with self.subTest(kind=kind, status=status):
                    answers = self.answers(item.model_dump(mode="json"), status)
                    self.assertEqual(answers[0].get("caller"), fields.get("caller"))
                    self.assertTrue(answers[0]["type"].startswith(kind.rpartition("_")[0]))
                    self.assert_accepted(OpenAiResponses.accepts_results, answers)


class Anthropic(Checks, unittest.TestCase):
    format = "anthropic"
    accepts_tools = typed(claude.ToolUnionParam)
    accepts_results = typed(claude.MessageParam)

    def holders(self):
        content = [claude.ThinkingBlock(type="thinking", thinking="Hm.", signature="s")]
        content += [claude.ToolUseBlock(type="tool_use", id=f"id_{name}", name=name, input=ARGS) for name in NAMES]
        usage = {"input_tokens": 1, "output_tokens": 1}
        return [claude.Message(id="m", type="message", role="assistant", model="m", content=content, usage=usage)]

    def test_fields(self):
        toolset = {"type": "browser_toolset_20260801"}
        fields = {"browser.a": toolset, "browser.b": toolset, "deferred": {"strict": True, "defer_loading": True}}
        self.assertEqual(len(self.assert_declared({name: {"anthropic": it} for name, it in fields.items()})), 2)

    def test_a_toolset_and_a_reference(self):
        call = claude.ToolUseBlock(type="tool_use", id="t", name="click", input={}, toolset_name="browser")
        reference = claude.ToolReferenceBlockParam(type="tool_reference", tool_name="weather")
        answers = self.answers(call.model_dump(), blocks=[reference])
        self.assert_accepted(Anthropic.accepts_results, answers)
        result = answers[0]["content"][0]
        self.assertEqual((result["toolset_name"], result["content"]), ("browser", [reference]))


class Gemini(Checks, unittest.TestCase):
    format = "gemini"
    accepts_tools = modelled(gemini.Tool)
    accepts_results = modelled(gemini.Content)

    def count(self, tools):
        return len(tools[0]["functionDeclarations"])

    def holders(self):
        calls = [gemini.FunctionCall(id=f"id_{name}", name=name, args=ARGS) for name in NAMES]
        parts = [gemini.Part(text="Hm."), *(gemini.Part(function_call=call, thought_signature=b"s") for call in calls)]
        candidate = gemini.Candidate(content=gemini.Content(role="model", parts=parts), finish_reason="STOP")
        return [gemini.GenerateContentResponse(candidates=[candidate]), candidate, candidate.content]

    def test_a_live_message_is_named(self):
        calls = gemini.LiveServerToolCall(function_calls=[gemini.FunctionCall(name="t")])
        for text in dumps(gemini.LiveServerMessage(tool_call=calls)):
            command = [PEER, "gemini", "calls"]
            self.assertIn(
                "Gemini Live", subprocess.run(command, check=False, input=text, text=True, capture_output=True).stderr
            )


class BedrockConverse(Checks, unittest.TestCase):
    format = "bedrock"

    def accepts_tools(tools):
        return bedrock.conforms({"tools": tools}, "ToolConfiguration")

    def accepts_results(messages):
        return bedrock.conforms(messages, "Messages")

    def holders(self):
        calls = [{"toolUse": {"toolUseId": f"id_{name}", "name": name, "input": ARGS}} for name in NAMES]
        message = {"role": "assistant", "content": [{"text": "Hm."}, *calls]}
        usage = {"inputTokens": 1, "outputTokens": 1, "totalTokens": 2}
        response = {
            "output": {"message": message},
            "stopReason": "tool_use",
            "usage": usage,
            "metrics": {"latencyMs": 1},
        }
        self.assertTrue(bedrock.conforms(response, "ConverseResponse"))
        return [response, response["output"], message]

    def test_fields(self):
        [tool] = self.assert_declared({"t": {"bedrock_converse": {"strict": True}}})
        self.assertTrue(tool["toolSpec"]["strict"])

    def test_two_turns_through_a_real_client(self):
        tools = self.tools(json.dumps({"tools": [{"name": "plain", "inputSchema": SCHEMA}]}))
        messages = [{"role": "user", "content": [{"text": "Go."}]}]
        with bedrock.scripted_client(self.holders()[0]) as (client, requests):
            response = client.converse(modelId="m", messages=messages, toolConfig={"tools": tools})
            results = sig("bedrock", "results", json.dumps(response))
            # botocore takes bytes, and encodes them itself.
            decoded = lambda it: {"bytes": base64.b64decode(it["bytes"])} if "bytes" in it else it
            messages += [response["output"]["message"], *json.loads(json.dumps(results), object_hook=decoded)]
            client.converse(modelId="m", messages=messages, toolConfig={"tools": tools})
        self.assertEqual((requests[1]["messages"][2:], requests[1]["toolConfig"]["tools"]), (results, tools))
        kinds = [next(iter(block)) for block in results[0]["content"][0]["toolResult"]["content"]]
        self.assertEqual(kinds, ["text", "image", "document", "text"])


class Mcp(Checks, unittest.TestCase):
    format = "mcp"
    accepts_results = modelled(mcp.CallToolResult, mcp_2026.CallToolResult)

    def accepts_tools(page):
        return modelled(mcp.ListToolsResult, mcp_2026.ListToolsResult)([page])

    def count(self, page):
        return len(page["tools"])

    def request(self, name):
        params = mcp.CallToolRequestParams(name=name, arguments=ARGS)
        wire = params.model_dump(by_alias=True, exclude_unset=True)
        return params, mcp.JSONRPCRequest(jsonrpc="2.0", id=7, method="tools/call", params=wire)

    def test_calls(self):
        for holder, expected_id in zip(self.request("plain"), ["", "7"]):
            for text in dumps(holder):
                [(id, name, args, _)] = sig("mcp", "calls", text)
                self.assertEqual((id, name, json.loads(args)), (expected_id, "plain", ARGS))

    def test_results(self):
        for name in NAMES:
            [result] = sig("mcp", "results", dumps(self.request(name)[1])[0])
            self.assert_accepted(Mcp.accepts_results, [result])
            self.assertEqual(mcp_2025.CallToolResult.model_validate(result).is_error, name == "fail")

    def holders(self):
        return [self.request("plain")[1]]

    def test_a_tool_is_served_again_whole(self):
        tool = mcp.Tool(
            name="s",
            title="Search",
            input_schema=SCHEMA,
            output_schema=SCHEMA,
            icons=[mcp.Icon(src="a:b", mime_type="image/png")],
            execution=mcp.ToolExecution(task_support="optional"),
            annotations=mcp.ToolAnnotations(title="S", read_only_hint=True, destructive_hint=False),
            _meta={"a_b": None},
        )
        expected = tool.model_dump(by_alias=True, exclude_unset=True) | {"name": "s_s"}
        for text in dumps(mcp.ListToolsResult(tools=[tool])):
            self.assertEqual(self.tools(text)["tools"], [expected])

    def test_a_servers_result(self):
        content = [
            mcp.TextContent(text="Found."),
            mcp.ImageContent(data="YQ==", mime_type="image/png"),
            mcp.EmbeddedResource(
                resource=mcp.BlobResourceContents(uri="a:b", blob="Yg==", mime_type="application/pdf")
            ),
        ]
        parts = [["text/plain", "Found."], ["image/png", "a"], ["application/pdf", "b"], ["application/json", "[1]"]]
        for text in dumps(mcp.CallToolResult(content=content, structured_content=[1], is_error=True)):
            self.assertEqual(sig("mcp", "result", text), ["error", parts])
