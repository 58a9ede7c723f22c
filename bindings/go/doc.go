// Package sig is the tool layer of an LLM agent: the Go binding of libsig.
//
// If you run the tool calls yourself, or a framework does, a [Guard] says when the agent is going in circles.
//
// To have libsig run them too, register tools in a [Registry], take the [View] that an agent may use, and hand
// [Context.Dispatch] the calls of each model response: a round. It decides which calls run, answers every call exactly
// once, remembers what happened, and applies the same guard. A [Format] reads and writes the JSON of the providers' APIs.
//
// For more control, [Context.Open] a [Round]: its calls can start while the response is still arriving, [Hooks] can hold,
// rewrite and trace them, and a round that waits for approval can be saved, and finished by another process.
//
// # Handles and data
//
// [Guard], [Registry], [View], [Context], [Round] and [MCPTools] hold native memory until they are closed. Close them
// in any order and as often as you like: Close never waits for other users of the handle, and any later use is
// [ErrClosed]. Any number of goroutines may share a handle. All else is plain Go data, of which libsig keeps only copies.
//
// In every options struct, zero is the default of each field, and a nil pointer is the default of all.
//
// # Building
//
// The package needs cgo, and libsig installed where pkg-config finds it as "sig". The package libsig.example/sig/guard has
// the guard and signatures in pure Go, under the same names.
package sig
