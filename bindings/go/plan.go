package sig

// #include <sig.h>
import "C"

import "time"

// PlannedCall is a call with its place in the plan.
type PlannedCall struct {
	// ID is the provider's id, as it came.
	ID string
	// Custom says that it came as a free-text call.
	Custom bool
	// Invocation is the first attempt, with the arguments that the tool gets: blank or null JSON became {}.
	Invocation Invocation
	// Effect is the call's own if it has one, or else its tool's.
	Effect   Effect
	Decision Decision
	// Wave counts from 0. Neighbouring reads and polls share a wave; any other call has a wave to itself.
	Wave int
	// SharedWith is, for [DecisionShare], the index of the call that runs.
	SharedWith int
	// Refusal is, for [DecisionRefuse], the reason; Message is then the call's result.
	Refusal Refusal
	Message string
	// Warning is for the host: this repeats an external call of the same round, and will run all the same.
	Warning string
	// Held says that it waits for [Round.Decide]. Decision is then what happens if it is allowed.
	Held bool
	// Envelope is that of its [Call].
	Envelope string
}

func goPlannedCall(c C.sig_planned_call) PlannedCall {
	return PlannedCall{
		ID:         goString(c.id),
		Custom:     bool(c.custom),
		Invocation: goInvocation(c.invocation),
		Effect:     Effect(c.effect),
		Decision:   Decision(c.decision),
		Wave:       int(c.wave),
		SharedWith: int(c.shared_with),
		Refusal:    Refusal(c.refusal),
		Message:    goString(c.message),
		Warning:    goString(c.warning),
		Held:       bool(c.held),
		Envelope:   goString(c.envelope),
	}
}

// Decision is what is to happen to a call.
type Decision int32

const (
	// DecisionRun says that it runs, in its wave.
	DecisionRun Decision = C.LIBSIG_DECISION_RUN
	// DecisionShare says that it gets the result of an equal earlier call.
	DecisionShare Decision = C.LIBSIG_DECISION_SHARE
	// DecisionRefuse says that it does not run.
	DecisionRefuse Decision = C.LIBSIG_DECISION_REFUSE
)

var decisionNames = names[Decision]{DecisionRun: "run", DecisionShare: "share", DecisionRefuse: "refuse"}

func (d Decision) String() string { return decisionNames.of(d) }

// Refusal is why a call is refused.
type Refusal int32

const (
	// RefusalNone says that it is not refused.
	RefusalNone Refusal = C.LIBSIG_REFUSAL_NONE
	// RefusalUnknownTool says that the view has no such tool. A hidden tool looks the same as a missing one.
	RefusalUnknownTool Refusal = C.LIBSIG_REFUSAL_UNKNOWN_TOOL
	// RefusalInvalidArguments says that the arguments were cut off, are not JSON, are past a limit, or break the
	// tool's schema.
	RefusalInvalidArguments Refusal = C.LIBSIG_REFUSAL_INVALID_ARGUMENTS
	// RefusalLoop says that the guard blocked the call or stopped the round.
	RefusalLoop Refusal = C.LIBSIG_REFUSAL_LOOP
	// RefusalHost says that the host refused it, at the gate or while it was held.
	RefusalHost Refusal = C.LIBSIG_REFUSAL_HOST
)

var refusalNames = names[Refusal]{
	RefusalNone: "none", RefusalUnknownTool: "unknown_tool", RefusalInvalidArguments: "invalid_arguments",
	RefusalLoop: "loop", RefusalHost: "host",
}

func (r Refusal) String() string { return refusalNames.of(r) }

// Batch is calls that go to one tool or source together. Batches with the same Wave may run at once.
type Batch struct {
	// Wave is that of its first call.
	Wave int
	// Calls are the indexes of its calls, in order. A single tool's batch has one.
	Calls []int
	// Ordered says that its calls may change things, so each must end before the next starts.
	Ordered bool
	// Source is the name of the source that serves it, or empty for a single tool.
	Source string
	// Timeout is how long its calls have: together, or each by itself if they are ordered. Zero is no limit.
	Timeout time.Duration
}

func goBatch(b *C.sig_batch) Batch {
	batch := Batch{
		Wave:    int(b.wave),
		Calls:   goIndexes(b.calls, b.call_count),
		Ordered: bool(b.ordered),
		Timeout: goDuration(b.timeout_us),
	}
	if b.handler != nil {
		batch.Source = goString(b.handler.source)
	}
	return batch
}
