package sig

// #include <sig.h>
import "C"

import "time"

// RoundOptions are the options of one round. Its child calls inherit them.
type RoundOptions struct {
	// MaxParallel is how many batches of a wave run at once. At 0 or 1 they run one by one.
	MaxParallel int
	// Timeout, if not zero, is how long each call has, unless its tool declares a timeout. The calls of a source's batch
	// are timed together, unless they are ordered: then the time starts again whenever one is completed.
	Timeout time.Duration
	// Time, if set, is the round's time. The round then measures no time, and a call takes the duration that its result
	// gives, so that replays are exact.
	Time time.Time
	// TotalTimeout, if not zero, is how long the whole round has, from when it is opened or restored.
	TotalTimeout time.Duration
	// Grace is how long a call that was told to stop may take to give its partial output. The default is 250 ms.
	Grace time.Duration
	// MaxResultBytes, if not zero, cuts a result with more text to its head and tail. The guard judges it whole.
	MaxResultBytes int
	Hooks          *Hooks
}

// native converts all but the hooks.
func (o RoundOptions) native(f *frame) *C.sig_round_options {
	out := C.sig_round_options{
		struct_size:      C.sizeof_sig_round_options,
		max_parallel:     f.size("MaxParallel", o.MaxParallel),
		timeout_us:       f.timeLimit("Timeout", o.Timeout),
		total_timeout_us: f.timeLimit("TotalTimeout", o.TotalTimeout),
		grace_us:         f.timeLimit("Grace", o.Grace),
		max_result_bytes: f.size("MaxResultBytes", o.MaxResultBytes),
	}
	out.time_ms, out.has_time_ms = f.millis("Time", o.Time)
	return place(f, out)
}

// roundMaker calls one of the library's functions that make a round.
type roundMaker func(f *frame, view *C.sig_view, options *C.sig_round_options, out **C.sig_round) C.sig_status

// makeRound makes a round with a view and options, either of which may be nil.
func makeRound(view *View, options *RoundOptions, maker roundMaker) (*Round, error) {
	given := orZero(options)
	return get(func(f *frame) *Round {
		native := given.native(f)
		var nativeView *C.sig_view
		if view != nil {
			nativeView = view.in(f)
		}
		if f.failed() {
			return nil
		}
		given.Hooks.attach(native)
		var out *C.sig_round
		if !f.check(maker(f, nativeView, native, &out)) {
			libsigGoDeinitHooks(native.user) // Only a round that was made takes them on.
			return nil
		}
		round := newRound(out, nil)
		round.mayLeaveRewriter = given.TotalTimeout > 0 && orZero(given.Hooks).Rewriter != nil
		return round
	})
}
