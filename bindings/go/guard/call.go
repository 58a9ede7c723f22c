package guard

import "time"

// GuardCall is a tool call. Only Tool and Args are needed. Give ID and Response too wherever you have them.
type GuardCall struct {
	Tool string
	// Args is the argument text, as the model sent it. It need not be JSON.
	Args []byte
	// ID is the provider's id for the call. With it, a call that is checked or observed again gets the same answer and
	// counts once. Without a Response, give only an id that no later call will have, or a loop looks like a replay.
	ID string
	// Response is any key of the model response that made the call, as long as each response has its own. Calls with
	// one key are judged together. If it is empty, the call is a response of its own.
	Response string
	Effect   Effect
	// Time is when the call was made. If it is set, the guard reads no clock and takes the call's duration from its
	// result, so that a recorded run is judged the same way each time.
	Time time.Time
	// IgnoredArguments are JSON pointers, such as "/reason", to the arguments that are left out when calls are compared.
	IgnoredArguments []string
}

// absent is what the core takes for no time and no duration.
const absent = -1

func (c *GuardCall) millis() (int64, error) {
	switch {
	case c.Time.IsZero():
		return absent, nil
	case c.Time.UnixMilli() < 0:
		return 0, newError(ErrInvalidArgument, "Time is %v, and must not lie before 1970", c.Time)
	}
	return c.Time.UnixMilli(), nil
}

func (c *GuardCall) appendTo(texts [][]byte) [][]byte {
	texts = append(texts, lend(c.Tool), c.Args, lend(c.ID), lend(c.Response))
	for _, pointer := range c.IgnoredArguments {
		texts = append(texts, lend(pointer))
	}
	return texts
}

// Effect is what running a tool does to the world.
type Effect int32

const (
	// EffectUnknown is not declared, so it is taken to change things.
	EffectUnknown Effect = iota
	// EffectRead changes nothing.
	EffectRead
	// EffectWrite changes what reads see.
	EffectWrite
	// EffectExternal sends, pays or spawns: repeating it repeats the act.
	EffectExternal
	// EffectPoll changes nothing, and is meant to be repeated.
	EffectPoll
)

var effectNames = names[Effect]{
	EffectUnknown: "unknown", EffectRead: "read", EffectWrite: "write", EffectExternal: "external", EffectPoll: "poll",
}

func (e Effect) String() string { return effectNames.of(e) }
