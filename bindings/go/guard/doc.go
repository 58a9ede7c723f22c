// Package guard is libsig's loop guard and its call signatures, in pure Go. It needs no cgo and nothing installed.
//
// Keep one [Guard] for each conversation. [Guard.Check] each tool call before it runs, and [Guard.Observe] its result.
//
// It is the code of the native library, translated, so it gives the same signatures, verdicts and snapshots. Its names
// are those of the package libsig.example/sig, which needs cgo and can also hold the tools and run them.
package guard

//go:generate ./generate
