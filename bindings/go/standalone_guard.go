package sig

/*
#include <sig.h>

// Check and Observe run for every tool call, so they lend their texts to C and allocate nothing. cgo allows that only
// for what is passed by value, so these functions take the texts by value, and return their outputs by value.

typedef struct {
	sig_str tool, args, id, response;
	sig_effect effect;
	bool has_time_ms;
	uint64_t time_ms;
	size_t ignored_argument_count;
} lent_call;

typedef struct {
	sig_str text, state;
	sig_result_status status;
	uint64_t duration_us;
	size_t part_count;
} lent_result;

typedef struct {
	sig_status status;
	sig_error *error;
	sig_text *text;
	sig_ruling ruling;
} guard_outputs;

static sig_guard_call whole_call(lent_call call, const sig_str *ignored_arguments) {
	return (sig_guard_call){.struct_size = sizeof(sig_guard_call), .tool = call.tool, .args = call.args, .id = call.id,
		.response = call.response, .effect = call.effect, .has_time_ms = call.has_time_ms, .time_ms = call.time_ms,
		.ignored_arguments = ignored_arguments, .ignored_argument_count = call.ignored_argument_count};
}

static guard_outputs check_call(const sig_guard *guard, lent_call lent, const sig_str *ignored_arguments) {
	sig_guard_call call = whole_call(lent, ignored_arguments);
	guard_outputs out = {.ruling.struct_size = sizeof(sig_ruling)};
	out.status = sig_guard_check(guard, &call, &out.text, &out.ruling, &out.error);
	return out;
}

static guard_outputs observe_call(const sig_guard *guard, lent_call lent, const sig_str *ignored_arguments,
		lent_result given, const sig_part *parts) {
	sig_guard_call call = whole_call(lent, ignored_arguments);
	sig_result result = {.struct_size = sizeof result, .status = given.status, .text = given.text, .state = given.state,
		.duration_us = given.duration_us, .parts = parts, .part_count = given.part_count};
	guard_outputs out = {0};
	out.status = sig_guard_observe(guard, &call, &result, &out.text, &out.error);
	return out;
}
*/
import "C"

import (
	"time"
	"unsafe"
)

// Guard is the loop guard of one conversation, for a host that runs the calls itself. It needs no registry, context or
// round. [Guard.Check] each call before it runs, and [Guard.Observe] its result. Any goroutine may do so at any time.
type Guard struct {
	handle handle[*C.sig_guard]
}

// GuardCall is a tool call, as a [Guard] takes it. Only Tool and Args are needed. Give ID and Response too wherever
// you have them.
type GuardCall struct {
	Tool string
	// Args is the argument text, as the model sent it. It need not be JSON.
	Args []byte
	// ID is the provider's id for the call. With it, a call that is checked or observed again gets the same answer and
	// counts once. Without a Response, give only an id that no later call will have, or a loop looks like a replay.
	ID string
	// Response is any key of the model response that made the call, as long as each response has its own. Calls with
	// one key are judged together, as a round. If it is empty, the call is a response of its own.
	Response string
	Effect   Effect
	// Time is when the call was made. If it is set, the guard reads no clock and takes the call's duration from its
	// result, so that a recorded run is judged the same way each time.
	Time time.Time
	// IgnoredArguments are JSON pointers, such as "/reason", to the arguments that are left out when calls are compared.
	IgnoredArguments []string
}

// lend converts the call. Only the ignored arguments are copied, because C may not be given a Go array of pointers.
func (c *GuardCall) lend(f *frame) (C.lent_call, *C.sig_str) {
	ignored := allocSlice[C.sig_str](f, len(c.IgnoredArguments))
	for i, pointer := range c.IgnoredArguments {
		ignored[i] = str(pointer, f)
	}
	call := C.lent_call{
		tool:                   lendString(c.Tool),
		args:                   lendBytes(c.Args),
		id:                     lendString(c.ID),
		response:               lendString(c.Response),
		effect:                 C.sig_effect(c.Effect),
		ignored_argument_count: C.size_t(len(ignored)),
	}
	call.time_ms, call.has_time_ms = f.millis("Time", c.Time)
	return call, unsafe.SliceData(ignored)
}

// lend converts what the guard reads of a result. Only the parts are copied.
func (r *Result) lend(f *frame) (C.lent_result, *C.sig_part) {
	parts := allocSlice[C.sig_part](f, len(r.Parts))
	for i, part := range r.Parts {
		parts[i] = part.native(f)
	}
	return C.lent_result{
		text:        lendString(r.Text),
		state:       lendBytes(r.State),
		status:      C.sig_result_status(r.Status),
		duration_us: f.micros("Duration", r.Duration),
		part_count:  C.size_t(len(parts)),
	}, unsafe.SliceData(parts)
}

// NewGuard returns a guard that has seen nothing.
func NewGuard(options *GuardOptions) (*Guard, error) {
	return get(func(f *frame) *Guard {
		var out *C.sig_guard
		f.check(C.sig_guard_new(orZero(options).native(f), &out, &f.detail))
		return newGuard(out)
	})
}

// RestoreGuard returns the guard that a snapshot saved, in any language and in this release or an earlier one. A
// damaged snapshot is [ErrFormat], and a newer one is [ErrUnsupported].
func RestoreGuard(snapshot []byte) (*Guard, error) {
	return get(func(f *frame) *Guard {
		var out *C.sig_guard
		f.check(C.sig_guard_restore(lendBytes(snapshot), &out, &f.detail))
		return newGuard(out)
	})
}

func newGuard(native *C.sig_guard) *Guard {
	g := new(Guard)
	g.handle.open(native, func(native *C.sig_guard) { C.sig_guard_free(native) })
	return g
}

// Close frees the guard.
func (g *Guard) Close() error {
	if g != nil {
		g.handle.close()
	}
	return nil
}

// acquire lends the guard until the caller releases its handle. If it returns nil, the frame has failed.
func (g *Guard) acquire(f *frame) *C.sig_guard {
	if g == nil {
		f.fail(ErrInvalidArgument, "the guard is nil")
		return nil
	}
	return g.handle.acquire(f, "guard")
}

func (g *Guard) in(f *frame) *C.sig_guard {
	native := g.acquire(f)
	if native != nil {
		f.atEnd(g.handle.release)
	}
	return native
}

// Check asks whether a call may run, and returns nil if it may.
//
// A ruling is a block or a stop: answer the call with its Message. After a stop, end the run, and show the user its
// MessageForUser.
func (g *Guard) Check(call GuardCall) (*Ruling, error) {
	var f frame
	defer f.end()
	lentCall, ignored := call.lend(&f)
	guard := g.acquire(&f)
	if f.failed() {
		return nil, f.err
	}
	defer g.handle.release()

	out := C.check_call(guard, lentCall, ignored)
	if out.status != C.LIBSIG_OK {
		return nil, takeError(out.status, out.error)
	}
	if out.text == nil {
		return nil, nil
	}
	defer C.sig_text_free(out.text)
	ruling := goRuling(out.ruling)
	return &ruling, nil
}

// Observe tells the guard what a call returned. If the notice is not empty, show it to the model after the result.
//
// For a call that timed out, give [StatusOutcomeUnknown]. For one that you refused yourself, give [StatusRefused]. A
// call that the guard refused need not be observed. The result's Metadata and FromCache are not used.
func (g *Guard) Observe(call GuardCall, result Result) (notice string, _ error) {
	var f frame
	defer f.end()
	lentCall, ignored := call.lend(&f)
	lentResult, parts := result.lend(&f)
	guard := g.acquire(&f)
	if f.failed() {
		return "", f.err
	}
	defer g.handle.release()

	out := C.observe_call(guard, lentCall, ignored, lentResult, parts)
	if out.status != C.LIBSIG_OK {
		return "", takeError(out.status, out.error)
	}
	if out.text == nil {
		return "", nil
	}
	return takeText(out.text, goString), nil
}

// NoteUserMessage says that the user has spoken. The guard starts afresh, also after a stop, and forgets all ids and
// responses.
func (g *Guard) NoteUserMessage() error {
	return do(func(f *frame) C.sig_status { return C.sig_guard_note_user_message(g.in(f), &f.detail) })
}

// NoteCompaction says that the conversation was compacted, so that reading something again counts as new once.
func (g *Guard) NoteCompaction() error {
	return do(func(f *frame) C.sig_status { return C.sig_guard_note_compaction(g.in(f), &f.detail) })
}

// Snapshot returns the guard as versioned JSON, with its options. It holds no text of any call or result, and can be
// taken at any time, also between the calls of a response.
func (g *Guard) Snapshot() ([]byte, error) {
	return get(func(f *frame) []byte {
		var out *C.sig_text
		f.check(C.sig_guard_snapshot(g.in(f), &out, &f.detail))
		return takeText(out, goBytes)
	})
}
