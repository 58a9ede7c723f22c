package sig

// #include <sig.h>
import "C"

// Event is what the Observer of [Hooks] hears.
type Event struct {
	Kind EventKind
	// Index is the call's position in its round.
	Index int
	// Call is the call, with the provider's id.
	Call PlannedCall
	// Result is, for [EventEnded], the result as the model gets it. It is nil otherwise.
	Result *Result
	// Ruling is, for [EventRuling], the ruling. It is nil otherwise.
	Ruling *Ruling
	// TimedOut says, for [EventEnded], that its own time or the round's ran out while it ran.
	TimedOut bool
}

func goEvent(e *C.sig_event) Event {
	event := Event{Kind: EventKind(e.kind), Index: int(e.index), Call: goPlannedCall(*e.call), TimedOut: bool(e.timed_out)}
	if e.result != nil {
		result := goResult(*e.result)
		event.Result = &result
	}
	if e.ruling != nil {
		ruling := goRuling(*e.ruling)
		event.Ruling = &ruling
	}
	return event
}

// EventKind is what has happened to a call. A later release may add kinds.
type EventKind int32

const (
	// EventPlanned says that it has its place in the plan. It may be held. This comes first, and once.
	EventPlanned EventKind = C.LIBSIG_EVENT_PLANNED
	// EventStarted says that it will run once the observer has returned. If the observer calls [Round.Interrupt], it is
	// cancelled instead. A retry does not give this event again.
	EventStarted EventKind = C.LIBSIG_EVENT_STARTED
	// EventEnded says that it has its result. This comes once for every call, also for one that did not run.
	EventEnded EventKind = C.LIBSIG_EVENT_ENDED
	// EventRuling says that the guard ruled on it. Blocks and stops come with the plan, and warnings when the round is
	// finished.
	EventRuling EventKind = C.LIBSIG_EVENT_RULING
)

var eventKindNames = names[EventKind]{
	EventPlanned: "planned", EventStarted: "started", EventEnded: "ended", EventRuling: "ruling",
}

func (k EventKind) String() string { return eventKindNames.of(k) }
