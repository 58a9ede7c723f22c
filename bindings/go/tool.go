//go:build cgo

package sig

import (
	"context"
	"errors"
	"os"
)

// Tool is one tool's code. It may be invoked from several goroutines at once.
//
// A Tool that is also an io.Closer is closed exactly once: after the registry and the last view or round that uses it
// have let go, and its last call has returned, even one that timed out. Registrations of one pointer, or
// of other equal values, count together.
type Tool interface {
	// Invoke runs one call, and should return soon after ctx is done. An error, a panic or a runtime.Goexit becomes a
	// result with [StatusError]. A bad detail of a result is left out, as by [Round.Complete].
	//
	// Once ctx is done, the result counts as partial output, also beside an error. Returning says that the call is no
	// longer running, so that the round's later writes may start. If it may be, as on a server, return a result with
	// [StatusOutcomeUnknown].
	Invoke(ctx context.Context, job *Job) (Result, error)
}

// ToolFunc makes a [Tool] of a function.
type ToolFunc func(ctx context.Context, job *Job) (Result, error)

// Invoke calls the function.
func (t ToolFunc) Invoke(ctx context.Context, job *Job) (Result, error) { return t(ctx, job) }

// Source is the code of many tools that take their calls in batches, such as an MCP server or a script runtime. It may
// be invoked from several goroutines at once, and from within itself. It is closed as a [Tool] is.
type Source interface {
	// InvokeBatch completes each job, in order if they are [Job.Ordered], and starts none after ctx is done. Jobs that
	// are still open when it returns or panics are abandoned, with the error as their reason. See [Job.Complete] for
	// what may still be said after ctx is done.
	InvokeBatch(ctx context.Context, jobs []*Job) error
}

// SourceFunc makes a [Source] of a function.
type SourceFunc func(ctx context.Context, jobs []*Job) error

// InvokeBatch calls the function.
func (s SourceFunc) InvokeBatch(ctx context.Context, jobs []*Job) error { return s(ctx, jobs) }

// single serves the batches of a tool, which have one call each.
type single struct{ tool Tool }

func (s single) InvokeBatch(ctx context.Context, jobs []*Job) (failure error) {
	var result Result
	protect("the tool", func() (err error) {
		result, err = s.tool.Invoke(ctx, jobs[0])
		return err
	}, func(err error) {
		if err != nil {
			result = failedResult(ctx, result, err)
		}
		failure = jobs[0].Complete(result)
	})
	return failure
}

// failedResult is the result of a tool that returned an error.
func failedResult(ctx context.Context, partial Result, err error) Result {
	if !hasEnded(ctx) {
		return Result{Status: StatusError, Text: describe(err)}
	}
	// The library gives a stopped call its status and says why it was stopped, so an error that repeats that is no output.
	if partial.Text == "" && len(partial.Parts) == 0 && !tellsOfEnd(ctx, err) {
		partial.Text = describe(err)
	}
	if partial.Status == StatusOK {
		partial.Status = StatusError
	}
	return partial
}

func tellsOfEnd(ctx context.Context, err error) (tells bool) {
	// The methods of the host's error may panic, as those of a nil pointer do.
	defer func() { _ = recover() }()
	return errors.Is(err, ctx.Err()) || errors.Is(err, context.Cause(ctx)) || errors.Is(err, os.ErrDeadlineExceeded)
}
