package sig

// #include <sig.h>
import "C"

import "time"

// Effectiveness is one tool's statistics, over the calls that ran and answered.
type Effectiveness struct {
	Tool      string
	Uses      uint64
	Successes uint64
	// Scored is the number of successes that had a quality.
	Scored        uint64
	TotalDuration time.Duration
	// MeanQuality is that of the scored successes, or 0.5 if there is none.
	MeanQuality float64

	// Reliable is 3 or more uses and a success rate over 0.7. It and the fields below are ignored going in.
	Reliable     bool
	MeanDuration time.Duration
	SuccessRate  float64
	// Score is 0.6 * SuccessRate + 0.4 * MeanQuality, or 0.5 if the tool has not been used.
	Score float64
}

func (e Effectiveness) native(f *frame) C.sig_effectiveness {
	return C.sig_effectiveness{
		struct_size:       C.sizeof_sig_effectiveness,
		tool:              str(e.Tool, f),
		uses:              C.uint64_t(e.Uses),
		successes:         C.uint64_t(e.Successes),
		scored:            C.uint64_t(e.Scored),
		total_duration_us: f.micros("TotalDuration", e.TotalDuration),
		mean_quality:      C.double(e.MeanQuality),
	}
}

func goEffectiveness(e C.sig_effectiveness) Effectiveness {
	return Effectiveness{
		Tool:          goString(e.tool),
		Uses:          uint64(e.uses),
		Successes:     uint64(e.successes),
		Scored:        uint64(e.scored),
		TotalDuration: goDuration(e.total_duration_us),
		MeanQuality:   float64(e.mean_quality),
		Reliable:      bool(e.reliable),
		MeanDuration:  goDuration(e.mean_duration_us),
		SuccessRate:   float64(e.success_rate),
		Score:         float64(e.score),
	}
}

// Effectiveness returns one tool's statistics. An unused tool has no uses, and a score of 0.5.
func (c *Context) Effectiveness(tool string) (Effectiveness, error) {
	return get(func(f *frame) Effectiveness {
		out := C.sig_effectiveness{struct_size: C.sizeof_sig_effectiveness}
		f.check(C.sig_context_effectiveness(c.in(f), str(tool, f), &out, &f.detail))
		return goEffectiveness(out)
	})
}

// EffectivenessTable returns every used tool's statistics, sorted by name.
func (c *Context) EffectivenessTable() ([]Effectiveness, error) {
	return get(func(f *frame) []Effectiveness {
		var list *C.sig_list
		f.check(C.sig_context_effectiveness_table(c.in(f), &list, &f.detail))
		return takeList(list, func(i C.size_t) Effectiveness {
			row := C.sig_effectiveness{struct_size: C.sizeof_sig_effectiveness}
			f.check(C.sig_list_effectiveness(list, i, &row, &f.detail))
			return goEffectiveness(row)
		})
	})
}

// SetEffectivenessTable replaces all statistics, as with those of an earlier session. On an error nothing changes.
func (c *Context) SetEffectivenessTable(rows []Effectiveness) error {
	return do(func(f *frame) C.sig_status {
		first, count := array(f, rows, Effectiveness.native)
		return C.sig_context_set_effectiveness_table(c.in(f), first, count, &f.detail)
	})
}

// SuggestFallback returns the best-scoring tool of view with a success rate over 0.7, other than failed and the last 3
// used, or "" if there is none. Nothing is run.
func (c *Context) SuggestFallback(failed string, view *View) (string, error) {
	return get(func(f *frame) string {
		var out *C.sig_text
		f.check(C.sig_context_suggest_fallback(c.in(f), lendString(failed), view.in(f), &out, &f.detail))
		return takeText(out, goString)
	})
}
