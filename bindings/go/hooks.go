package sig

// #include <sig.h>
//
// extern void libsigGoGate(void *user, sig_planned_call *call, sig_gate *gate);
// extern void libsigGoRewrite(void *user, sig_planned_call *call, sig_result *result, sig_rewrite *rewrite);
// extern void libsigGoObserve(void *user, sig_event *event);
// extern void libsigGoDeinitHooks(void *user);
import "C"

import "unsafe"

// Hooks are the host's say in a round and in its rounds of child calls. Each may be nil. A hook runs on a goroutine of
// its own while the method that caused it waits, and may call the round's methods, except Run and RunBatch. It may
// first run before [Context.Plan] or [RestoreRound] has returned the round.
//
// A child call has a Parent in its Invocation, and its index is one in its own round. Nobody can decide on a call of
// [Job.DispatchChildren], so one that is held is cancelled.
type Hooks struct {
	// Gate is asked about each call that could run, as the call comes into the round and before it has its wave. It also
	// sees the calls that the guard blocked, which have [DecisionRefuse]. A gate that would have to wait should hold the
	// call. If it panics, the call is refused.
	Gate func(PlannedCall) GateAnswer
	// Rewriter sees all that tools give before anything keeps it: results, failed attempts and errors. Edit Text or
	// Parts, and leave the other as it is. An emptied Text is an edit too. It may run several times at once. If it
	// panics, the call keeps its status and its output is left out.
	Rewriter func(PlannedCall, Result) Result
	// Observer hears the events of one round one at a time and in order, and no batch starts meanwhile. A panic is
	// ignored.
	Observer func(Event)
}

// attach puts a copy of the hooks into a round's options. libsigGoDeinitHooks frees it.
func (h *Hooks) attach(options *C.sig_round_options) {
	if h == nil {
		return
	}
	options.user, options.deinit = newUser(*h), (*[0]byte)(C.libsigGoDeinitHooks)
	if h.Gate != nil {
		options.gate = (*[0]byte)(C.libsigGoGate)
	}
	if h.Rewriter != nil {
		options.rewriter = (*[0]byte)(C.libsigGoRewrite)
	}
	if h.Observer != nil {
		options.observer = (*[0]byte)(C.libsigGoObserve)
	}
}

//export libsigGoDeinitHooks
func libsigGoDeinitHooks(user unsafe.Pointer) {
	if user != nil {
		freeUser(user)
	}
}

//export libsigGoGate
func libsigGoGate(user unsafe.Pointer, call *C.sig_planned_call, gate *C.sig_gate) {
	var answer GateAnswer
	returned := runHook(func() { answer = userValue[Hooks](user).Gate(goPlannedCall(*call)) })
	// The library refuses the call if it gets a bad answer, or NULL.
	_ = do(func(f *frame) C.sig_status {
		if !returned {
			return C.sig_gate_decide(gate, nil, &f.detail)
		}
		return C.sig_gate_decide(gate, answer.native(f), &f.detail)
	})
}

//export libsigGoRewrite
func libsigGoRewrite(user unsafe.Pointer, call *C.sig_planned_call, shown *C.sig_result, rewrite *C.sig_rewrite) {
	var result Result
	returned := runHook(func() { result = userValue[Hooks](user).Rewriter(goPlannedCall(*call), goResult(*shown)) })
	// The library leaves out a bad detail, and the whole output if it gets NULL.
	_ = do(func(f *frame) C.sig_status {
		if !returned {
			return C.sig_rewrite_replace(rewrite, nil, &f.detail)
		}
		native := result.nativeAnswer(f)
		if native.text_hash == 0 { // A result that the hook has parsed brings its own.
			native.text_hash = shown.text_hash
		}
		return C.sig_rewrite_replace(rewrite, &native, &f.detail)
	})
}

//export libsigGoObserve
func libsigGoObserve(user unsafe.Pointer, event *C.sig_event) {
	runHook(func() { userValue[Hooks](user).Observer(goEvent(event)) })
}

// runHook runs a hook on a goroutine of its own, so that no panic or runtime.Goexit crosses native frames.
func runHook(hook func()) (returned bool) {
	ended := make(chan error, 1)
	go protect("the hook", func() error { hook(); return nil }, func(err error) { ended <- err })
	return <-ended == nil
}

// GateAnswer is the host's answer about a call, from its gate or to [Round.Decide]. The zero value allows the call.
type GateAnswer struct {
	Action GateAction
	// Reason tells the model why the call is refused.
	Reason string
	// Args, if not nil, go to the tool in place of the model's. They are validated too. The guard judges the model's.
	Args []byte
}

func (a GateAnswer) native(f *frame) *C.sig_gate_answer {
	return place(f, C.sig_gate_answer{
		struct_size: C.sizeof_sig_gate_answer,
		action:      C.sig_gate_action(a.Action),
		reason:      str(a.Reason, f),
		args:        str(a.Args, f),
		has_args:    a.Args != nil,
	})
}

// GateAction is what the host wants done with a call.
type GateAction int32

const (
	// GateAllow says that the host does not object. A call that the guard blocked stays blocked.
	GateAllow GateAction = C.LIBSIG_GATE_ALLOW
	// GateRefuse says that it does not run.
	GateRefuse GateAction = C.LIBSIG_GATE_REFUSE
	// GateHold says that it waits for [Round.Decide], and so do the calls of later waves.
	GateHold GateAction = C.LIBSIG_GATE_HOLD
	// GateOverride says that it runs, even if the guard blocked it.
	GateOverride GateAction = C.LIBSIG_GATE_OVERRIDE
)

var gateActionNames = names[GateAction]{
	GateAllow: "allow", GateRefuse: "refuse", GateHold: "hold", GateOverride: "override",
}

func (a GateAction) String() string { return gateActionNames.of(a) }
