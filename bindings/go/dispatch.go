//go:build cgo

package sig

import (
	"context"
	"errors"
	"time"
)

// Dispatch plans calls, runs them as [Round.Run] does, and finishes the round.
//
// Every call gets one result. A bad call, a failing tool, a timeout and the end of ctx are no errors here: they are in
// the results. If Dispatch fails, nothing has run. Nobody can decide on a held call here, so it is cancelled.
func (c *Context) Dispatch(ctx context.Context, view *View, calls []Call, options *RoundOptions) (*Outcome, error) {
	if view == nil {
		return nil, newError(ErrInvalidArgument, "the view is nil")
	}
	round, err := c.plan(view, calls, options)
	if err != nil {
		return nil, err
	}
	return round.dispatch(ctx)
}

// dispatch runs, finishes and frees a round that the host never sees.
func (r *Round) dispatch(ctx context.Context) (*Outcome, error) {
	defer r.free()
	if _, err := r.Run(ctx); err != nil {
		return nil, err
	}
	return r.Finish()
}

// Run runs calls through the view's tools and sources, each batch on a goroutine, until the round is sealed and nothing
// more can run. It also runs the calls that other goroutines add meanwhile. It returns the indexes of the held calls:
// if there are none, finish the round. It is [ErrBusy] if the round is being run already.
//
// When a call times out, its tool's context ends. Run waits for that tool until the grace period is over, and ignores a
// later result. The end of ctx is no error: it interrupts the round with its cause, as by [Round.Interrupt]. That
// cancels the held calls too, so save the round first if they are to outlive ctx.
func (r *Round) Run(ctx context.Context) (held []int, err error) {
	if r == nil {
		return nil, newError(ErrInvalidArgument, "the round is nil")
	}
	if !r.isDriven.CompareAndSwap(false, true) {
		return nil, newError(ErrBusy, "the round is being run already")
	}
	defer r.isDriven.Store(false)
	var started []*batchRun
	defer func() { r.leave(started) }()

	for ctxDone := ctx.Done(); ; {
		if ctxDone != nil && r.interruptIfEnded(ctx) {
			ctxDone = nil
		}
		step, err := r.step()
		if err != nil {
			return nil, err
		}
		switch step.Kind {
		case StepRun:
			if run, err := r.startBatch(ctx, step.Batch); err == nil {
				started = append(started, run)
			} else if !errors.Is(err, ErrAnswered) {
				return nil, err
			}
		case StepWait:
			r.wait(ctxDone, step.Limit)
		case StepHeld:
			// Another goroutine may have decided since the step.
			if held := r.heldCalls(); len(held) > 0 {
				return held, nil
			}
		case StepDone:
			return nil, nil
		}
	}
}

// timeToLetGo is ample for a goroutine that has only to return from the library.
const timeToLetGo = 250 * time.Millisecond

// leave leaves the batches that Run started. One may never end, if its error is with a rewriter that was left behind.
func (r *Round) leave(started []*batchRun) {
	var giveUp chan struct{}
	if r.mayLeaveRewriter {
		giveUp = make(chan struct{})
		defer time.AfterFunc(timeToLetGo, func() { close(giveUp) }).Stop()
	}
	for _, run := range started {
		run.leave(giveUp)
	}
}

// interruptIfEnded interrupts the round if ctx has ended, and reports whether it has.
func (r *Round) interruptIfEnded(ctx context.Context) bool {
	if !hasEnded(ctx) {
		return false
	}
	// If ctx ended because a parent call is out of time, the library's reason for that comes first.
	for parent := r.parent; parent != nil; parent = parent.parent {
		_ = parent.Advance(0)
	}
	_ = r.interrupt(context.Cause(ctx)) // It fails only if the round is closed, which stops its calls too.
	return true
}

func (r *Round) wait(ctxDone <-chan struct{}, limit *time.Duration) {
	var limitPassed <-chan time.Time
	if limit != nil {
		timer := time.NewTimer(*limit)
		defer timer.Stop()
		limitPassed = timer.C
	}
	select {
	case <-r.changed:
	case <-limitPassed:
	case <-ctxDone:
	}
}

// wake makes Run take another step, for this round and for its rounds of child calls, which it may have stopped.
func (r *Round) wake() {
	if r == nil {
		return
	}
	select {
	case r.changed <- struct{}{}:
	default:
	}
	r.wakeChildren()
}

func (r *Round) wakeChildren() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for child := range r.children {
		child.wake()
	}
}
