package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// stage is what outlives an agent: the model, and the directory with the files of the agent and its MCP server.
type stage struct {
	directory string
	model     scriptedModel
	server    *httptest.Server
	out       io.Writer
}

// newStage starts a model on loopback, with an empty script. What the agents print goes to out.
func newStage(directory string, out io.Writer) *stage {
	s := &stage{directory: directory, out: out}
	s.server = httptest.NewServer(&s.model)
	return s
}

func (s *stage) path(file string) string { return filepath.Join(s.directory, file) }

func (s *stage) arrivals() ([]arrival, error) { return readLines[arrival](s.path(journalFile)) }

// awaitArrival returns once a call of the tool has reached the MCP server.
func (s *stage) awaitArrival(ctx context.Context, tool string) error {
	for ctx.Err() == nil {
		arrivals, err := s.arrivals()
		if err != nil || slices.ContainsFunc(arrivals, func(a arrival) bool { return a.Tool == tool }) {
			return err
		}
		time.Sleep(5 * time.Millisecond)
	}
	return fmt.Errorf("%s never reached the MCP server: %w", tool, ctx.Err())
}

// answers returns the tool_result blocks of the model's latest request.
func (s *stage) answers() ([]block, error) {
	requests := s.model.received()
	if len(requests) == 0 {
		return nil, errors.New("the model has had no request")
	}
	var latest request
	if err := json.Unmarshal(requests[len(requests)-1], &latest); err != nil {
		return nil, err
	}
	var blocks []block
	for _, message := range latest.Messages {
		blocks = append(blocks, message.Content...)
	}
	return slices.DeleteFunc(blocks, func(b block) bool { return b.Type != "tool_result" }), nil
}

// exportedSpan is a span as the exporter writes it.
type exportedSpan struct {
	Name               string
	SpanKind           int
	StartTime, EndTime time.Time
	Status             struct{ Code string }
	Attributes         []map[string]string
}

func (s *stage) spans() ([]exportedSpan, error) { return readLines[exportedSpan](s.path(spansFile)) }

func (s exportedSpan) labels() map[string]string {
	labels := map[string]string{}
	for _, attribute := range s.Attributes {
		maps.Copy(labels, attribute)
	}
	return labels
}

// process is a running agent, as its operator sees it.
type process struct {
	command *exec.Cmd
	input   io.WriteCloser
	lines   *bufio.Scanner
	out     io.Writer
}

func (s *stage) startAgent(ctx context.Context) (*process, error) {
	command, err := child(ctx, "agent", s.server.URL)
	if err != nil {
		return nil, err
	}
	input, err := command.StdinPipe()
	if err != nil {
		return nil, err
	}
	output, err := command.StdoutPipe()
	if err != nil {
		return nil, err
	}
	command.Dir, command.Stderr = s.directory, command.Stdout
	return &process{command, input, bufio.NewScanner(output), s.out}, command.Start()
}

// awaitQuestion returns the invocation id of the next call that the agent asks about, or "" if its output ends first.
func (p *process) awaitQuestion() string {
	for p.lines.Scan() {
		fmt.Fprintln(p.out, "   ", p.lines.Text())
		if _, id, found := strings.Cut(p.lines.Text(), "(y/n)? It is invocation "); found {
			return id
		}
	}
	return ""
}

func (p *process) answer(text string) error {
	fmt.Fprintln(p.out, "   ", text)
	_, err := fmt.Fprintln(p.input, text)
	return err
}

// wait answers no more questions. It also waits for the MCP server, which shares the agent's output.
func (p *process) wait() error {
	p.input.Close()
	for p.awaitQuestion() != "" {
	}
	return p.command.Wait()
}

// kill sends SIGKILL, which gives the agent no chance to save or flush anything.
func (p *process) kill() error {
	if err := p.command.Process.Kill(); err != nil {
		return err
	}
	if err := p.wait(); p.command.ProcessState.Exited() {
		return errors.Join(errors.New("the agent ended before it was killed"), err)
	}
	return nil
}
