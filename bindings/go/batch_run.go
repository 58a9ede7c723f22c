//go:build cgo

package sig

import (
	"context"
	"sync"
	"time"
)

// batchRun is a batch that a step has handed out, on its way through its tool or source.
type batchRun struct {
	round   *Round
	batch   Batch
	handler *handler // nil in a round without a view
	// deadline is for the tool to see, or zero. It is taken after the library's, so the library knows when it has passed.
	deadline time.Time
	// ended is closed once the handler has returned and the library knows.
	ended    chan struct{}
	children sync.WaitGroup

	mu          sync.Mutex
	caller      context.Context // that of Run or RunBatch, once the batch has started
	ctx         *toolContext
	stopCause   error // set once the batch is to stop, or is over
	hasReturned bool
}

func newBatchRun(round *Round, batch Batch, handler *handler) *batchRun {
	b := &batchRun{round: round, batch: batch, handler: handler, ended: make(chan struct{})}
	// Each call of an ordered batch has its own time, so only a single one has a deadline that is known now.
	if batch.Timeout > 0 && (!batch.Ordered || len(batch.Calls) == 1) {
		b.deadline = time.Now().Add(batch.Timeout)
	}
	return b
}

// start hands the open calls to their handler, on a goroutine. It reports false if the batch has been run or ended.
func (b *batchRun) start(caller context.Context) bool {
	if !b.claim(caller) {
		return false
	}
	jobs := b.openJobs()
	if len(jobs) == 0 || b.heedCaller() {
		b.end(nil)
		return len(jobs) > 0
	}
	if b.handler == nil || b.handler.source == nil {
		b.end(b.round.refuseBatch(b.batch))
		return true
	}
	b.handler.closer.retain()
	go protect("the tool", func() error { return b.handler.source.InvokeBatch(b.ctx, jobs) }, func(failure error) {
		// Releasing first leaves the closing to whoever lets go next, unless the call has outlived them all.
		b.handler.closer.release()
		b.end(failure)
	})
	return true
}

func (b *batchRun) claim(caller context.Context) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.caller != nil {
		return false
	}
	b.caller, b.ctx = caller, newToolContext(caller, b.deadline)
	if b.stopCause != nil {
		b.ctx.end(b.stopCause)
	}
	return true
}

func (b *batchRun) openJobs() (jobs []*Job) {
	for _, index := range b.batch.Calls {
		// The step has started the call. Starting it again tells whether it has been answered since.
		if call, err := b.round.Call(index); err == nil && b.round.Start(index) == nil {
			job := Job{Invocation: call.Invocation, Index: index, Ordered: b.batch.Ordered, run: b, index: index}
			jobs = append(jobs, &job)
		}
	}
	return jobs
}

// heedCaller interrupts the round if the caller's context has ended while the batch was to go on, and reports whether
// it did. It comes before all that a tool says: a payment that fails because it was cancelled must not look undone.
func (b *batchRun) heedCaller() bool {
	b.mu.Lock()
	isStopped := b.stopCause != nil
	b.mu.Unlock()
	return !isStopped && b.round.interruptIfEnded(b.caller)
}

// stop ends the tool's context. The library must already be past taking the tool's word for how its calls ended.
func (b *batchRun) stop(cause error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.stopCause == nil {
		b.stopCause = cause
		if b.ctx != nil {
			b.ctx.end(cause)
		}
	}
}

// end tells the library that the handler has returned.
func (b *batchRun) end(failure error) {
	defer close(b.ended)
	b.heedCaller()
	b.mu.Lock()
	b.hasReturned = true
	b.mu.Unlock()
	b.stop(context.Canceled)
	// Child calls that the handler left running must be over, or known as stray, before the next wave starts.
	b.children.Wait()
	_ = b.round.EndBatch(b.batch, failure) // It fails only if the round is closed.
}

// leave stops the batch when Run returns. If its handler has returned, it waits for the goroutine to let go of the
// round, so that closing the round closes its tools there and then. It waits no longer once giveUp is closed.
func (b *batchRun) leave(giveUp <-chan struct{}) {
	b.stop(context.Canceled)
	if b.isOver() {
		select {
		case <-b.ended:
		case <-giveUp:
		}
	}
}

func (b *batchRun) isOver() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.hasReturned
}

// admitChildren counts a round of child calls in, unless the handler has returned.
func (b *batchRun) admitChildren() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	if !b.hasReturned {
		b.children.Add(1)
	}
	return !b.hasReturned
}
