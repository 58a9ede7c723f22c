//go:build cgo

package sig

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// Tool is one tool's code. It may be invoked from several goroutines at once.
//
// A Tool that is also an io.Closer is closed exactly once: after the registry and the last view or round that uses it
// have let go, and its last call has returned, even one that timed out. Registrations of one pointer, or
// of other equal values, count together.
type Tool interface {
	// Invoke runs one call, and should return soon after ctx is done. An error, a panic or a runtime.Goexit becomes a
	// result with [StatusError]. A bad detail of a result is left out, as by [Round.Complete].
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
	// are still open when it returns or panics are abandoned, with the error as their reason.
	InvokeBatch(ctx context.Context, jobs []*Job) error
}

// SourceFunc makes a [Source] of a function.
type SourceFunc func(ctx context.Context, jobs []*Job) error

// InvokeBatch calls the function.
func (s SourceFunc) InvokeBatch(ctx context.Context, jobs []*Job) error { return s(ctx, jobs) }

// single serves the batches of a tool, which have one call each.
type single struct{ tool Tool }

func (s single) InvokeBatch(ctx context.Context, jobs []*Job) error {
	job := jobs[0]
	var result Result
	protect("the tool", func() (err error) {
		result, err = s.tool.Invoke(ctx, job)
		return err
	}, func(err error) {
		switch deadline, isSet := ctx.Deadline(); {
		case err == nil:
			job.settle(result)
		case isSet && !time.Now().Before(deadline):
			// A socket that was given the deadline may fail just before ctx ends. That is still a timeout.
			job.run.end(err)
		default:
			job.settle(Result{Status: StatusError, Text: describe(err)})
		}
	})
	return nil
}

// hostRun stands in for the code of a tool or source that was registered without any.
func hostRun(_ context.Context, jobs []*Job) error {
	for _, job := range jobs {
		job.settle(Result{
			Status: StatusRefused,
			Text:   "The call was not run: its tool was registered without code to invoke.",
		})
	}
	return nil
}

// protect runs the host's code, and then calls ended, however it ends. After a runtime.Goexit it does not return.
func protect(who string, run func() error, ended func(error)) {
	err := errors.New(who + " exited its goroutine")
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%s panicked: %v", who, cause)
		}
		ended(err)
	}()
	err = run()
}
