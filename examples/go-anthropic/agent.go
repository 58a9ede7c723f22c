package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os"

	"github.com/anthropics/anthropic-sdk-go"
	"github.com/anthropics/anthropic-sdk-go/option"
	"go.opentelemetry.io/otel/trace"
	"libsig.example/sig"
)

const (
	task           = "Billing is stuck. Find out why, and mend it."
	maxResultBytes = 16_000
)

// agent keeps its files in the working directory, which no other agent may use at the same time.
type agent struct {
	client   anthropic.Client
	tracer   trace.Tracer
	operator *bufio.Scanner

	view         *sig.View
	conversation *sig.Context
	round        *sig.Round
	state        state
	// isSaved says that the open round is on the disk. While its response streams, only reads run, and it is not.
	isSaved bool
}

func runAgent(ctx context.Context, modelURL string) error {
	a := &agent{operator: bufio.NewScanner(os.Stdin)}
	a.client = anthropic.NewClient(option.WithBaseURL(modelURL), option.WithAPIKey(inventedKey))
	spans, err := openToAppend(spansFile)
	if err != nil {
		return err
	}
	defer spans.Close()
	if a.tracer, err = newTracer(spans); err != nil {
		return err
	}
	server, err := child(ctx, "serve")
	if err != nil {
		return err
	}
	server.Stderr = os.Stderr
	if a.view, err = connect(ctx, server); err != nil {
		return err
	}
	defer a.view.Close()
	if a.state, err = loadState(); err != nil {
		return err
	}
	if a.state.Round == nil {
		if a.conversation, err = sig.NewContext(nil); err != nil {
			return err
		}
	}
	return a.converse(ctx)
}

// converse leaves the round open after an error, since closing it would end the held calls that the next process takes
// up. A host that stays alive calls Suspend first.
func (a *agent) converse(ctx context.Context) error {
	for {
		if err := a.openRound(ctx); err != nil {
			return err
		}
		outcome, err := a.finishRound(ctx)
		if err != nil {
			return err
		}
		a.round.Close()
		a.state.Round, a.isSaved = nil, false
		if outcome.Verdict == sig.VerdictStop {
			return errors.New(outcome.Rulings[0].MessageForUser)
		}
		if len(outcome.Calls) == 0 {
			return a.conversation.Close()
		}
		rendered, err := sig.FormatAnthropic.RenderResults(outcome)
		if err != nil {
			return err
		}
		var answers []json.RawMessage
		if err := json.Unmarshal(rendered, &answers); err != nil {
			return err
		}
		a.state.Messages = append(a.state.Messages, answers...)
	}
}

// stream gets the model's next response, and hands over each call as soon as its block has ended.
func (a *agent) stream(ctx context.Context, add func(sig.Call) (int, error)) error {
	tools, err := sig.FormatAnthropic.RenderTools(a.view, nil)
	if err != nil {
		return err
	}
	params := anthropic.MessageNewParams{Model: anthropic.ModelClaudeSonnet4_6, MaxTokens: 1024}
	events := a.client.Messages.NewStreaming(ctx, params,
		option.WithJSONSet("tools", tools.JSON), option.WithJSONSet("messages", a.state.Messages))
	defer events.Close()

	var message anthropic.Message
	for events.Next() {
		event := events.Current()
		if event.Type == "content_block_stop" && int(event.Index) < len(message.Content) {
			if err := endBlock(&message.Content[event.Index], add); err != nil {
				return err
			}
		}
		if err := message.Accumulate(event); err != nil {
			return err
		}
	}
	if message.StopReason == "" {
		return errors.Join(errors.New("the response broke off"), events.Err())
	}
	turn, err := json.Marshal(message.ToParam())
	a.state.Messages = append(a.state.Messages, turn)
	return err
}

func endBlock(block *anthropic.ContentBlockUnion, add func(sig.Call) (int, error)) (err error) {
	switch block.Type {
	case "text":
		fmt.Println("The model says:", block.Text)
	case "tool_use":
		fmt.Printf("The model calls %s %s\n", block.Name, block.Input)
		_, err = add(sig.Call{ID: block.ID, Tool: block.Name, Args: block.Input})
		// The round refuses arguments that max_tokens cut off. The message must still be JSON, to be sent back.
		if !json.Valid(block.Input) {
			block.Input = json.RawMessage("{}")
		}
	}
	return err
}

// approves asks the operator. If there is none, the process ends, and the call stays held for the next.
func (a *agent) approves(tool string, args []byte, invocation string) bool {
	fmt.Printf("Allow %s %s (y/n)? It is invocation %s\n", tool, args, invocation)
	if !a.operator.Scan() {
		log.Fatal("Nobody answered. Start the agent again to go on.")
	}
	return a.operator.Text() == "y"
}
