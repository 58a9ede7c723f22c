package sig

// #include <sig.h>
import "C"

import (
	"time"
	"unsafe"
)

// InvocationID is the id of an [Invocation]: a version 4 UUID. The zero value means none.
type InvocationID [16]byte

// ParseInvocationID reads back what [InvocationID.String] printed.
func ParseInvocationID(text string) (InvocationID, error) {
	return get(func(f *frame) InvocationID {
		var out C.sig_invocation_id
		f.check(C.sig_invocation_id_parse(lendString(text), &out, &f.detail))
		return goID(out)
	})
}

// String prints the id in 36 characters.
func (id InvocationID) String() string {
	native := id.native()
	var text [C.LIBSIG_INVOCATION_ID_TEXT_SIZE]C.char
	C.sig_invocation_id_format(&native, &text[0], nil) // It fails only for NULL.
	return C.GoString(&text[0])
}

// Short prints the first 8 characters of the id.
func (id InvocationID) Short() string { return id.String()[:8] }

// IsZero reports whether the id means none.
func (id InvocationID) IsZero() bool { return id == InvocationID{} }

// MarshalText makes the id serialise as a string.
func (id InvocationID) MarshalText() ([]byte, error) { return []byte(id.String()), nil }

// UnmarshalText reads back what MarshalText wrote.
func (id *InvocationID) UnmarshalText(text []byte) error {
	parsed, err := ParseInvocationID(string(text))
	if err == nil {
		*id = parsed
	}
	return err
}

func (id InvocationID) native() C.sig_invocation_id {
	return *(*C.sig_invocation_id)(unsafe.Pointer(&id))
}

func goID(id C.sig_invocation_id) InvocationID { return *(*InvocationID)(unsafe.Pointer(&id)) }

// Invocation is one attempt at one call. Its ID follows the call through the plan, the tool, the result and the
// history. Set any field to rebuild a stored one.
type Invocation struct {
	ID InvocationID
	// Parent is the invocation that made this one as a child call, if any.
	Parent InvocationID
	// RetryOf is the attempt before this one, if any.
	RetryOf   InvocationID
	Tool      string
	Args      []byte
	SessionID string
	// Attempt counts from 1, so a retry has 2 or more. 0 means 1.
	Attempt uint32
	// Created is when it was made, to the millisecond. Zero means now.
	Created time.Time
}

// NewInvocation returns a first attempt, with a new id.
func NewInvocation(tool string, args []byte, sessionID string) (Invocation, error) {
	return get(func(f *frame) Invocation {
		native := Invocation{Tool: tool, Args: args, SessionID: sessionID}.native(f)
		f.check(C.sig_invocation_init(native, &f.detail))
		return goInvocation(native)
	})
}

// Retry returns the next attempt at the same call.
func (v Invocation) Retry() (Invocation, error) {
	return get(func(f *frame) Invocation {
		out := blankInvocation()
		f.check(C.sig_invocation_retry(v.native(f), out, &f.detail))
		return goInvocation(out)
	})
}

// Child returns a call that this one makes.
func (v Invocation) Child(tool string, args []byte) (Invocation, error) {
	return get(func(f *frame) Invocation {
		out := blankInvocation()
		f.check(C.sig_invocation_child(v.native(f), str(tool, f), str(args, f), out, &f.detail))
		return goInvocation(out)
	})
}

// Elapsed returns the time since it was made, or 0 if that lies ahead.
func (v Invocation) Elapsed() time.Duration {
	if v.Created.IsZero() {
		return 0
	}
	return max(time.Since(v.Created), 0)
}

// IsRetry reports whether an attempt came before it.
func (v Invocation) IsRetry() bool { return v.Attempt > 1 }

// IsNested reports whether it is a child call.
func (v Invocation) IsNested() bool { return !v.Parent.IsZero() }

func (v Invocation) native(f *frame) *C.sig_invocation {
	out := C.sig_invocation{
		struct_size: C.sizeof_sig_invocation,
		id:          v.ID.native(),
		parent:      v.Parent.native(),
		retry_of:    v.RetryOf.native(),
		tool:        str(v.Tool, f),
		args:        str(v.Args, f),
		session_id:  str(v.SessionID, f),
		attempt:     C.uint32_t(v.Attempt),
	}
	out.created_ms, out.has_created_ms = f.millis("Created", v.Created)
	return place(f, out)
}

func blankInvocation() *C.sig_invocation {
	return &C.sig_invocation{struct_size: C.sizeof_sig_invocation}
}

func goInvocation(v *C.sig_invocation) Invocation {
	if v == nil {
		return Invocation{}
	}
	return Invocation{
		ID:        goID(v.id),
		Parent:    goID(v.parent),
		RetryOf:   goID(v.retry_of),
		Tool:      goString(v.tool),
		Args:      goBytes(v.args),
		SessionID: goString(v.session_id),
		Attempt:   uint32(v.attempt),
		Created:   goTime(v.created_ms),
	}
}
