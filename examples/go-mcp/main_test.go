package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"reflect"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"libsig.example/sig"
)

// No provider takes the dot in the server's "cover.svg".
const cover = "cover_svg_7c92a65f"

func TestMain(m *testing.M) {
	if isServer() {
		main()
		return
	}
	m.Run()
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func equal(t *testing.T, got, want any) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

// connect starts a server, which only the view keeps alive.
func connect(t *testing.T, mode sig.Mode) (*sig.View, *exec.Cmd) {
	registry, server := must(sig.NewRegistry(nil)), serverCommand()
	defer registry.Close()
	server.Stderr = os.Stderr
	check(registerServer(t.Context(), registry, "notes", server))
	view := must(registry.View(sig.Filter{Mode: mode}))
	t.Cleanup(func() { view.Close() })
	return view, server
}

// dispatch runs calls that are each written as "tool args".
func dispatch(t *testing.T, view *sig.View, lines ...string) *sig.Outcome {
	return dispatchWith(t, view, nil, lines...)
}

func dispatchWith(t *testing.T, view *sig.View, options *sig.RoundOptions, lines ...string) *sig.Outcome {
	conversation := must(sig.NewContext(nil))
	defer conversation.Close()
	var calls []sig.Call
	for _, line := range lines {
		tool, args, _ := strings.Cut(line, " ")
		calls = append(calls, sig.Call{Tool: "notes_" + tool, Args: []byte(args)})
	}
	return must(conversation.Dispatch(t.Context(), view, calls, options))
}

func statuses(outcome *sig.Outcome) string {
	var names []string
	for _, result := range outcome.Results {
		names = append(names, result.Status.String())
	}
	return strings.Join(names, " ")
}

func toolNames(view *sig.View) (names []string) {
	for _, tool := range must(view.Tools()) {
		names = append(names, tool.Name)
	}
	return names
}

func TestTheProgramRuns(t *testing.T) {
	check(drive())
}

func TestEveryPageLoadsAndAnnotationsDecideAccess(t *testing.T) {
	full, _ := connect(t, sig.ModeFull)
	equal(t, toolNames(full), []string{"notes_" + cover, "notes_crash", "notes_note_read", "notes_note_write"})
	readOnly, _ := connect(t, sig.ModeReadOnly)
	equal(t, toolNames(readOnly), []string{"notes_" + cover, "notes_note_read"})
	equal(t, statuses(dispatch(t, readOnly, "crash {}", cover+" {}")), "refused ok")
}

func TestARoundGoesThroughTheServer(t *testing.T) {
	view, _ := connect(t, sig.ModeFull)
	outcome := dispatch(t, view,
		`note_write {"title":"a","text":"first"}`, `note_write {"title":"a","text":"second"}`,
		`note_read {"title":"a"}`, `note_read { "title": "a" }`, `note_read {"title":"b"}`, `note_read {"title":7}`)
	equal(t, statuses(outcome), "ok ok ok ok error error")
	equal(t, outcome.Results[2].Text, "second")
	equal(t, outcome.Results[3].FromCache, true)
	equal(t, outcome.Results[4].Text, `no note is titled "b"`)
}

func TestEveryCallIsAnsweredWhenTheServerDiesInMidRound(t *testing.T) {
	view, _ := connect(t, sig.ModeFull)
	outcome := dispatch(t, view,
		`note_write {"title":"a","text":"before"}`, "crash {}", `note_write {"title":"a","text":"after"}`,
		`note_read {"title":"a"}`, cover+" {}")
	equal(t, statuses(outcome), "ok outcome_unknown cancelled cancelled cancelled")
	equal(t, strings.Contains(outcome.Results[1].Text, "the server did not answer"), true)
	equal(t, statuses(dispatch(t, view, cover+" {}")), "cancelled")
}

func TestWritesBehindOneThatTimesOutAreNotSent(t *testing.T) {
	view, server := connect(t, sig.ModeFull)
	check(server.Process.Signal(syscall.SIGSTOP))
	defer server.Process.Signal(syscall.SIGCONT)
	// The signal takes effect a little later, and the server must not answer meanwhile.
	must(syscall.Wait4(server.Process.Pid, nil, syscall.WUNTRACED, nil))
	outcome := dispatchWith(t, view, &sig.RoundOptions{Timeout: 10 * time.Millisecond, Grace: time.Hour},
		`note_write {"title":"a","text":"1"}`, `note_write {"title":"a","text":"2"}`, `note_write {"title":"a","text":"3"}`)
	equal(t, statuses(outcome), "outcome_unknown cancelled cancelled")
	equal(t, strings.Contains(outcome.Results[0].Text, "timed out"), true)
}

func TestTheServerStopsWithItsLastView(t *testing.T) {
	view, server := connect(t, sig.ModeFull)
	equal(t, server.ProcessState == nil, true)
	view.Close()
	equal(t, server.ProcessState != nil && server.ProcessState.Success(), true)
}

func TestTheSDKAcceptsRenderedTools(t *testing.T) {
	view, _ := connect(t, sig.ModeFull)
	var list mcp.ListToolsResult
	check(json.Unmarshal(must(sig.FormatMCP.RenderTools(view, nil)).JSON, &list))

	// A server panics at a tool that it could not serve.
	server := mcp.NewServer(&mcp.Implementation{Name: "proxy"}, nil)
	var names, readOnly []string
	for _, tool := range list.Tools {
		server.AddTool(tool, nil)
		names = append(names, tool.Name)
		if tool.Annotations != nil && tool.Annotations.ReadOnlyHint {
			readOnly = append(readOnly, tool.Name)
		}
	}
	equal(t, names, toolNames(view))
	equal(t, readOnly, []string{"notes_" + cover, "notes_note_read"})
	read := list.Tools[slices.Index(names, "notes_note_read")]
	equal(t, read.InputSchema.(map[string]any)["required"], []any{"title"})
}

func TestTheSDKAcceptsRenderedResults(t *testing.T) {
	view, _ := connect(t, sig.ModeFull)
	outcome := dispatch(t, view, cover+" {}", `note_read {"title":"b"}`)
	outcome.Notice = "Try something else."
	var results []mcp.CallToolResult
	check(json.Unmarshal(must(sig.FormatMCP.RenderResults(outcome)), &results))

	equal(t, len(results), 2)
	equal(t, results[0].Content, []mcp.Content{&mcp.ImageContent{MIMEType: "image/svg+xml", Data: []byte("<svg/>")}})
	equal(t, []bool{results[0].IsError, results[1].IsError}, []bool{false, true})
	equal(t, results[1].Content,
		[]mcp.Content{&mcp.TextContent{Text: `no note is titled "b"`}, &mcp.TextContent{Text: outcome.Notice}})
}

func TestTheSDKsCallsParse(t *testing.T) {
	params := must(json.Marshal(&mcp.CallToolParams{Name: "read", Arguments: map[string]any{"title": "a"}}))
	calls := must(sig.FormatMCP.ParseCalls(params))
	equal(t, calls, []sig.Call{{Tool: "read", Args: []byte(`{"title":"a"}`)}})
}
