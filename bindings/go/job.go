//go:build cgo

package sig

import (
	"context"
	"errors"
)

// Job is a started call, as its tool or source sees it. Any goroutine may use it. Once the call has its result or has
// been given up, or its tool or source has returned, the methods of Job fail with [ErrAnswered].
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
//
// Once the job's context has ended, the result counts as partial output, and says that the call is no longer running.
// An ordered job that comes after the one in flight may then be completed with [StatusCancelled], which is believed.
func (j *Job) Complete(result Result) error {
	return j.whileOpen(func(round *Round) error { return round.Complete(j.index, result) })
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
		ctx, release := newChildrenContext(ctx, j.run.ctx)
		defer release()
		outcome, err = children.dispatch(ctx)
		return err
	})
	return outcome, err
}

// whileOpen acts on the round, unless the handler has returned.
func (j *Job) whileOpen(act func(*Round) error) error {
	if j == nil || j.run == nil {
		return newError(ErrInvalidArgument, "the job did not come from a dispatch")
	}
	j.run.heedCaller()
	if j.run.isOver() {
		return errGivenUp()
	}
	if err := act(j.run.round); !errors.Is(err, ErrClosed) {
		return err
	}
	return errGivenUp()
}

func errGivenUp() error { return newError(ErrAnswered, "the call has ended") }
