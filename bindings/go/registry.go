package sig

// #include <sig.h>
import "C"

import "unsafe"

// RegistryOptions are the options of [NewRegistry].
type RegistryOptions struct {
	// ValidateArguments refuses calls whose arguments break their tool's schema. With a library that was built without
	// the schema option, it is [ErrUnsupported].
	ValidateArguments bool
	// ViewCacheSize is how many views are cached; the least recently used goes first. The default is 1,024.
	ViewCacheSize int
	// OnCloseError is told when the Close method of a tool or source fails or panics, which may happen long after the
	// registry is closed, on any goroutine.
	OnCloseError func(error)
}

// Registry holds the tools and sources of a host. Any change to it empties its cache of views.
type Registry struct {
	handle       handle[*C.sig_registry]
	onCloseError func(error)
}

// NewRegistry returns an empty registry.
func NewRegistry(options *RegistryOptions) (*Registry, error) {
	given := orZero(options)
	return get(func(f *frame) *Registry {
		native := C.sig_registry_options{
			struct_size:        C.sizeof_sig_registry_options,
			validate_arguments: C.bool(given.ValidateArguments),
			view_cache_size:    f.size("ViewCacheSize", given.ViewCacheSize),
		}
		var out *C.sig_registry
		if f.failed() || !f.check(C.sig_registry_new(&native, &out, &f.detail)) {
			return nil
		}
		r := &Registry{onCloseError: given.OnCloseError}
		r.handle.open(out, func(out *C.sig_registry) { C.sig_registry_free(out) })
		return r
	})
}

// Close lets go of the tools and sources. Views that were handed out keep theirs.
func (r *Registry) Close() error {
	if r != nil {
		r.handle.close()
	}
	return nil
}

func (r *Registry) in(f *frame) *C.sig_registry {
	if r == nil {
		f.fail(ErrInvalidArgument, "the registry is nil")
		return nil
	}
	return r.handle.borrow(f, "registry")
}

// Register adds a single tool, and takes on closing it only if it succeeds. A duplicate name is [ErrDuplicate].
// The tool may be nil for a host that runs its calls itself, with [Context.Plan].
func (r *Registry) Register(declaration Declaration, tool Tool) error {
	var source Source
	if tool != nil {
		source = single{tool}
	}
	return r.newHandler(declaration.Name, source, tool).register(func(f *frame, user unsafe.Pointer) C.sig_status {
		native := place(f, declaration.native(f))
		return C.sig_registry_register(r.in(f), &C.sig_tool{
			struct_size: C.sizeof_sig_tool,
			declaration: native,
			user:        user,
			vtable:      place(f, C.sig_tool_vtable{struct_size: C.sizeof_sig_tool_vtable, deinit: deinit}),
		}, &f.detail)
	})
}

// RegisterSource adds a source with all of its tools, or with none. The source may be nil, as a tool may.
func (r *Registry) RegisterSource(name string, tools []Declaration, source Source) error {
	return r.newHandler(name, source, source).register(func(f *frame, user unsafe.Pointer) C.sig_status {
		native := nativeSource(f, name, tools, user)
		return C.sig_registry_register_source(r.in(f), native, &f.detail)
	})
}

// ReplaceSource replaces the source of that name and its tools in one step. Views already handed out keep the old one.
// To change only the tools, pass the same source again: it stays open.
func (r *Registry) ReplaceSource(name string, tools []Declaration, source Source) error {
	return r.newHandler(name, source, source).register(func(f *frame, user unsafe.Pointer) C.sig_status {
		native := nativeSource(f, name, tools, user)
		return C.sig_registry_replace_source(r.in(f), native, &f.detail)
	})
}

// newHandler pairs what runs the calls with the host's own value, which may have to be closed.
func (r *Registry) newHandler(name string, source Source, code any) *handler {
	if source == nil || r == nil {
		return new(handler)
	}
	return &handler{source: source, closer: shareCloser(code, name, r.onCloseError)}
}

func nativeSource(f *frame, name string, tools []Declaration, user unsafe.Pointer) *C.sig_source {
	out := C.sig_source{
		struct_size: C.sizeof_sig_source,
		name:        str(name, f),
		user:        user,
		vtable:      place(f, C.sig_source_vtable{struct_size: C.sizeof_sig_source_vtable, deinit: deinit}),
	}
	out.declarations, out.declaration_count = array(f, tools, Declaration.native)
	return &out
}

// Unregister removes a single tool, or changes nothing: [ErrNotFound] and [ErrOwnedBySource] say why.
func (r *Registry) Unregister(name string) error {
	return do(func(f *frame) C.sig_status { return C.sig_registry_unregister(r.in(f), lendString(name), &f.detail) })
}

// UnregisterSource removes a source with all its tools.
func (r *Registry) UnregisterSource(name string) error {
	return do(func(f *frame) C.sig_status {
		return C.sig_registry_unregister_source(r.in(f), lendString(name), &f.detail)
	})
}

// Len returns how many tools there are, those of sources included.
func (r *Registry) Len() (int, error) {
	return get(func(f *frame) int { return int(C.sig_registry_count(r.in(f))) })
}

// Get returns the tool with this name, or [ErrNotFound].
func (r *Registry) Get(name string) (Entry, error) {
	all, err := r.All()
	if err != nil {
		return Entry{}, err
	}
	defer all.Close()
	return all.Get(name)
}

// All returns a view of every tool, whatever its access.
func (r *Registry) All() (*View, error) {
	return get(func(f *frame) *View {
		var out *C.sig_view
		f.check(C.sig_registry_all(r.in(f), &out, &f.detail))
		return newView(out)
	})
}

// View returns the tools that filter admits. The zero filter admits those with [AccessOpen].
func (r *Registry) View(filter Filter) (*View, error) {
	return get(func(f *frame) *View {
		var out *C.sig_view
		f.check(C.sig_registry_view(r.in(f), filter.native(f), &out, &f.detail))
		return newView(out)
	})
}

// CachedViews returns how many views are cached.
func (r *Registry) CachedViews() (int, error) {
	return get(func(f *frame) int { return int(C.sig_registry_cached_views(r.in(f))) })
}

// ClearViews forgets every cached view. Views already handed out are not affected.
func (r *Registry) ClearViews() error {
	return do(func(f *frame) C.sig_status { return C.sig_registry_clear_views(r.in(f), &f.detail) })
}

// ClearAgentViews forgets the cached views of one agent.
func (r *Registry) ClearAgentViews(agentID string) error {
	return do(func(f *frame) C.sig_status {
		return C.sig_registry_clear_agent_views(r.in(f), lendString(agentID), &f.detail)
	})
}
