package guard

import (
	"encoding/json"
	"slices"
	"unicode/utf8"
)

// Off turns a threshold or a limit off.
const Off = 1<<32 - 1

// GuardOptions tune the loop guard. Zero is the default of each field.
type GuardOptions struct {
	// StopAfter is the number of blocked responses after which the run is stopped (2, or 4 once it has had much new
	// content), or [Off].
	StopAfter uint32
	// MaxRounds is the number of responses since the last user message after which the run is stopped. It is off by default.
	MaxRounds uint32
	// WarnOnly never refuses a call.
	WarnOnly   bool
	Thresholds []Thresholds
	// Exempt holds name patterns of tools that the guard leaves alone.
	Exempt []string
	// Masks are regular expressions for the volatile parts of results, beside those that are built in.
	Masks []string
}

// Thresholds say when one rule warns and blocks: 0 is its default, and [Off] is never.
type Thresholds struct {
	// Rule is the name of a rule in docs/guard.md, but not ignored_blocks or max_rounds, which have options of their own.
	Rule        string
	Warn, Block uint32
}

// asJSON returns the options as the core reads them.
func (o *GuardOptions) asJSON() ([]byte, error) {
	if o == nil {
		return []byte("{}"), nil
	}
	// json.Marshal would change such a pattern without a word.
	for _, pattern := range slices.Concat(o.Exempt, o.Masks) {
		if !utf8.ValidString(pattern) {
			return nil, newError(ErrInvalidArgument, "the pattern %q is not UTF-8", pattern)
		}
	}
	byRule := map[string]any{}
	for _, given := range o.Thresholds {
		byRule[given.Rule] = map[string]any{"warn": threshold(given.Warn), "block": threshold(given.Block)}
	}
	return json.Marshal(map[string]any{
		"stop_after": threshold(o.StopAfter),
		"max_rounds": threshold(o.MaxRounds),
		"warn_only":  o.WarnOnly,
		"thresholds": byRule,
		"exempt":     append([]string{}, o.Exempt...),
		"masks":      append([]string{}, o.Masks...),
	})
}

func threshold(count uint32) any {
	switch count {
	case 0:
		return "default"
	case Off:
		return "off"
	}
	return count
}
