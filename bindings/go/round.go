package sig

// #include <sig.h>
import "C"

import (
	"context"
	"sync"
	"sync/atomic"
)

// Round is the calls of one model response, while they run. [Context.Plan] makes one of a whole response, and
// [Context.Open] of one that is still arriving.
//
// Have [Round.Run] run it, drive it by [Round.Step], or go through its [Round.Batches] in order, starting and completing
// each call. Then finish it.
type Round struct {
	handle handle[*C.sig_round]
	plan   planCopy
	parent *Round // nil unless these are child calls
	// mayLeaveRewriter says that the library stops waiting for the rewriter when the round's time is up.
	mayLeaveRewriter bool

	isDriven atomic.Bool
	// changed holds a token if the round has changed since Run last waited.
	changed chan struct{}
	// interruption is the cause of the first interruption.
	interruption atomic.Pointer[error]

	mu       sync.Mutex        // taken before that of a child or a batchRun
	runs     map[int]*batchRun // the batches that steps have given, by their first call
	children map[*Round]bool
}

// Plan decides which calls run, which share a result and which are refused, and opens their round. With a nil view,
// every tool is taken to exist and to be freeform. It is [ErrBusy] while another round of the context is open.
func (c *Context) Plan(view *View, calls []Call, options *RoundOptions) (*Round, error) {
	given := orZero(options)
	given.Timeout = max(given.Timeout, 0) // Release 0.1.0 took any Timeout here.
	return c.plan(view, calls, &given)
}

func (c *Context) plan(view *View, calls []Call, options *RoundOptions) (*Round, error) {
	return makeRound(view, options, func(f *frame, v *C.sig_view, o *C.sig_round_options, out **C.sig_round) C.sig_status {
		first, count := array(f, calls, Call.native)
		return C.sig_context_plan(c.in(f), v, first, count, o, out, &f.detail)
	})
}

// newRound takes over a native round.
func newRound(native *C.sig_round, parent *Round) *Round {
	r := &Round{parent: parent, changed: make(chan struct{}, 1), runs: map[int]*batchRun{}, children: map[*Round]bool{}}
	r.handle.open(native, func(native *C.sig_round) { C.sig_round_free(native) })
	if parent != nil {
		r.mayLeaveRewriter = parent.mayLeaveRewriter
		parent.mu.Lock()
		defer parent.mu.Unlock()
		parent.children[r] = true
	}
	return r
}

// Close finishes the round if it is still open, and lets go of its tools.
func (r *Round) Close() error {
	if r != nil {
		// Freeing would finish it too, but waits for the last user, and the context must be free on return.
		_ = r.finish()
		// Reading the plan keeps a copy of it.
		r.Calls()
		r.Batches()
		r.free()
	}
	return nil
}

func (r *Round) free() {
	r.handle.close()
	if r.parent != nil {
		r.parent.mu.Lock()
		defer r.parent.mu.Unlock()
		delete(r.parent.children, r)
	}
}

// change is do for a call that may change the round, after which Run has to take another step.
func (r *Round) change(body func(f *frame) C.sig_status) error {
	defer r.wake()
	return do(body)
}

func (r *Round) in(f *frame) *C.sig_round {
	if r == nil {
		f.fail(ErrInvalidArgument, "the round is nil")
		return nil
	}
	return r.handle.borrow(f, "round")
}

// Verdict returns the guard's verdict so far: blocks and stops are known from the plan, and warnings once the round is
// finished.
func (r *Round) Verdict() (Verdict, error) {
	return get(func(f *frame) Verdict { return Verdict(C.sig_round_verdict(r.in(f))) })
}

// Start marks a call as started. From now on, if it is left unanswered, it may have taken effect. [ErrAnswered] says
// that the call must not run: it has its result, or the round is finished or interrupted. [ErrBusy] says that it is held.
func (r *Round) Start(index int) error {
	return r.change(func(f *frame) C.sig_status { return C.sig_round_start(r.in(f), f.size("index", index), &f.detail) })
}

// Complete gives a call its result. Calls complete in any order and once: a late result is [ErrAnswered], and changes
// nothing. A score outside 0 to 1 is an error, but the tool has run: the call keeps its result, without the metadata.
//
// Any other bad detail, such as a negative Duration, is an error that leaves the call open for a corrected result. If
// none comes, the call keeps this one, without that detail.
func (r *Round) Complete(index int, result Result) error {
	return r.change(func(f *frame) C.sig_status {
		native := result.nativeAnswer(f)
		return C.sig_round_complete(r.in(f), f.size("index", index), &native, &f.detail)
	})
}

// Abandon gives up on a call. Its result carries reason, and has [StatusCancelled] if it never started or
// only reads or polls, or else [StatusOutcomeUnknown].
func (r *Round) Abandon(index int, reason string) error {
	return r.change(func(f *frame) C.sig_status {
		return C.sig_round_abandon(r.in(f), f.size("index", index), lendString(reason), &f.detail)
	})
}

// Retry notes that an attempt ended in failure, and starts and returns the next. The history gets both, and the model
// and the guard see only the last. Once the call has been told to stop, no attempt starts: failure becomes its result,
// and this is [ErrAnswered].
func (r *Round) Retry(index int, failure Result) (Invocation, error) {
	defer r.wake()
	return get(func(f *frame) Invocation {
		native, out := failure.nativeAnswer(f), blankInvocation()
		f.check(C.sig_round_retry(r.in(f), f.size("index", index), &native, out, &f.detail))
		return goInvocation(out)
	})
}

// PlanChildren plans calls that the unanswered call at index makes, under the same view and options. They are recorded
// with their parent's id when their own round finishes. The guard does not see them.
func (r *Round) PlanChildren(index int, calls []Call) (*Round, error) {
	defer r.wake()
	return get(func(f *frame) *Round {
		first, count := array(f, calls, Call.native)
		var out *C.sig_round
		if !f.check(C.sig_round_plan_children(r.in(f), f.size("index", index), first, count, &out, &f.detail)) {
			return nil
		}
		return newRound(out, r)
	})
}

// Outcome is a finished round.
type Outcome struct {
	// Calls are the calls in the order given, each with its decision.
	Calls []PlannedCall
	// Results has exactly one result for each call, in call order, whatever happened.
	Results []Result
	// Invocations has the attempt that gave each result: the planned one, unless the call was retried.
	Invocations []Invocation
	// Verdict is the strongest of the Rulings.
	Verdict Verdict
	// Rulings are in call order. After a stop there is one, which has the MessageForUser.
	Rulings []Ruling
	// Notice is what to tell the model after the results, if anything. It is kept apart from them, so that it is never
	// taken for a file's content.
	Notice string
}

// finish finishes the native round, and then ends the contexts of the tools that still run.
func (r *Round) finish() error {
	err := r.change(func(f *frame) C.sig_status { return C.sig_round_finish(r.in(f), &f.detail) })
	if err == nil {
		r.stopBatches()
	}
	return err
}

func (r *Round) stopBatches() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, run := range r.runs {
		run.stop(context.Canceled)
	}
}

// Finish seals the round, abandons every call that is still open, records the round, and frees the context for the
// next. Finishing again gives the same outcome.
func (r *Round) Finish() (*Outcome, error) {
	return get(func(f *frame) *Outcome {
		round := r.in(f)
		if !f.failed() {
			f.err = r.finish()
		}
		if f.failed() {
			return nil
		}
		count := C.sig_round_count(round)
		return &Outcome{
			Calls: r.Calls(),
			Results: collect(count, func(i C.size_t) Result {
				result := C.sig_result{struct_size: C.sizeof_sig_result}
				f.check(C.sig_round_result(round, i, &result, &f.detail))
				return goResult(result)
			}),
			Invocations: collect(count, func(i C.size_t) Invocation {
				invocation := blankInvocation()
				f.check(C.sig_round_invocation(round, i, invocation, &f.detail))
				return goInvocation(invocation)
			}),
			Verdict: Verdict(C.sig_round_verdict(round)),
			Rulings: collect(C.sig_round_ruling_count(round), func(i C.size_t) Ruling {
				ruling := C.sig_ruling{struct_size: C.sizeof_sig_ruling}
				f.check(C.sig_round_ruling(round, i, &ruling, &f.detail))
				return goRuling(ruling)
			}),
			Notice: goString(C.sig_round_notice(round)),
		}
	})
}
