package main

import (
	"context"
	"errors"
	"strconv"
	"sync/atomic"

	"github.com/cloudwego/eino/compose"
	"github.com/cloudwego/eino/flow/agent/react"
	"github.com/cloudwego/eino/schema"
	"libsig.example/sig/guard"
)

// run is the agent's work on one user message. It travels in the context, so one agent can serve many conversations.
type run struct {
	guard *guard.Guard
	// responses counts the model's responses. The count is the key that makes their parallel calls one round.
	responses atomic.Int64
	// stop is set when the guard has stopped the run.
	stop atomic.Pointer[guard.Ruling]
}

type runKey struct{}

// countResponse is called before each request to the model, because eino does not tell a tool which response called it.
func countResponse(ctx context.Context, messages []*schema.Message) []*schema.Message {
	ctx.Value(runKey{}).(*run).responses.Add(1)
	return messages
}

// guardTool is the middleware. eino calls it once for each call, and for the calls of one response in parallel.
//
// It covers every tool.InvokableTool. Streaming and multimodal tools have middleware of their own in eino, and a call
// to an unknown tool passes through none.
func guardTool(next compose.InvokableToolEndpoint) compose.InvokableToolEndpoint {
	return func(ctx context.Context, input *compose.ToolInput) (*compose.ToolOutput, error) {
		run := ctx.Value(runKey{}).(*run)
		call := guard.GuardCall{
			Tool:     input.Name,
			Args:     []byte(input.Arguments),
			ID:       input.CallID,
			Response: strconv.FormatInt(run.responses.Load(), 10),
		}
		ruling, err := run.guard.Check(call)
		if err != nil {
			return nil, err
		}
		if ruling != nil {
			if ruling.Verdict == guard.VerdictStop {
				run.stop.Store(ruling)
				err = react.SetReturnDirectly(ctx)
			}
			return &compose.ToolOutput{Result: ruling.Message}, err
		}

		output, err := next(ctx, input)
		if _, isInterrupt := compose.IsInterruptRerunError(err); isInterrupt {
			// The call has no result yet. eino makes it again when the run is resumed.
			return nil, err
		}
		result := resultOf(output, err)
		notice, err := run.guard.Observe(call, result)
		if notice != "" {
			result.Text += "\n\n" + notice
		}
		return &compose.ToolOutput{Result: result.Text}, err
	}
}

// resultOf turns a tool's error into a result for the model to read. eino would end the run at the error.
func resultOf(output *compose.ToolOutput, err error) guard.Result {
	// The deadline of a context, a file and a connection each has its own error, and all have this method.
	var deadline interface{ Timeout() bool }
	switch {
	case errors.Is(err, context.DeadlineExceeded), errors.As(err, &deadline) && deadline.Timeout():
		return guard.Result{Status: guard.StatusOutcomeUnknown, Text: err.Error()}
	case err != nil:
		return guard.Result{Status: guard.StatusError, Text: err.Error()}
	default:
		return guard.Result{Text: output.Result}
	}
}
