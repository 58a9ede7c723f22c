package guard

import (
	"bytes"
	"sync"

	"libsig.example/sig/guard/internal/core"
)

// Guard is the loop guard of one conversation. [Guard.Check] each call before it runs, and [Guard.Observe] its result.
// Any goroutine may do so at any time.
//
// It holds only Go memory, and shares none with other guards. A guard that is dropped need not be closed.
type Guard struct {
	mu sync.Mutex
	// home is nil once the guard is closed.
	home *home
}

// home is an instance that holds one guard.
type home struct {
	*instance
	address int32
	// maxBytes is the size past which the guard moves to a new instance.
	maxBytes int
}

// NewGuard returns a guard that has seen nothing. Nil options are the defaults.
func NewGuard(options *GuardOptions) (*Guard, error) {
	text, err := options.asJSON()
	if err != nil {
		return nil, err
	}
	return newGuard((*core.Module).Xguard_new, text)
}

// RestoreGuard returns the guard that a snapshot saved, in any language and in this release or an earlier one. A
// damaged snapshot is [ErrFormat], and a newer one is [ErrUnsupported].
func RestoreGuard(snapshot []byte) (*Guard, error) {
	return newGuard((*core.Module).Xguard_restore, snapshot)
}

func newGuard(create func(module *core.Module, size int32) int32, text []byte) (*Guard, error) {
	fresh := newInstance()
	created, err := fresh.call(func(size int32) int32 { return create(fresh.module, size) }, text)
	if err != nil {
		return nil, err
	}
	return &Guard{home: &home{fresh, int32(created.number), fresh.size() + spareBytes}}, nil
}

// Close lets go of the guard's memory. Any later use is [ErrClosed].
func (g *Guard) Close() error {
	if g != nil {
		g.mu.Lock()
		defer g.mu.Unlock()
		g.home = nil
	}
	return nil
}

// call runs one of the core's functions on the guard, and returns a copy of the answer's text.
func (g *Guard) call(export func(module *core.Module, guard, size int32) int32, texts ...[]byte) ([]byte, error) {
	if g == nil {
		return nil, newError(ErrInvalidArgument, "the guard is nil")
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	home := g.home
	if home == nil {
		return nil, newError(ErrClosed, "the guard is closed")
	}
	answered, err := home.call(func(size int32) int32 { return export(home.module, home.address, size) }, texts...)
	text := bytes.Clone(answered.text)
	if home.size() > home.maxBytes {
		g.home = home.smaller()
	}
	return text, err
}

// smaller returns the same guard in a new instance. If that fails, the guard stays where it is.
func (h *home) smaller() *home {
	saved, err := h.call(func(int32) int32 { return h.module.Xguard_snapshot(h.address) })
	if err == nil {
		if moved, err := RestoreGuard(saved.text); err == nil {
			return moved.home
		}
	}
	h.maxBytes = h.size() + spareBytes
	return h
}

// usualTexts is room for the texts of a call and its result, so that listing them allocates nothing.
const usualTexts = 12

// Check asks whether a call may run, and returns nil if it may.
//
// A ruling is a block or a stop: answer the call with its Message. After a stop, end the run, and show the user its
// MessageForUser.
func (g *Guard) Check(call GuardCall) (*Ruling, error) {
	millis, err := call.millis()
	if err != nil {
		return nil, err
	}
	ruling, err := g.call(func(module *core.Module, guard, size int32) int32 {
		return module.Xguard_check(guard, size, int32(call.Effect), millis, int32(len(call.IgnoredArguments)))
	}, call.appendTo(make([][]byte, 0, usualTexts))...)
	if len(ruling) == 0 {
		return nil, err
	}
	return parseRuling(ruling)
}

// Observe tells the guard what a call returned. If the notice is not empty, show it to the model after the result.
//
// For a call that timed out, give [StatusOutcomeUnknown]. For one that you refused yourself, give [StatusRefused]. A
// call that the guard refused need not be observed.
func (g *Guard) Observe(call GuardCall, result Result) (notice string, _ error) {
	millis, err := call.millis()
	if err == nil {
		err = result.validate()
	}
	if err != nil {
		return "", err
	}
	text, err := g.call(func(module *core.Module, guard, size int32) int32 {
		ignored := int32(len(call.IgnoredArguments))
		return module.Xguard_observe(guard, size, int32(call.Effect), millis, ignored, int32(result.Status), result.micros())
	}, result.appendTo(call.appendTo(make([][]byte, 0, usualTexts)))...)
	return string(text), err
}

// NoteUserMessage says that the user has spoken. The guard starts afresh, also after a stop, and forgets all ids and
// responses.
func (g *Guard) NoteUserMessage() error {
	_, err := g.call(func(module *core.Module, guard, _ int32) int32 { return module.Xguard_note_user_message(guard) })
	return err
}

// NoteCompaction says that the conversation was compacted, so that reading something again counts as new once.
func (g *Guard) NoteCompaction() error {
	_, err := g.call(func(module *core.Module, guard, _ int32) int32 { return module.Xguard_note_compaction(guard) })
	return err
}

// Snapshot returns the guard as versioned JSON, with its options. It holds no text of any call or result, and can be
// taken at any time, also between the calls of a response.
func (g *Guard) Snapshot() ([]byte, error) {
	return g.call(func(module *core.Module, guard, _ int32) int32 { return module.Xguard_snapshot(guard) })
}
