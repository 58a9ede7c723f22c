package sig

// #include <sig.h>
import "C"

import (
	"context"
	"time"
)

// Step is what the driver of a round must do next. [Round.Run] is such a driver, and a host may write its own.
type Step struct {
	Kind StepKind
	// Batch is, for [StepRun] and [StepStop], the batch to run or to stop.
	Batch Batch
	// TimedOut says, for [StepStop], that the batch's own time is up. If not, the whole round was interrupted, or is out
	// of time.
	TimedOut bool
	// Limit is, for [StepWait], the time until the next deadline. It is nil if there is none.
	Limit *time.Duration
}

// StepKind is the kind of a [Step].
type StepKind int32

const (
	// StepDone says that nothing is left to run. Finish the round.
	StepDone StepKind = C.LIBSIG_STEP_DONE
	// StepRun hands out a batch, whose calls and timer have started. Give it to [Round.RunBatch], or else complete its
	// calls yourself and call [Round.EndBatch].
	StepRun StepKind = C.LIBSIG_STEP_RUN
	// StepStop says that the code of a batch is to stop. Results that it gives within the grace period count as partial
	// output. If [Round.RunBatch] runs the batch, this step has ended its context.
	StepStop StepKind = C.LIBSIG_STEP_STOP
	// StepWait says that nothing can be done until the round or its parent is changed, or the limit has passed.
	StepWait StepKind = C.LIBSIG_STEP_WAIT
	// StepHeld says that nothing runs, and that the rest waits for [Round.Decide]. This is the time to save the round.
	StepHeld StepKind = C.LIBSIG_STEP_HELD
)

var stepKindNames = names[StepKind]{
	StepDone: "done", StepRun: "run", StepStop: "stop", StepWait: "wait", StepHeld: "held",
}

func (k StepKind) String() string { return stepKindNames.of(k) }

// Step says what to do next. It never waits. Call it again after each step, and after each change to the round.
func (r *Round) Step() (Step, error) {
	defer r.wake()
	return r.step()
}

// step is Step for Run, which must not wake itself.
func (r *Round) step() (Step, error) {
	return get(func(f *frame) Step {
		native := C.sig_step{struct_size: C.sizeof_sig_step}
		if !f.check(C.sig_round_step(r.in(f), &native, &f.detail)) {
			return Step{}
		}
		r.wakeChildren()
		step := Step{
			Kind:     StepKind(native.kind),
			TimedOut: bool(native.timed_out),
			Limit:    optional(goDuration(native.limit_us), native.has_limit_us),
		}
		if native.batch != nil {
			step.Batch = goBatch(native.batch)
			if run := r.noteBatch(native.batch); step.Kind == StepStop {
				run.stop(r.stopCause(step.TimedOut))
			}
		}
		return step
	})
}

// stopCause is the cause for the context of a batch that is told to stop.
func (r *Round) stopCause(timedOut bool) error {
	for round := r; round != nil && !timedOut; round = round.parent {
		if cause := round.interruption.Load(); cause != nil {
			return *cause
		}
	}
	// If nobody interrupted, it is the round or a parent call that is out of time.
	return context.DeadlineExceeded
}

// noteBatch returns the one batchRun of a batch that a step gives.
func (r *Round) noteBatch(native *C.sig_batch) *batchRun {
	r.mu.Lock()
	defer r.mu.Unlock()
	firstCall := int(*native.calls)
	if r.runs[firstCall] == nil {
		var code *handler
		if native.handler != nil {
			code = userValue[*handler](native.handler.user)
		}
		r.runs[firstCall] = newBatchRun(r, goBatch(native), code)
	}
	return r.runs[firstCall]
}

// runOf finds a batch that a step has given, or else fails the frame.
func (r *Round) runOf(f *frame, batch Batch) (run *batchRun) {
	if r.in(f); f.failed() {
		return nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(batch.Calls) > 0 {
		run = r.runs[batch.Calls[0]]
	}
	if run == nil {
		f.fail(ErrInvalidArgument, "no step has given this batch")
	}
	return run
}

// RunBatch runs the batch of a [StepRun] through its tool or source, ends it, and returns when that code has. If ctx
// ends before a step has told the batch to stop, the round is interrupted. It is [ErrAnswered] if the batch has been
// run or ended already.
func (r *Round) RunBatch(ctx context.Context, batch Batch) error {
	run, err := r.startBatch(ctx, batch)
	if err != nil {
		return err
	}
	select {
	case <-run.ended:
	case <-ctx.Done():
		run.heedCaller()
		<-run.ended
	}
	return nil
}

func (r *Round) startBatch(ctx context.Context, batch Batch) (*batchRun, error) {
	// The frame keeps the round, and so the tool, from being closed before the batch has its own hold on the tool.
	return get(func(f *frame) *batchRun {
		run := r.runOf(f, batch)
		if run != nil && !run.start(ctx) {
			f.fail(ErrAnswered, "the batch has been run or ended")
		}
		return run
	})
}

// refuseBatch has the library answer a batch that has no code to run: none was registered, or the round has no view.
func (r *Round) refuseBatch(batch Batch) error {
	return r.change(func(f *frame) C.sig_status {
		return C.sig_round_run_batch(r.in(f), C.size_t(batch.Calls[0]), &f.detail)
	})
}

// EndBatch says that your code for the batch of a step has returned. Its calls that have no result are abandoned, with
// failure as the reason if it is not nil. Ending a batch again, or one that was given up, does nothing.
func (r *Round) EndBatch(batch Batch, failure error) error {
	var reason string
	if failure != nil {
		reason = describe(failure)
	}
	return r.change(func(f *frame) C.sig_status {
		run := r.runOf(f, batch)
		if run == nil {
			return C.LIBSIG_OK // The frame has the error.
		}
		defer run.stop(context.Canceled)
		return C.sig_round_end_batch(r.in(f), C.size_t(batch.Calls[0]), lendString(reason), &f.detail)
	})
}

// Advance moves the round's clock forward, so that a test need not wait for a timeout.
func (r *Round) Advance(duration time.Duration) error {
	return r.change(func(f *frame) C.sig_status {
		micros := f.micros("the duration", duration)
		return C.sig_round_advance(r.in(f), micros, &f.detail)
	})
}
