package sig

// #include <sig.h>
import "C"

// Filter is a request for a view. The whole of it is the key of the registry's cache.
type Filter struct {
	// AgentID is who is asking, so that one agent's cached views can be cleared.
	AgentID string
	// Binding is which of the agent's bindings (channels, accounts) is asking, if any.
	Binding *uint32
	Mode    Mode
	// IsAdmin adds the tools with [AccessAdmin], unless Mode is [ModeNone].
	IsAdmin bool
	// Allow holds name patterns, in which * matches any run of characters. None allows everything.
	Allow []string
	// Deny holds name patterns that are never allowed. They are also matched against a tool's Aliases.
	Deny []string
	// Effects are the declared effects that are permitted. None permits all.
	Effects []Effect
}

func (filter Filter) native(f *frame) *C.sig_filter {
	out := C.sig_filter{
		struct_size: C.sizeof_sig_filter,
		agent_id:    str(filter.AgentID, f),
		binding:     C.uint32_t(orZero(filter.Binding)),
		has_binding: filter.Binding != nil,
		mode:        C.sig_mode(filter.Mode),
		is_admin:    C.bool(filter.IsAdmin),
	}
	out.allow, out.allow_count = array(f, filter.Allow, str)
	out.deny, out.deny_count = array(f, filter.Deny, str)
	out.effects, out.effect_count = array(f, filter.Effects, Effect.native)
	return &out
}

// Mode says which tools a view grants, by their [Access].
type Mode int32

const (
	// ModeNone grants the open tools.
	ModeNone Mode = C.LIBSIG_MODE_NONE
	// ModeReadOnly also grants those with [AccessRead].
	ModeReadOnly Mode = C.LIBSIG_MODE_READ_ONLY
	// ModeFull also grants those with [AccessWrite].
	ModeFull Mode = C.LIBSIG_MODE_FULL
)

var modeNames = names[Mode]{ModeNone: "none", ModeReadOnly: "read_only", ModeFull: "full"}

func (m Mode) String() string { return modeNames.of(m) }

// View is the tools that one agent may see and call. It never changes, and keeps its tools alive until it is closed,
// whatever happens to the registry.
type View struct {
	handle handle[*C.sig_view]
}

func newView(native *C.sig_view) *View {
	v := new(View)
	v.handle.open(native, func(native *C.sig_view) { C.sig_view_free(native) })
	return v
}

// Close lets go of the tools. A round that is under way keeps them until it ends.
func (v *View) Close() error {
	if v != nil {
		v.handle.close()
	}
	return nil
}

func (v *View) in(f *frame) *C.sig_view {
	if v == nil {
		f.fail(ErrInvalidArgument, "the view is nil")
		return nil
	}
	return v.handle.borrow(f, "view")
}

// Entry is a registered tool.
type Entry struct {
	Declaration
	// Source is the name of the tool's source, or empty for a single tool.
	Source string
}

// Tools returns the tools, sorted by name.
func (v *View) Tools() ([]Entry, error) {
	return get(func(f *frame) []Entry {
		view := v.in(f)
		return collect(C.sig_view_count(view), func(i C.size_t) Entry { return f.entry(view, i) })
	})
}

// Get returns the tool with this name, or [ErrNotFound].
func (v *View) Get(name string) (Entry, error) {
	return get(func(f *frame) Entry {
		view := v.in(f)
		var index C.size_t
		f.check(C.sig_view_find(view, lendString(name), &index, &f.detail))
		return f.entry(view, index)
	})
}

func (f *frame) entry(view *C.sig_view, index C.size_t) Entry {
	declaration := C.sig_declaration{struct_size: C.sizeof_sig_declaration}
	handler := C.sig_handler{struct_size: C.sizeof_sig_handler}
	f.check(C.sig_view_declaration(view, index, &declaration, &f.detail))
	f.check(C.sig_view_handler(view, index, &handler, &f.detail))
	return Entry{Declaration: goDeclaration(declaration), Source: goString(handler.source)}
}
