package sig_test

import (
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
