//go:build cgo

package sig

import (
	"context"
	"errors"
)

// Job is a started call, as its tool or source sees it. Any goroutine may use it. Once the call has its result, or its
// context has ended, the methods of Job fail with [ErrAnswered].
type Job struct {
	// Invocation is the call's first attempt. Its Args are valid JSON, unless the tool is freeform.
	Invocation
	// Index is the call's position in its round.
	Index int
	// Ordered says that the call may change things, so that it must end before the next of its batch starts.
	Ordered bool

	run   *batchRun
	index int // a copy of Index that the tool cannot change
}

// Complete gives the call its result. It is for a [Source]: a [Tool] returns its result.
func (j *Job) Complete(result Result) error {
	return j.whileOpen(func(round *Round) error {
		err := round.Complete(j.index, result)
		// A call whose result has a bad detail has ended all the same, so the next call's time starts.
		if j.run.stepTimer != nil && (err == nil || errors.Is(err, ErrInvalidArgument)) {
			j.run.stepTimer.Reset(j.run.options.Timeout)
		}
		return err
	})
}

// Retry notes that an attempt ended in failure, and starts and returns the next, as [Round.Retry] does. The timeout
// covers all attempts together.
func (j *Job) Retry(failure Result) (next Invocation, err error) {
	err = j.whileOpen(func(round *Round) error {
		next, err = round.Retry(j.index, failure)
		return err
	})
	return next, err
}

// DispatchChildren runs calls that this one makes, under the round's view and options. They are recorded with this
// call as their parent, and the guard does not see them. They are cancelled with ctx, and with this call.
func (j *Job) DispatchChildren(ctx context.Context, calls []Call) (outcome *Outcome, err error) {
	err = j.whileOpen(func(round *Round) error {
		if !j.run.admitChildren() {
			return errGivenUp()
		}
		defer j.run.children.Done()
		children, err := round.PlanChildren(j.index, calls)
		if err != nil {
			return err
		}
		ctx, cancel := context.WithCancelCause(ctx)
		defer cancel(nil)
		defer context.AfterFunc(j.run.ctx, func() { cancel(context.Cause(j.run.ctx)) })()
		outcome, err = children.dispatch(ctx, j.run.options)
		return err
	})
	return outcome, err
}

// whileOpen acts on the round, unless the batch has ended. A tool that fails because it was cancelled must not make a
// payment in flight look undone, so nothing that it says afterwards counts.
func (j *Job) whileOpen(act func(*Round) error) error {
	if j == nil || j.run == nil {
		return newError(ErrInvalidArgument, "the job did not come from a dispatch")
	}
	if j.run.ctx.Err() != nil {
		return errGivenUp()
	}
	if err := act(j.run.round); !errors.Is(err, ErrClosed) {
		return err
	}
	return errGivenUp()
}

func errGivenUp() error { return newError(ErrAnswered, "the call has ended") }

// settle completes the job with what its tool returned.
func (j *Job) settle(result Result) {
	if err := j.Complete(result); err != nil {
		j.run.end(err)
	}
}
