package sig_test

import (
	"strings"
	"testing"

	"libsig.example/sig"
)

func TestRenderOptionsOverrideTheProvidersLimits(t *testing.T) {
	view := newHost(t).source(nil).tool("longer", sig.EffectRead, echo).view()
	omitted := func(options sig.RenderOptions) []string {
		return each(must(sig.FormatAnthropic.RenderTools(view, &options)).Omitted, func(o sig.Omitted) string {
			equal(t, o.Reason != "", true)
			return o.Tool
		})
	}
	equal(t, omitted(sig.RenderOptions{MaxTools: sig.Off}), nil)
	equal(t, omitted(sig.RenderOptions{MaxTools: 2}), []string{"pay"})
	equal(t, omitted(sig.RenderOptions{MaxNameLength: 3}), []string{"longer"})
	fails(t, errorOf(sig.Format(0).RenderTools(view, nil)), sig.ErrInvalidArgument)
}

func TestACustomCallGetsACustomResult(t *testing.T) {
	h, format := newHost(t), sig.FormatOpenAIResponses
	check(h.registry.Register(sig.Declaration{Name: "patch", Freeform: true}, sig.ToolFunc(echo)))
	parsed := must(format.ParseCalls([]byte(`{"type":"custom_tool_call","call_id":"c1","name":"patch","input":"***"}`)))
	equal(t, parsed, []sig.Call{{ID: "c1", Tool: "patch", Args: []byte("***"), Custom: true}})
	outcome := must(h.conversation.Dispatch(background, h.view(), parsed, nil))
	equal(t, string(must(format.RenderResults(outcome))), `[{"type":"custom_tool_call_output","call_id":"c1","output":"***"}]`)

	equal(t, must(format.ParseCalls([]byte(`{"output":[]}`))), nil)
	fails(t, errorOf(format.ParseCalls([]byte("{"))), sig.ErrInvalidJSON)
}

func TestAnEnvelopeReachesTheResultThroughASavedRound(t *testing.T) {
	h, format := newHost(t).tool("browser.click", sig.EffectRead, echo), sig.FormatAnthropic
	parsed := must(format.ParseCalls([]byte(`{"type":"tool_use","id":"t1","name":"click","toolset_name":"browser"}`)))
	equal(t, []string{parsed[0].ID, parsed[0].Tool}, []string{"t1", "browser.click"})
	round := must(h.conversation.Open(h.view(), nil))
	defer round.Close()
	must(round.Add(parsed[0]))
	conversation, restored, err := sig.RestoreRound(must(round.Suspend()), h.view(), nil)
	check(err)
	defer conversation.Close()
	defer restored.Close()
	must(restored.Run(background))
	equal(t, string(must(format.RenderResults(must(restored.Finish())))), `[{"role":"user","content":[`+
		`{"type":"tool_result","tool_use_id":"t1","content":"{}","is_error":false,"toolset_name":"browser"}]}]`)
}

func TestFieldsBlocksAndOptionsReachTheProvider(t *testing.T) {
	h, format := newHost(t), sig.FormatBedrockConverse
	const fields = `{"bedrock_converse":{"strict":true}}`
	check(h.registry.Register(sig.Declaration{Name: "t", ProviderFields: heap(fields)}, sig.ToolFunc(echo)))
	equal(t, must(h.view().Get("t")).ProviderFields, fields)
	equal(t, strings.Contains(string(must(format.RenderTools(h.view(), nil)).JSON), `"strict":true`), true)

	outcome := h.dispatch(`t {}`)
	parts := []sig.Part{format.Block([]byte(`{"json":1}`)), {Data: []byte("PNG"), MediaType: "image/png"}}
	outcome.Results[0] = sig.Result{Parts: parts}
	rendered := string(must(format.RenderResultsWith(outcome, &sig.ResultOptions{MaxImageBytes: 2})))
	equal(t, strings.Contains(rendered, `[{"json":1},{"text":"[3 bytes of image/png are not shown]"}]`), true)

	outcome.Results[0], outcome.Notice = sig.Result{Text: "ok"}, "Stop."
	equal(t, string(must(sig.FormatOpenAIChat.RenderResultsWith(outcome, &sig.ResultOptions{NoticeInResult: true}))),
		`[{"role":"tool","tool_call_id":"","content":"ok\n<libsig_notice>\nStop.\n</libsig_notice>"}]`)
}

func TestAnOutcomeRendersAsTheHostLeftIt(t *testing.T) {
	outcome := newHost(t).tool("echo", sig.EffectRead, echo).dispatch(`echo "secret"`)
	outcome.Results[0].Text = heap("redacted") // Its parts still hold the secret.
	fails(t, errorOf(sig.FormatOpenAIChat.RenderResults(outcome)), sig.ErrInvalidArgument)

	outcome.Results[0], outcome.Notice = sig.Result{Text: heap("redacted")}, heap("Move on.")
	equal(t, string(must(sig.FormatOpenAIChat.RenderResults(outcome))),
		`[{"role":"tool","tool_call_id":"","content":"redacted"},{"role":"user","content":"Move on."}]`)

	outcome.Results = nil
	fails(t, errorOf(sig.FormatOpenAIChat.RenderResults(outcome)), sig.ErrInvalidArgument)
	fails(t, errorOf(sig.FormatOpenAIChat.RenderResults(nil)), sig.ErrInvalidArgument)
	contains(t, errorOf(sig.FormatOpenAIChat.RenderResults(nil)).Error(), "the outcome is nil")
}

func TestMCPToolsLoadPageByPage(t *testing.T) {
	tools := must(sig.NewMCPTools(&sig.MCPOptions{TrustAnnotations: true, Access: ptr(sig.AccessOpen), Prefix: heap("fs_")}))
	defer tools.Close()
	addPage := func(page string) []any {
		cursor, more, err := tools.AddPage([]byte(page))
		return []any{cursor, more, err}
	}
	const read = `{"name":"file.read","inputSchema":{"type":"object"},"annotations":{"readOnlyHint":true}}`
	equal(t, addPage(`{"tools":[`+read+`],"nextCursor":"2"}`), []any{"2", true, nil})
	equal(t, addPage(`{"tools":[],"nextCursor":""}`), []any{"", true, nil})
	equal(t, addPage(`{"tools":[]}`), []any{"", false, nil})
	fails(t, addPage(`{"tools":7}`)[2].(error), sig.ErrFormat)

	loaded := must(tools.Declarations())[0]
	equal(t, []any{loaded.Name[:3], loaded.Effect, loaded.Access}, []any{"fs_", sig.EffectRead, sig.AccessOpen})
	equal(t, must(tools.OriginalName(loaded.Name)), "file.read")
	fails(t, errorOf(tools.OriginalName("file.read")), sig.ErrNotFound)

	h := newHost(t)
	check(h.registry.Register(loaded, nil))
	equal(t, must(h.view().Get(loaded.Name)).Aliases, []string{"file.read", "fs_file.read"})
	denying := must(h.registry.View(sig.Filter{Deny: []string{heap("*.read")}}))
	defer denying.Close()
	equal(t, must(denying.Tools()), nil)
}

func TestAnMCPResultParses(t *testing.T) {
	result := must(sig.ParseMCPResult([]byte(
		`{"isError":true,"content":[{"type":"text","text":"no"},{"type":"image","data":"AQI=","mimeType":"image/png"}]}`)))
	equal(t, result, sig.Result{Status: sig.StatusError, Text: "no", Parts: []sig.Part{
		{Data: []byte("no"), MediaType: "text/plain"}, {Data: []byte{1, 2}, MediaType: "image/png"},
	}})
	fails(t, errorOf(sig.ParseMCPResult([]byte("7"))), sig.ErrFormat)
}
