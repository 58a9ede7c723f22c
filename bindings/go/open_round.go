package sig

// #include <sig.h>
import "C"

import (
	"context"
	"errors"
)

// Open opens a round for a response that is still arriving: [Round.Add] each call, and then [Round.Seal] the round,
// while another goroutine is in [Round.Run]. The plan and the results are those that [Context.Plan] would give. The
// view may be nil, as there.
func (c *Context) Open(view *View, options *RoundOptions) (*Round, error) {
	return makeRound(view, options, func(f *frame, v *C.sig_view, o *C.sig_round_options, out **C.sig_round) C.sig_status {
		return C.sig_context_open(c.in(f), v, o, out, &f.detail)
	})
}

// Add adds the next call of the response, which may start at once, and returns its index. If the guard is about to stop
// the run, which refuses a response whole, the calls are planned only at the seal, and [Round.Call] fails until then.
func (r *Round) Add(call Call) (int, error) {
	var index C.size_t
	err := r.change(func(f *frame) C.sig_status {
		return C.sig_round_add(r.in(f), place(f, call.native(f)), &index, &f.detail)
	})
	return int(index), err
}

// Seal says that the response has ended, so that no call will be added. Sealing again does nothing.
func (r *Round) Seal() error {
	return r.change(func(f *frame) C.sig_status { return C.sig_round_seal(r.in(f), &f.detail) })
}

// Decide answers for a held call. The round must then be run again, unless it is still running. If new arguments are
// not valid, it fails and the call stays held. It is [ErrAnswered] if the call is not held, or no longer.
func (r *Round) Decide(index int, answer GateAnswer) error {
	return r.change(func(f *frame) C.sig_status {
		return C.sig_round_decide(r.in(f), f.size("index", index), answer.native(f), &f.detail)
	})
}

// Interrupt starts no further call, and tells those that run to stop, as a timeout does. Held calls are cancelled.
// The results carry reason, which may be empty.
func (r *Round) Interrupt(reason string) error {
	if reason == "" {
		return r.interrupt(context.Canceled)
	}
	return r.interrupt(errors.New(reason))
}

// interrupt takes the reason as the cause that the contexts of running tools will have.
func (r *Round) interrupt(cause error) error {
	var reason string
	if cause != context.Canceled {
		reason = describe(cause)
	}
	if r != nil {
		r.interruption.CompareAndSwap(nil, &cause)
	}
	return r.change(func(f *frame) C.sig_status { return C.sig_round_interrupt(r.in(f), lendString(reason), &f.detail) })
}

// Snapshot returns the open round and its context as versioned JSON, for [RestoreRound]. It can be taken at any moment,
// also by a hook, and the round goes on as it was. A finished round cannot be saved, nor can a round of child calls.
func (r *Round) Snapshot() ([]byte, error) {
	return get(func(f *frame) []byte {
		var out *C.sig_text
		f.check(C.sig_round_snapshot(r.in(f), &out, &f.detail))
		return takeText(out, goBytes)
	})
}

// Suspend takes a snapshot and lets go of the round, which is to go on only where it is restored. Here nothing more
// starts, and the observer hears nothing more. Use the restored context from then on: this one has recorded the waiting
// calls as cancelled. On an error the round stays as it was. Close it as usual.
func (r *Round) Suspend() ([]byte, error) {
	defer r.wake()
	return get(func(f *frame) []byte {
		round := r.in(f)
		if f.failed() {
			return nil
		}
		// Suspending interrupts the round, and a step that sees this must not take it for a timeout.
		cause := context.Canceled
		r.interruption.CompareAndSwap(nil, &cause)
		var out *C.sig_text
		if f.check(C.sig_round_suspend(round, &out, &f.detail)) {
			r.stopBatches()
		} else {
			r.interruption.CompareAndSwap(&cause, nil)
		}
		return takeText(out, goBytes)
	})
}

// RestoreRound returns the context and the round that a snapshot of a round saved, in any language. Close both.
//
// The round is sealed. Every call keeps its invocation id and its decision. One that was running has an unknown
// outcome, and does not run again. One that has yet to start is refused if view no longer has its tool, or no longer
// takes its arguments. A nil view is for a host that runs the calls itself: [Round.Run] would refuse them all.
//
// Give the round's options again, with the gate. Each restore of one snapshot can run its waiting calls once more, so
// replace or delete the snapshot before they start.
func RestoreRound(snapshot []byte, view *View, options *RoundOptions) (*Context, *Round, error) {
	var native *C.sig_context
	restore := func(f *frame, v *C.sig_view, o *C.sig_round_options, out **C.sig_round) C.sig_status {
		return C.sig_round_restore(lendBytes(snapshot), v, o, &native, out, &f.detail)
	}
	round, err := makeRound(view, options, restore)
	if err != nil {
		return nil, nil, err
	}
	return newContext(native), round, nil
}
