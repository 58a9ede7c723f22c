package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"go.opentelemetry.io/otel/trace"
)

func TestTheProgramRuns(t *testing.T) {
	var out strings.Builder
	equal(t, tellStory(t.Context(), &out), nil)
	contains(t, out.String(), "billing was restarted")
}

func TestARoundOutlivesItsProcess(t *testing.T) {
	s := newStory(t)
	s.model.script = storyScript(s.stage)
	first, heldInvocation := s.startUntilQuestion()
	check(first.kill())
	heldState, writesWhileHeld, spansWhileHeld := s.read(stateFile), s.invocations("restart"), must(s.spans())

	second, restoredInvocation := s.startUntilQuestion()
	check(second.answer("y"))
	s.succeeds(second)

	t.Run("the write waits, and runs once under its first id", func(t *testing.T) {
		equal(t, len(writesWhileHeld), 0)
		equal(t, restoredInvocation, heldInvocation)
		equal(t, s.invocations("restart"), []string{heldInvocation})
		equal(t, s.answerTo("toolu_restart").Content, "billing was restarted")
	})

	t.Run("no read and no request is repeated", func(t *testing.T) {
		equal(t, len(s.invocations("read_config")), 1)
		equal(t, len(s.invocations("read_log")), 1)
		equal(t, len(s.model.received()), 2)
	})

	t.Run("the hanging tool times out", func(t *testing.T) {
		equal(t, s.answerTo("toolu_ping").IsError, true)
		contains(t, s.answerTo("toolu_ping").Content, "timed out after 500ms")
	})

	t.Run("the secret is redacted", func(t *testing.T) {
		equal(t, s.answerTo("toolu_config").Content, "database=billing password=[redacted]")
		// A state that held results in another spelling could hide the secret from this test.
		contains(t, heldState, "password=[redacted]")
		kept := map[string]string{
			"the held state": heldState, "the last state": s.read(stateFile),
			"a span": s.read(spansFile), "a request": string(slices.Concat(s.model.received()...)),
		}
		for place, text := range kept {
			if strings.Contains(text, secret) {
				t.Errorf("the secret is in %s", place)
			}
		}
	})

	t.Run("the long result is cut", func(t *testing.T) {
		text := s.answerTo("toolu_log").Content
		shape := regexp.MustCompile(`(?s)^started\n.*\[\d+ of 5000\d{3} bytes are left out here].*with \[redacted]$`)
		if len(text) > maxResultBytes || !shape.MatchString(text) {
			t.Errorf("the model got %d bytes: %.500s", len(text), abridge(text))
		}
		equal(t, len(heldState) < 4*maxResultBytes, true)
	})

	t.Run("each call has one span", func(t *testing.T) {
		spans := must(s.spans())
		equal(t, []int{len(spansWhileHeld), len(spans)}, []int{3, 4})
		for _, call := range s.model.script[0].calls {
			i := slices.IndexFunc(spans, func(span exportedSpan) bool { return span.Name == "execute_tool "+call.tool })
			if i < 0 {
				t.Fatalf("%s has no span", call.tool)
			}
			span, status := spans[i], "Unset"
			labels := map[string]string{
				"gen_ai.operation.name": "execute_tool", "gen_ai.tool.type": "function",
				"gen_ai.tool.name": call.tool, "gen_ai.tool.call.id": call.id,
			}
			if call.tool == "ping" {
				labels["error.type"], status = "timeout", "Error"
				equal(t, span.EndTime.Sub(span.StartTime) >= timeouts["ping"], true)
			}
			equal(t, span.labels(), labels)
			equal(t, span.Status.Code, status)
			equal(t, trace.SpanKind(span.SpanKind), trace.SpanKindInternal)
		}
	})
}

func TestAReadStartsBeforeTheResponseEnds(t *testing.T) {
	s := newStory(t)
	arrived := make(chan error, 1)
	s.model.script[0].beforeEnd = func(ctx context.Context) error {
		err := s.awaitArrival(ctx, "read_config")
		arrived <- err
		return err
	}
	agent := must(s.startAgent(s.ctx))
	select {
	case err := <-arrived:
		equal(t, err, nil)
	case <-s.ctx.Done():
		t.Fatal("no read reached the MCP server while the response was open")
	}
	agent.awaitQuestion()
	check(agent.kill())
}

func TestACrashAfterTheApprovalDoesNotRepeatTheWrite(t *testing.T) {
	s := newStory(t)
	check(os.WriteFile(s.path(stallFile), nil, 0o600))
	first, invocation := s.startUntilQuestion()
	check(first.answer("y"))
	check(s.awaitArrival(s.ctx, "restart"))
	check(first.kill())

	// The third agent finds the conversation finished.
	for range 2 {
		s.succeeds(must(s.startAgent(s.ctx)))
		equal(t, s.invocations("restart"), []string{invocation})
		contains(t, s.answerTo("toolu_restart").Content, "It may have taken effect")
		equal(t, s.errorTypes("toolu_restart"), []string{"outcome_unknown"})
		equal(t, len(s.model.received()), 2)
	}
}

func TestACrashAfterTheWriteKeepsItsResult(t *testing.T) {
	s := newStory(t)
	s.model.script[0].calls = append(s.model.script[0].calls, toolUse{"toolu_next", "restart", `{"service": "mail"}`})
	first, invocation := s.startUntilQuestion()
	check(first.answer("y"))
	next := first.awaitQuestion()
	check(first.kill())

	second, _ := s.startUntilQuestion()
	check(second.answer("y"))
	s.succeeds(second)
	equal(t, s.invocations("restart"), []string{invocation, next})
	equal(t, s.answerTo("toolu_restart").Content, "billing was restarted")
	equal(t, s.errorTypes("toolu_restart"), []string{""})
}

func TestAWriteDoesNotRunIfItsStartCannotBeSaved(t *testing.T) {
	s := newStory(t)
	first, invocation := s.startUntilQuestion()
	obstacle := s.path(stateFile + ".new")
	check(os.Mkdir(obstacle, 0o700))
	check(first.answer("y"))
	equal(t, first.wait() != nil, true)
	contains(t, s.output.String(), "could not be saved")
	equal(t, len(s.invocations("restart")), 0)

	check(os.Remove(obstacle))
	second, _ := s.startUntilQuestion()
	check(second.answer("y"))
	s.succeeds(second)
	equal(t, s.invocations("restart"), []string{invocation})
}

func TestARefusedWriteDoesNotRun(t *testing.T) {
	s := newStory(t)
	agent, _ := s.startUntilQuestion()
	check(agent.answer("n"))
	s.succeeds(agent)
	equal(t, len(s.invocations("restart")), 0)
	contains(t, s.answerTo("toolu_restart").Content, "the operator said no")
	equal(t, s.errorTypes("toolu_restart"), []string{"refused"})
}

func TestTheOperatorIsAskedOnlyAboutWritesThatCanRun(t *testing.T) {
	s := newStory(t)
	s.model.script = nil
	for i := range 10 {
		restart := toolUse{fmt.Sprint("toolu_", i), "restart", billing}
		s.model.script = append(s.model.script, response{text: "Again.", calls: []toolUse{restart}, stopReason: "tool_use"})
	}
	agent := must(s.startAgent(s.ctx))
	var approved []string
	for invocation := agent.awaitQuestion(); invocation != ""; invocation = agent.awaitQuestion() {
		approved = append(approved, invocation)
		check(agent.answer("y"))
	}
	equal(t, agent.wait() != nil, true)
	equal(t, s.invocations("restart"), approved)
	contains(t, s.answerTo(fmt.Sprint("toolu_", len(approved))).Content, "Not run")
	contains(t, s.output.String(), "The agent was stopped")
}

func TestACallThatWasCutOffIsRefused(t *testing.T) {
	s := newStory(t)
	cutOff := []toolUse{{"toolu_restart", "restart", `{"service": "bil`}}
	s.model.script[0] = response{text: "I will restart it.", calls: cutOff, stopReason: "max_tokens"}
	s.succeeds(must(s.startAgent(s.ctx)))
	equal(t, len(must(s.arrivals())), 0)
	contains(t, s.answerTo("toolu_restart").Content, "JSON")
	equal(t, s.errorTypes("toolu_restart"), []string{"refused"})
}

func TestAResponseThatFailsLeavesNothingToApprove(t *testing.T) {
	s := newStory(t)
	s.model.script[0].beforeEnd = func(context.Context) error { return errors.New("the model is overloaded") }
	equal(t, must(s.startAgent(s.ctx)).wait() != nil, true)
	contains(t, s.output.String(), "the model is overloaded")
	equal(t, len(s.invocations("restart")), 0)
	_, err := os.Stat(s.path(stateFile))
	equal(t, errors.Is(err, os.ErrNotExist), true)
}
