package sig

// #include <sig.h>
import "C"

// ContextOptions are the options of [NewContext].
type ContextOptions struct {
	// SessionID is copied into every invocation.
	SessionID string
	// Task is what the agent is trying to do.
	Task string
	// UnknownAsRead treats tools of unknown effect as reads, when planning and for redundancy.
	UnknownAsRead bool
	Tuning        Tuning
	Guard         GuardOptions
}

// Context is the memory of one conversation: its history, statistics, patterns and the guard's evidence. It has one
// open round at a time, child calls aside. It is unrelated to the standard library's context.Context.
type Context struct {
	handle          handle[*C.sig_context]
	sessionID, task string
}

// NewContext returns the context of a new conversation.
func NewContext(options *ContextOptions) (*Context, error) {
	given := orZero(options)
	return get(func(f *frame) *Context {
		native := C.sig_context_options{
			struct_size:     C.sizeof_sig_context_options,
			session_id:      str(given.SessionID, f),
			task:            str(given.Task, f),
			unknown_as_read: C.bool(given.UnknownAsRead),
			tuning:          given.Tuning.native(f),
			guard:           given.Guard.native(f),
		}
		var out *C.sig_context
		f.check(C.sig_context_new(&native, &out, &f.detail))
		return newContext(out)
	})
}

// RestoreContext returns the context that a snapshot saved, in any language and in this release or an earlier one. A
// damaged snapshot is [ErrFormat], and a newer one is [ErrUnsupported].
func RestoreContext(snapshot []byte) (*Context, error) {
	return get(func(f *frame) *Context {
		var out *C.sig_context
		f.check(C.sig_context_restore(lendBytes(snapshot), &out, &f.detail))
		return newContext(out)
	})
}

func newContext(native *C.sig_context) *Context {
	c := &Context{sessionID: goString(C.sig_context_session_id(native)), task: goString(C.sig_context_task(native))}
	c.handle.open(native, func(native *C.sig_context) { C.sig_context_free(native) })
	return c
}

// Close frees the context. A round that is under way goes on.
func (c *Context) Close() error {
	if c != nil {
		c.handle.close()
	}
	return nil
}

func (c *Context) in(f *frame) *C.sig_context {
	if c == nil {
		f.fail(ErrInvalidArgument, "the context is nil")
		return nil
	}
	return c.handle.borrow(f, "context")
}

// SessionID returns the session id that the context was made with.
func (c *Context) SessionID() string { return c.sessionID }

// Task returns the task that the context was made with.
func (c *Context) Task() string { return c.task }

// Snapshot returns the context as versioned JSON, with its options. It is [ErrBusy] while a round is open: then
// use [Round.Snapshot].
func (c *Context) Snapshot() ([]byte, error) {
	return get(func(f *frame) []byte {
		var out *C.sig_text
		f.check(C.sig_context_snapshot(c.in(f), &out, &f.detail))
		return takeText(out, goBytes)
	})
}

// GuardOptions returns the guard's options as they are now.
func (c *Context) GuardOptions() (GuardOptions, error) {
	return get(func(f *frame) GuardOptions {
		var list *C.sig_list
		f.check(C.sig_context_guard_options(c.in(f), &list, &f.detail))
		defer C.sig_list_free(list)
		options := C.sig_guard_options{struct_size: C.sizeof_sig_guard_options}
		f.check(C.sig_list_guard_options(list, 0, &options, &f.detail))
		return goGuardOptions(options)
	})
}

// SetGuardOptions replaces the guard's options, from the next round on. The guard keeps what it has counted, and a stop
// is lifted if the new options would not have given it. On an error nothing changes.
func (c *Context) SetGuardOptions(options *GuardOptions) error {
	return do(func(f *frame) C.sig_status {
		native := orZero(options).native(f)
		return C.sig_context_set_guard_options(c.in(f), native, &f.detail)
	})
}

// NoteUserMessage says that the user has spoken. The guard starts afresh, also after a stop.
func (c *Context) NoteUserMessage() error {
	return do(func(f *frame) C.sig_status { return C.sig_context_note_user_message(c.in(f), &f.detail) })
}

// NoteCompaction says that the conversation was compacted, so that reading something again counts as new once.
func (c *Context) NoteCompaction() error {
	return do(func(f *frame) C.sig_status { return C.sig_context_note_compaction(c.in(f), &f.detail) })
}
