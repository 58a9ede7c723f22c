package sig

// #include <sig.h>
import "C"

import "strings"

// envelopeMark stands between the id and the envelope in a sig_call.
const envelopeMark = "\x00\xff"

// Call is one tool call from a model's response.
type Call struct {
	// ID is the provider's id. It may be empty or repeated: position identifies a call.
	ID   string
	Tool string
	// Args is the argument text, as the model sent it.
	Args []byte
	// Effect, if set, overrides the tool's, as for a shell command known only to read.
	Effect *Effect
	// Custom says that the provider sent it as a free-text call, and wants a result of that kind.
	Custom bool
	// Envelope is what libsig must remember of a parsed call in order to answer it, such as a field to echo. It is
	// empty for most calls. Keep it with its call.
	Envelope string
}

func (c Call) native(f *frame) C.sig_call {
	id := c.ID
	if c.Envelope != "" {
		id += envelopeMark + c.Envelope
	}
	return C.sig_call{
		id:         str(id, f),
		tool:       str(c.Tool, f),
		args:       str(c.Args, f),
		effect:     C.sig_effect(orZero(c.Effect)),
		has_effect: c.Effect != nil,
		custom:     C.bool(c.Custom),
	}
}

func goCall(c C.sig_call) Call {
	id, envelope, _ := strings.Cut(goString(c.id), envelopeMark)
	return Call{
		ID:       id,
		Tool:     goString(c.tool),
		Args:     goBytes(c.args),
		Effect:   optional(Effect(c.effect), c.has_effect),
		Custom:   bool(c.custom),
		Envelope: envelope,
	}
}

// Effect is what running a tool does to the world. It decides which calls may share a wave or a result.
type Effect int32

const (
	// EffectUnknown is not declared, so it is taken to change things.
	EffectUnknown Effect = C.LIBSIG_EFFECT_UNKNOWN
	// EffectRead changes nothing.
	EffectRead Effect = C.LIBSIG_EFFECT_READ
	// EffectWrite changes what reads see.
	EffectWrite Effect = C.LIBSIG_EFFECT_WRITE
	// EffectExternal sends, pays or spawns: repeating it repeats the act.
	EffectExternal Effect = C.LIBSIG_EFFECT_EXTERNAL
	// EffectPoll changes nothing, and is meant to be repeated.
	EffectPoll Effect = C.LIBSIG_EFFECT_POLL
)

var effectNames = names[Effect]{
	EffectUnknown: "unknown", EffectRead: "read", EffectWrite: "write", EffectExternal: "external", EffectPoll: "poll",
}

func (e Effect) String() string { return effectNames.of(e) }

func (e Effect) native(*frame) C.sig_effect { return C.sig_effect(e) }
