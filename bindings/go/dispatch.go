//go:build cgo

package sig

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"
)

// Dispatch plans calls, runs them through the view's tools and sources, and finishes the round. Batches run on
// goroutines, wave by wave.
//
// Every call gets one result. A bad call, a failing tool, a timeout and the end of ctx are no errors here: they are in
// the results. If Dispatch fails, nothing has run.
//
// When a call times out or ctx ends, the tool's own context ends, and the call is abandoned as by [Round.Abandon].
// Dispatch does not wait for such a tool to return, and ignores its late result. So a tool that outlasts its
// context may still be running when the next wave starts. Once ctx has ended, no call starts.
func (c *Context) Dispatch(ctx context.Context, view *View, calls []Call, options *RoundOptions) (*Outcome, error) {
	given := orZero(options)
	if view == nil {
		return nil, newError(ErrInvalidArgument, "the view is nil")
	}
	if given.Timeout < 0 {
		return nil, newError(ErrInvalidArgument, fmt.Sprintf("Timeout is %v, and must not be negative", given.Timeout))
	}
	round, err := c.Plan(view, calls, options)
	if err != nil {
		return nil, err
	}
	return round.dispatch(ctx, given)
}

// dispatch runs, finishes and closes the round.
func (r *Round) dispatch(ctx context.Context, options RoundOptions) (*Outcome, error) {
	defer r.Close()
	var wave sync.WaitGroup
	slots := make(chan struct{}, max(options.MaxParallel, 1))
	for i, batch := range r.batches {
		if i > 0 && batch.Wave != r.batches[i-1].Wave {
			wave.Wait()
		}
		slots <- struct{}{}
		run := &batchRun{round: r, batch: batch, handler: r.handlers[i], options: options}
		run.start(ctx)
		wave.Add(1)
		go func() {
			defer wave.Done()
			run.await()
			<-slots
		}()
	}
	wave.Wait()
	return r.Finish()
}

// batchRun is one batch on its way through its handler.
type batchRun struct {
	round   *Round
	batch   Batch
	handler *handler
	options RoundOptions

	// ctx ends when the batch does. Its cause is the reason for abandoning the calls that are open by then.
	ctx context.Context
	end context.CancelCauseFunc
	// stepTimer times one call of an ordered batch after another. It is nil if ctx has the deadline.
	stepTimer *time.Timer
	// stopClock releases the one or the other.
	stopClock func()

	mu       sync.Mutex // orders the start of child rounds with the end of the batch
	children sync.WaitGroup
}

var errNoResult = errors.New("its tool gave no result")

// start hands the calls to their handler, unless ctx has ended.
func (b *batchRun) start(ctx context.Context) {
	b.ctx, b.end = context.WithCancelCause(ctx)
	b.startClock()
	if ctx.Err() != nil {
		return
	}
	var jobs []*Job
	for _, index := range b.batch.Calls {
		if b.round.Start(index) == nil {
			invocation := b.round.calls[index].Invocation
			invocation.Args = bytes.Clone(invocation.Args) // The tool may outlive the round, whose outcome has these.
			jobs = append(jobs, &Job{Invocation: invocation, Index: index, Ordered: b.batch.Ordered, run: b, index: index})
		}
	}
	if len(jobs) == 0 {
		b.end(errNoResult)
		return
	}
	b.handler.closer.retain()
	go protect("the tool", func() error { return b.handler.source.InvokeBatch(b.ctx, jobs) }, func(err error) {
		// Releasing first leaves the closing to whoever lets go next, unless the call has outlived them all.
		b.handler.closer.release()
		if err == nil {
			err = errNoResult
		}
		b.end(errors.New(describe(err)))
	})
}

func (b *batchRun) startClock() {
	timeout := b.options.Timeout
	switch {
	case timeout == 0:
		b.stopClock = func() {}
	case b.batch.Ordered && len(b.batch.Calls) > 1:
		b.stepTimer = time.AfterFunc(timeout, func() { b.end(timeoutError(timeout)) })
		b.stopClock = func() { b.stepTimer.Stop() }
	default:
		b.ctx, b.stopClock = context.WithTimeoutCause(b.ctx, timeout, timeoutError(timeout))
	}
}

// await waits for the batch to end, and answers its open calls.
func (b *batchRun) await() {
	<-b.ctx.Done()
	b.stopClock()
	b.end(nil)

	// Child rounds end with ctx and wait for no tool, so this is short. It puts them in the history before their parent.
	b.mu.Lock()
	b.children.Wait()
	b.mu.Unlock()

	reason := "the round was cancelled"
	if cause := context.Cause(b.ctx); cause != context.Canceled {
		reason = strings.ToValidUTF8(describe(cause), "\uFFFD")
	}
	for _, index := range b.batch.Calls {
		_ = b.round.Abandon(index, reason) // It fails only if the call has its result, which is as good.
	}
}

// admitChildren counts a child round in, unless the batch has ended.
func (b *batchRun) admitChildren() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.ctx.Err() != nil {
		return false
	}
	b.children.Add(1)
	return true
}

// timeoutError is the cause of a tool's context when its call timed out.
type timeoutError time.Duration

func (e timeoutError) Error() string { return fmt.Sprintf("it timed out after %v", time.Duration(e)) }

func (timeoutError) Unwrap() error { return context.DeadlineExceeded }

// describe is err.Error, for an error of the host's whose method may panic, as that of a nil pointer does.
func describe(err error) string { return fmt.Sprint(err) }
