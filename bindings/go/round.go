package sig

// #include <sig.h>
import "C"

import "time"

// RoundOptions are the options of one round. Its child calls inherit them.
type RoundOptions struct {
	// MaxParallel is how many batches of a wave Dispatch runs at once. At 0 or 1 they run one by one.
	MaxParallel int
	// Timeout is how long Dispatch waits for each call, if it is not zero. The calls of a source's batch are timed
	// together, unless they are ordered: then the time starts again whenever one is completed.
	Timeout time.Duration
	// Time, if set, is the round's time. The round then measures no time, and a call takes the duration that its result
	// gives, so that replays are exact.
	Time time.Time
}

// Round is a planned round that the host runs itself. Run its [Round.Batches] in order, starting and completing each
// call, and then finish it.
type Round struct {
	handle   handle[*C.sig_round]
	calls    []PlannedCall
	batches  []Batch
	handlers []*handler // of each batch; nil without a view
}

// Plan decides which calls run, which share a result and which are refused, and opens their round. With a nil view,
// every tool is taken to exist and to be freeform. It is [ErrBusy] while another round of the context is open.
func (c *Context) Plan(view *View, calls []Call, options *RoundOptions) (*Round, error) {
	given := orZero(options)
	return get(func(f *frame) *Round {
		native := C.sig_round_options{
			struct_size:  C.sizeof_sig_round_options,
			max_parallel: f.size("MaxParallel", given.MaxParallel),
		}
		native.time_ms, native.has_time_ms = f.millis("Time", given.Time)
		var nativeView *C.sig_view
		if view != nil {
			nativeView = view.in(f)
		}
		first, count := array(f, calls, Call.native)
		var out *C.sig_round
		f.check(C.sig_context_plan(c.in(f), nativeView, first, count, &native, &out, &f.detail))
		return f.newRound(out)
	})
}

// newRound takes over a native round, and reads its plan.
func (f *frame) newRound(native *C.sig_round) *Round {
	r := new(Round)
	r.handle.open(native, func(native *C.sig_round) { C.sig_round_free(native) })
	r.calls = collect(C.sig_round_count(native), func(i C.size_t) PlannedCall {
		call := C.sig_planned_call{struct_size: C.sizeof_sig_planned_call}
		f.check(C.sig_round_call(native, i, &call, &f.detail))
		return goPlannedCall(call)
	})
	r.handlers = make([]*handler, C.sig_round_batch_count(native))
	r.batches = collect(C.size_t(len(r.handlers)), func(i C.size_t) Batch {
		b := C.sig_batch{struct_size: C.sizeof_sig_batch}
		f.check(C.sig_round_batch(native, i, &b, &f.detail))
		batch := Batch{Wave: int(b.wave), Calls: goIndexes(b.calls, b.call_count), Ordered: bool(b.ordered)}
		if b.handler != nil {
			batch.Source, r.handlers[i] = goString(b.handler.source), handlerAt(b.handler.user)
		}
		return batch
	})
	if f.failed() {
		r.handle.close()
	}
	return r
}

// Close finishes the round if it is still open, and lets go of its tools.
func (r *Round) Close() error {
	if r != nil {
		// Freeing would finish it too, but waits for the last user, and the context must be free on return.
		_ = do(func(f *frame) C.sig_status { return C.sig_round_finish(r.in(f), &f.detail) })
		r.handle.close()
	}
	return nil
}

func (r *Round) in(f *frame) *C.sig_round {
	if r == nil {
		f.fail(ErrInvalidArgument, "the round is nil")
		return nil
	}
	return r.handle.borrow(f, "round")
}

// Calls returns the calls in the order given, each with its decision. The slice is shared: do not change it.
func (r *Round) Calls() []PlannedCall { return r.calls }

// Batches returns the calls that run, in the order to run them. The slice is shared: do not change it.
func (r *Round) Batches() []Batch { return r.batches }

// Verdict returns the guard's verdict so far: blocks and stops are known from the plan, and warnings once the round is
// finished.
func (r *Round) Verdict() (Verdict, error) {
	return get(func(f *frame) Verdict { return Verdict(C.sig_round_verdict(r.in(f))) })
}

// Start marks a call as started. From now on, if it is left unanswered, it may have taken effect. [ErrAnswered] says
// that the call must not run: it has its result, or the round is finished.
func (r *Round) Start(index int) error {
	return do(func(f *frame) C.sig_status { return C.sig_round_start(r.in(f), f.size("index", index), &f.detail) })
}

// Complete gives a call its result. Calls complete in any order and once: a late result is [ErrAnswered], and changes
// nothing. A score outside 0 to 1 is an error, but the tool has run: the call keeps its result, without the metadata.
//
// Any other bad detail, such as a negative Duration, is an error that leaves the call open for a corrected result. If
// none comes, the call keeps this one, without that detail.
func (r *Round) Complete(index int, result Result) error {
	return do(func(f *frame) C.sig_status {
		native := result.nativeAnswer(f)
		return C.sig_round_complete(r.in(f), f.size("index", index), &native, &f.detail)
	})
}

// Abandon gives up on a call, as after a timeout. Its result carries reason, and has [StatusCancelled] if it never
// started or only reads or polls, or else [StatusOutcomeUnknown].
func (r *Round) Abandon(index int, reason string) error {
	return do(func(f *frame) C.sig_status {
		return C.sig_round_abandon(r.in(f), f.size("index", index), lendString(reason), &f.detail)
	})
}

// Retry notes that an attempt ended in failure, and starts and returns the next. The history gets both, and the model
// and the guard see only the last.
func (r *Round) Retry(index int, failure Result) (Invocation, error) {
	return get(func(f *frame) Invocation {
		native, out := failure.nativeAnswer(f), blankInvocation()
		f.check(C.sig_round_retry(r.in(f), f.size("index", index), &native, out, &f.detail))
		return goInvocation(out)
	})
}

// PlanChildren plans calls that the unanswered call at index makes, under the same view and options. They are recorded
// with their parent's id when their own round finishes. The guard does not see them.
func (r *Round) PlanChildren(index int, calls []Call) (*Round, error) {
	return get(func(f *frame) *Round {
		first, count := array(f, calls, Call.native)
		var out *C.sig_round
		f.check(C.sig_round_plan_children(r.in(f), f.size("index", index), first, count, &out, &f.detail))
		return f.newRound(out)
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
	// Rulings are in call order.
	Rulings []Ruling
	// Notice is what to tell the model after the results, if anything. It is kept apart from them, so that it is never
	// taken for a file's content.
	Notice string
}

// Finish abandons every call that is still open, records the round, and frees the context for the next. Finishing
// again gives the same outcome.
func (r *Round) Finish() (*Outcome, error) {
	return get(func(f *frame) *Outcome {
		round := r.in(f)
		if !f.check(C.sig_round_finish(round, &f.detail)) {
			return nil
		}
		count := C.sig_round_count(round)
		return &Outcome{
			Calls: r.calls,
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
