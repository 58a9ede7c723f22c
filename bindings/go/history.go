package sig

// #include <sig.h>
import "C"

import "time"

// Record is one call in a context's history.
type Record struct {
	Invocation Invocation
	// Effect is the effect that it was planned with.
	Effect    Effect
	Status    Status
	FromCache bool
	// Quality runs from 0 to 1, and comes from the Metadata. A success without scores has none.
	Quality *float64
	// Digest is a hash of the result with its volatile parts masked. Masks may change between releases.
	Digest uint64
	// Excerpt is the start of the result's text.
	Excerpt string
	// Time is when it ended.
	Time     time.Time
	Duration time.Duration
	Metadata *Metadata
}

// Record adds a call that ran outside any round to the history; the guard does not see it. Its time is the
// invocation's creation plus the result's duration. An invocation without an ID gets a new one.
func (c *Context) Record(invocation Invocation, effect Effect, result Result) error {
	return do(func(f *frame) C.sig_status {
		nativeInvocation, nativeResult := invocation.native(f), result.native(f)
		return C.sig_context_record(c.in(f), nativeInvocation, effect.native(f), &nativeResult, &f.detail)
	})
}

// History returns the latest records, oldest first.
func (c *Context) History() ([]Record, error) {
	return get(func(f *frame) []Record {
		var list *C.sig_list
		f.check(C.sig_context_history(c.in(f), &list, &f.detail))
		return takeList(list, func(i C.size_t) Record {
			r := C.sig_record{struct_size: C.sizeof_sig_record}
			f.check(C.sig_list_record(list, i, &r, &f.detail))
			return Record{
				Invocation: goInvocation(r.invocation),
				Effect:     Effect(r.effect),
				Status:     Status(r.status),
				FromCache:  bool(r.from_cache),
				Quality:    optional(float64(r.quality), r.has_quality),
				Digest:     uint64(r.digest),
				Excerpt:    goString(r.excerpt),
				Time:       goTime(r.time_ms),
				Duration:   goDuration(r.duration_us),
				Metadata:   goMetadata(r.metadata),
			}
		})
	})
}

// IsRedundant reports whether an equal call succeeded within the last 5 records, with only reads and polls run since.
// A poll is never redundant.
func (c *Context) IsRedundant(call Call) (bool, error) {
	return get(func(f *frame) bool {
		var out C.bool
		f.check(C.sig_context_is_redundant(c.in(f), place(f, call.native(f)), &out, &f.detail))
		return bool(out)
	})
}

// RecentTools returns the tools of the last count records, newest first.
func (c *Context) RecentTools(count int) ([]string, error) {
	return get(func(f *frame) []string {
		var out *C.sig_list
		f.check(C.sig_context_recent_tools(c.in(f), f.size("count", count), &out, &f.detail))
		return f.takeNames(out)
	})
}

// HighPerformingTools returns the count most recent distinct tools with a record of quality over 0.7, sorted by name.
func (c *Context) HighPerformingTools(count int) ([]string, error) {
	return get(func(f *frame) []string {
		var out *C.sig_list
		f.check(C.sig_context_high_performing_tools(c.in(f), f.size("count", count), &out, &f.detail))
		return f.takeNames(out)
	})
}

// Pattern is a pattern in a context's calls. While it goes on, its entry is updated.
type Pattern struct {
	Kind PatternKind
	// Count is the number of calls that take part: the attempts of a loop, the steps of a refinement.
	Count int
	// Tools are in call order for a refinement, and otherwise distinct and sorted.
	Tools []string
	// Subject is the canonical arguments of a redundant search, or the finding of a diagnosis.
	// Past 4,096 bytes it is cut, and ends in the length and a hash of the whole.
	Subject string
}

// PatternKind says which pattern was seen, among a new record and the 10 before it.
type PatternKind int32

const (
	// PatternRedundantSearch is three or more calls, by any tools, with equal non-empty arguments.
	PatternRedundantSearch PatternKind = C.LIBSIG_PATTERN_REDUNDANT_SEARCH
	// PatternLowQualityLoop is five or more scored calls of one tool with a mean quality under 0.4.
	PatternLowQualityLoop PatternKind = C.LIBSIG_PATTERN_LOW_QUALITY_LOOP
	// PatternSequentialRefinement is three or more successes in a row that each build on the last.
	PatternSequentialRefinement PatternKind = C.LIBSIG_PATTERN_SEQUENTIAL_REFINEMENT
	// PatternConvergentDiagnosis is different tools that give the same finding, or the same substantial result.
	PatternConvergentDiagnosis PatternKind = C.LIBSIG_PATTERN_CONVERGENT_DIAGNOSIS
)

var patternKindNames = names[PatternKind]{
	PatternRedundantSearch: "redundant_search", PatternLowQualityLoop: "low_quality_loop",
	PatternSequentialRefinement: "sequential_refinement", PatternConvergentDiagnosis: "convergent_diagnosis",
}

func (k PatternKind) String() string { return patternKindNames.of(k) }

// Patterns returns the patterns seen so far, the most recently seen last.
func (c *Context) Patterns() ([]Pattern, error) {
	return get(func(f *frame) []Pattern {
		var list *C.sig_list
		f.check(C.sig_context_patterns(c.in(f), &list, &f.detail))
		return takeList(list, func(i C.size_t) Pattern {
			p := C.sig_pattern{struct_size: C.sizeof_sig_pattern}
			f.check(C.sig_list_pattern(list, i, &p, &f.detail))
			return Pattern{
				Kind:    PatternKind(p.kind),
				Count:   int(p.count),
				Tools:   goSlice(p.tools, p.tool_count, goString),
				Subject: goString(p.subject),
			}
		})
	})
}
