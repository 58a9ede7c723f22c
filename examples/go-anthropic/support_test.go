package main

import (
	"context"
	"os"
	"reflect"
	"strings"
	"testing"
	"time"
)

func TestMain(m *testing.M) {
	if len(os.Args) > 1 && (os.Args[1] == "agent" || os.Args[1] == "serve") {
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

func contains(t *testing.T, text, want string) {
	t.Helper()
	if !strings.Contains(text, want) {
		t.Errorf("%q is not in %.500q", want, text)
	}
}

// story is a stage with shorthands for a test. Its script leaves out the slow calls.
type story struct {
	*stage
	t      *testing.T
	ctx    context.Context
	output strings.Builder
}

func newStory(t *testing.T) *story {
	// The limit only ends a test that would otherwise wait for ever.
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	s := &story{t: t, ctx: ctx}
	s.stage = newStage(t.TempDir(), &s.output)
	s.model.script = storyScript(s.stage)
	s.model.script[0].calls = []toolUse{{"toolu_config", "read_config", billing}, {"toolu_restart", "restart", billing}}
	t.Cleanup(func() {
		cancel()
		s.server.Close()
		t.Log("The agents printed:\n", s.output.String())
	})
	return s
}

// startUntilQuestion returns an agent that waits for its operator, and the invocation that it asks about.
func (s *story) startUntilQuestion() (*process, string) {
	s.t.Helper()
	agent := must(s.startAgent(s.ctx))
	invocation := agent.awaitQuestion()
	if invocation == "" {
		s.t.Fatalf("the agent asked nothing, and ended with: %v", agent.wait())
	}
	return agent, invocation
}

func (s *story) succeeds(agent *process) {
	s.t.Helper()
	if err := agent.wait(); err != nil {
		s.t.Fatalf("the agent failed: %v", err)
	}
}

// invocations returns those of the tool that have reached the MCP server.
func (s *story) invocations(tool string) (ids []string) {
	for _, arrival := range must(s.arrivals()) {
		if arrival.Tool == tool {
			ids = append(ids, arrival.Invocation)
		}
	}
	return ids
}

func (s *story) answerTo(id string) block {
	s.t.Helper()
	for _, answer := range must(s.answers()) {
		if answer.ToolUseID == id {
			return answer
		}
	}
	s.t.Fatalf("the model got no answer to %s", id)
	return block{}
}

// errorTypes returns that of each span of the call, which is empty for a success.
func (s *story) errorTypes(id string) (types []string) {
	for _, span := range must(s.spans()) {
		if labels := span.labels(); labels["gen_ai.tool.call.id"] == id {
			types = append(types, labels["error.type"])
		}
	}
	return types
}

func (s *story) read(file string) string { return string(must(os.ReadFile(s.path(file)))) }
