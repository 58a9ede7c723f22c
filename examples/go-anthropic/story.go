package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"time"
)

const billing = `{"service": "billing"}`

// storyScript has a first response that cannot end until its first read has reached the MCP server.
func storyScript(s *stage) []response {
	return []response{{
		text: "I will look at billing, and restart it.",
		calls: []toolUse{
			{"toolu_config", "read_config", billing},
			{"toolu_ping", "ping", billing},
			{"toolu_log", "read_log", billing},
			{"toolu_restart", "restart", billing},
		},
		beforeEnd:  func(ctx context.Context) error { return s.awaitArrival(ctx, "read_config") },
		stopReason: "tool_use",
	}, {
		text:       "Billing was waiting for a lock.",
		stopReason: "end_turn",
	}}
}

func tellStory(ctx context.Context, out io.Writer) error {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	directory, err := os.MkdirTemp("", "go-anthropic")
	if err != nil {
		return err
	}
	defer os.RemoveAll(directory)
	s := newStage(directory, out)
	defer s.server.Close()
	s.model.script = storyScript(s)

	fmt.Fprintln(out, "An agent starts. The model's response will not end until a read has reached the MCP server.")
	first, err := s.startAgent(ctx)
	if err != nil {
		return err
	}
	first.awaitQuestion()
	if err := first.kill(); err != nil {
		return err
	}

	fmt.Fprintln(out, "\nIt is killed with SIGKILL, and a second agent starts.")
	second, err := s.startAgent(ctx)
	if err != nil {
		return err
	}
	second.awaitQuestion()
	if err := second.answer("y"); err != nil {
		return err
	}
	if err := second.wait(); err != nil {
		return err
	}
	return report(s, out)
}

func report(s *stage, out io.Writer) error {
	arrivals, err := s.arrivals()
	if err != nil {
		return err
	}
	fmt.Fprintln(out, "\nThe MCP server got:")
	for _, arrival := range arrivals {
		fmt.Fprintf(out, "    %-12s invocation %s\n", arrival.Tool, arrival.Invocation)
	}

	answers, err := s.answers()
	if err != nil {
		return err
	}
	fmt.Fprintln(out, "\nThe model got:")
	for _, answer := range answers {
		fmt.Fprintf(out, "    %-14s %s\n", answer.ToolUseID, abridge(answer.Content))
	}

	spans, err := s.spans()
	if err != nil {
		return err
	}
	fmt.Fprintln(out, "\nOpenTelemetry got:")
	for _, span := range spans {
		labels, duration := span.labels(), span.EndTime.Sub(span.StartTime)
		line := fmt.Sprintf("    %-25s %-14s %5d ms", span.Name, labels["gen_ai.tool.call.id"], duration.Milliseconds())
		if kind, failed := labels["error.type"]; failed {
			line += "  error.type=" + kind
		}
		fmt.Fprintln(out, line)
	}
	return nil
}

// abridge shows a long result by its first line, its last, and the note about the cut.
func abridge(text string) string {
	lines := strings.Split(text, "\n")
	var shown []string
	for i, line := range lines {
		if i == 0 || i == len(lines)-1 || strings.HasPrefix(line, "[") {
			shown = append(shown, line)
		}
	}
	return strings.Join(shown, " ... ")
}
