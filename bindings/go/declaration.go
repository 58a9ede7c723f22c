package sig

// #include <sig.h>
import "C"

import "time"

// Declaration is a tool as the model sees it, and what libsig needs to know to plan its calls.
type Declaration struct {
	// Name is unique within a registry.
	Name        string
	Description string
	// Schema is the JSON Schema of its arguments, kept byte for byte. Empty means any object.
	Schema string
	Effect Effect
	Access Access
	// Idempotent says that running it twice equals running it once.
	Idempotent bool
	// Freeform says that its input is text, not JSON.
	Freeform bool
	// IgnoredArguments are JSON pointers, such as "/reason", that the guard leaves out when it compares calls.
	IgnoredArguments []string
	// Aliases are other names that it is known by, such as its MCP server's. A filter that denies one of them denies
	// the tool. They cannot be called, and allow nothing.
	Aliases []string
	// Timeout, if not zero, is how long a call has, in place of its round's Timeout.
	Timeout time.Duration
	// ProviderFields are more fields for its entry in a provider's tool list, as JSON with a key for each format that
	// has any: {"anthropic": {"defer_loading": true}, "openai_responses": {"strict": true}}.
	ProviderFields string
}

func (d Declaration) native(f *frame) C.sig_declaration {
	out := C.sig_declaration{
		struct_size:     C.sizeof_sig_declaration,
		name:            str(d.Name, f),
		description:     str(d.Description, f),
		schema:          str(d.Schema, f),
		effect:          C.sig_effect(d.Effect),
		access:          C.sig_access(d.Access),
		idempotent:      C.bool(d.Idempotent),
		freeform:        C.bool(d.Freeform),
		timeout_us:      f.timeLimit("Timeout", d.Timeout),
		provider_fields: str(d.ProviderFields, f),
	}
	out.ignored_arguments, out.ignored_argument_count = array(f, d.IgnoredArguments, str)
	out.aliases, out.alias_count = array(f, d.Aliases, str)
	return out
}

func goDeclaration(d C.sig_declaration) Declaration {
	return Declaration{
		Name:             goString(d.name),
		Description:      goString(d.description),
		Schema:           goString(d.schema),
		Effect:           Effect(d.effect),
		Access:           Access(d.access),
		Idempotent:       bool(d.idempotent),
		Freeform:         bool(d.freeform),
		IgnoredArguments: goSlice(d.ignored_arguments, d.ignored_argument_count, goString),
		Aliases:          goSlice(d.aliases, d.alias_count, goString),
		Timeout:          goDuration(d.timeout_us),
		ProviderFields:   goString(d.provider_fields),
	}
}

// Access is the permission that a tool needs. A filter's [Mode] grants it.
type Access int32

// The permissions, from the least to the most guarded.
const (
	AccessOpen  Access = C.LIBSIG_ACCESS_OPEN
	AccessRead  Access = C.LIBSIG_ACCESS_READ
	AccessWrite Access = C.LIBSIG_ACCESS_WRITE
	AccessAdmin Access = C.LIBSIG_ACCESS_ADMIN
)

var accessNames = names[Access]{AccessOpen: "open", AccessRead: "read", AccessWrite: "write", AccessAdmin: "admin"}

func (a Access) String() string { return accessNames.of(a) }
