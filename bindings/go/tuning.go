package sig

// #include <sig.h>
import "C"

// Tuning holds the sizes and thresholds of a context's history, statistics and patterns, with their defaults. A
// pattern is turned off by setting its count of calls, steps or tools to [Off].
type Tuning struct {
	HistorySize      uint32 // records kept (100)
	ExcerptBytes     uint32 // bytes of a result kept in its record (256)
	MaxTools         uint32 // tools in the effectiveness table (1,024)
	MaxPatterns      uint32 // patterns kept (64)
	RedundancyWindow uint32 // records in which an equal call makes a new one redundant (5)
	FallbackWindow   uint32 // latest uses whose tools are not suggested as a fallback (3)
	PatternWindow    uint32 // records before the new one that patterns look at (10)
	ReliableUses     uint32 // uses before a tool can be reliable (3)
	SearchCalls      uint32 // calls with equal arguments that make a redundant search (3)
	LowQualityCalls  uint32 // scored calls that make a low-quality loop (5)
	RefinementSteps  uint32 // successes in a row that make a sequential refinement (3)
	RefinementBytes  uint32 // bytes that a string argument needs to count as taken from the last result (8)
	ConvergentTools  uint32 // different tools that make a convergent diagnosis (2)

	ReliableRate   *float64 // the success rate that a reliable tool or a fallback exceeds (0.7)
	HighQuality    *float64 // the quality that a high-performing tool exceeds (0.7)
	LowQuality     *float64 // the mean quality that a low-quality loop stays under (0.4)
	RefinementGain *float64 // the rise in quality that a refinement's step exceeds (0.05)
}

func (t Tuning) native(f *frame) *C.sig_tuning {
	return place(f, C.sig_tuning{
		struct_size:         C.sizeof_sig_tuning,
		history_size:        C.uint32_t(t.HistorySize),
		excerpt_bytes:       C.uint32_t(t.ExcerptBytes),
		max_tools:           C.uint32_t(t.MaxTools),
		max_patterns:        C.uint32_t(t.MaxPatterns),
		redundancy_window:   C.uint32_t(t.RedundancyWindow),
		fallback_window:     C.uint32_t(t.FallbackWindow),
		pattern_window:      C.uint32_t(t.PatternWindow),
		reliable_uses:       C.uint32_t(t.ReliableUses),
		search_calls:        C.uint32_t(t.SearchCalls),
		low_quality_calls:   C.uint32_t(t.LowQualityCalls),
		refinement_steps:    C.uint32_t(t.RefinementSteps),
		refinement_bytes:    C.uint32_t(t.RefinementBytes),
		convergent_tools:    C.uint32_t(t.ConvergentTools),
		reliable_rate:       C.double(orZero(t.ReliableRate)),
		has_reliable_rate:   t.ReliableRate != nil,
		high_quality:        C.double(orZero(t.HighQuality)),
		has_high_quality:    t.HighQuality != nil,
		low_quality:         C.double(orZero(t.LowQuality)),
		has_low_quality:     t.LowQuality != nil,
		refinement_gain:     C.double(orZero(t.RefinementGain)),
		has_refinement_gain: t.RefinementGain != nil,
	})
}
