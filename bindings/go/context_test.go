package sig_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"time"

	"libsig.example/sig"
)

func TestInvocations(t *testing.T) {
	first := must(sig.NewInvocation(heap("read"), []byte("{}"), heap("session")))
	retry := must(first.Retry())
	child := must(retry.Child(heap("grep"), []byte("1")))
	equal(t, retry, sig.Invocation{
		ID: retry.ID, RetryOf: first.ID, Tool: "read", Args: first.Args, SessionID: "session", Attempt: 2,
		Created: retry.Created,
	})
	equal(t, child, sig.Invocation{
		ID: child.ID, Parent: retry.ID, Tool: "grep", Args: []byte("1"), SessionID: "session", Attempt: 1,
		Created: child.Created,
	})
	equal(t, []bool{first.ID.IsZero(), first.ID == retry.ID, first.IsRetry(), retry.IsNested()}, make([]bool, 4))
	equal(t, retry.IsRetry() && child.IsNested(), true)

	equal(t, sig.Invocation{Created: time.Now().Add(-time.Hour)}.Elapsed() >= time.Hour, true)
	equal(t, sig.Invocation{Created: time.Now().Add(time.Hour)}.Elapsed(), 0)
}

func TestAnIDSerialisesAsAString(t *testing.T) {
	const text = `"123e4567-e89b-42d3-a456-426614174000"`
	var id sig.InvocationID
	check(json.Unmarshal([]byte(text), &id))
	equal(t, string(must(json.Marshal(id))), text)
	equal(t, id.Short(), "123e4567")
	fails(t, json.Unmarshal([]byte(`"123"`), &id), sig.ErrInvalidArgument)

	var none sig.InvocationID
	check(json.Unmarshal(must(json.Marshal(none)), &id))
	equal(t, id, none)
}

func TestARecordComesBackWhole(t *testing.T) {
	conversation := newHost(t).with(sig.ContextOptions{Tuning: sig.Tuning{ExcerptBytes: 4}}).conversation
	invocation := must(sig.NewInvocation(heap("search"), []byte(`{"q":1}`), heap("s")))
	invocation.Created = time.UnixMilli(0)
	metadata := &sig.Metadata{Confidence: ptr(1.0), Relevance: ptr(1.0)}
	result := sig.Result{Text: heap("three hits"), Duration: time.Second, Metadata: metadata}
	check(conversation.Record(invocation, sig.EffectRead, result))
	result.Duration = -1
	fails(t, conversation.Record(invocation, sig.EffectRead, result), sig.ErrInvalidArgument)

	history := must(conversation.History())
	equal(t, history, []sig.Record{{
		Invocation: invocation, Effect: sig.EffectRead, Quality: ptr(0.8), Digest: history[0].Digest, Excerpt: "thre",
		Time: time.UnixMilli(1000), Duration: time.Second, Metadata: metadata,
	}})
	equal(t, must(conversation.HighPerformingTools(5)), []string{"search"})
	fails(t, errorOf(conversation.RecentTools(-1)), sig.ErrInvalidArgument)
}

func TestTheEffectivenessTableCanBeReplaced(t *testing.T) {
	conversation := newHost(t).conversation
	row := sig.Effectiveness{Tool: heap("t"), Uses: 4, Successes: 3, Scored: 2, TotalDuration: time.Second}
	check(conversation.SetEffectivenessTable([]sig.Effectiveness{row}))
	fails(t, conversation.SetEffectivenessTable([]sig.Effectiveness{{Tool: "u", Successes: 1}}), sig.ErrInvalidArgument)

	row.Reliable, row.MeanDuration, row.SuccessRate = true, 250*time.Millisecond, 0.75
	row.Score = 0.6 * row.SuccessRate
	equal(t, must(conversation.EffectivenessTable()), []sig.Effectiveness{row})
	equal(t, must(conversation.Effectiveness(heap("t"))), row)
	equal(t, must(conversation.Effectiveness("unused")).Score, 0.5)
}

func TestEveryOptionReachesTheSnapshot(t *testing.T) {
	h := newHost(t).with(sig.ContextOptions{
		SessionID: heap("s"), Task: heap("mend it"), UnknownAsRead: true,
		Tuning: sig.Tuning{
			HistorySize: 41, ExcerptBytes: 42, MaxTools: 43, MaxPatterns: 44, RedundancyWindow: 5, FallbackWindow: 6,
			PatternWindow: 17, ReliableUses: 8, SearchCalls: 9, LowQualityCalls: 10, RefinementSteps: 11,
			RefinementBytes: 12, ConvergentTools: 13,
			ReliableRate: ptr(0.1), HighQuality: ptr(0.2), LowQuality: ptr(0.0), RefinementGain: ptr(0.4),
		},
	})
	snapshot := must(h.conversation.Snapshot())
	var saved struct {
		Options struct {
			UnknownAsRead bool `json:"unknown_as_read"`
			Tuning        map[string]float64
		}
	}
	check(json.Unmarshal(snapshot, &saved))
	equal(t, saved.Options.UnknownAsRead, true)
	equal(t, saved.Options.Tuning, map[string]float64{
		"history_size": 41, "excerpt_bytes": 42, "max_tools": 43, "max_patterns": 44, "redundancy_window": 5,
		"fallback_window": 6, "pattern_window": 17, "reliable_uses": 8, "search_calls": 9, "low_quality_calls": 10,
		"refinement_steps": 11, "refinement_bytes": 12, "convergent_tools": 13,
		"reliable_rate": 0.1, "high_quality": 0.2, "low_quality": 0, "refinement_gain": 0.4,
	})

	restored := must(sig.RestoreContext(snapshot))
	defer restored.Close()
	equal(t, []string{restored.SessionID(), restored.Task()}, []string{"s", "mend it"})
	fails(t, errorOf(sig.RestoreContext(snapshot[:len(snapshot)/2])), sig.ErrFormat)
}

// ladder repeats one call, and returns the first letter of each round's verdict.
func (h *host) ladder(rounds int) (verdicts string) {
	for range rounds {
		verdicts += h.dispatch("echo").Verdict.String()[:1]
	}
	return verdicts
}

func TestGuardOptions(t *testing.T) {
	h := newHost(t).tool("echo", sig.EffectRead, echo)
	repeatRulesOff := each([]string{"repeat", "no_progress"}, func(rule string) sig.Thresholds {
		return sig.Thresholds{Rule: rule, Warn: sig.Off, Block: sig.Off}
	})
	for _, test := range []struct {
		guard sig.GuardOptions
		want  string
	}{
		{sig.GuardOptions{}, "ppwbbs"},
		{sig.GuardOptions{StopAfter: 1}, "ppwbss"},
		{sig.GuardOptions{StopAfter: sig.Off}, "ppwbbb"},
		{sig.GuardOptions{Exempt: []string{heap("ec*")}}, "pppppp"},
		{sig.GuardOptions{Thresholds: repeatRulesOff}, "pppppp"},
	} {
		equal(t, h.with(sig.ContextOptions{Guard: test.guard}).ladder(6), test.want)
	}
	warnOnly := h.with(sig.ContextOptions{Guard: sig.GuardOptions{WarnOnly: true}}).ladder(6)
	equal(t, strings.Trim(warnOnly, "pw") == "" && warnOnly[2] == 'w', true)
	equal(t, h.with(sig.ContextOptions{Guard: sig.GuardOptions{MaxRounds: 2}}).ladder(3)[2], 's')

	for _, guard := range []sig.GuardOptions{{Masks: []string{"("}}, {Thresholds: []sig.Thresholds{{Rule: "no such"}}}} {
		fails(t, errorOf(sig.NewContext(&sig.ContextOptions{Guard: guard})), sig.ErrInvalidArgument)
	}
}

func TestARulingNamesItsRuleAndEvidence(t *testing.T) {
	h := newHost(t).tool("echo", sig.EffectRead, echo)
	h.ladder(2)
	outcome := h.dispatch("echo")
	ruling := outcome.Rulings[0]
	equal(t, []int{ruling.Call, ruling.Count, int(ruling.Verdict)}, []int{0, 3, int(sig.VerdictWarn)})
	equal(t, slices.Contains(must(sig.GuardRules()), ruling.Rule) && ruling.Message != "", true)
	contains(t, outcome.Notice, ruling.Message)
}

func TestAUserMessageOrACompactionMakesARepeatNew(t *testing.T) {
	for _, note := range []func(*sig.Context) error{(*sig.Context).NoteUserMessage, (*sig.Context).NoteCompaction} {
		h := newHost(t).tool("echo", sig.EffectRead, echo)
		h.ladder(2)
		check(note(h.conversation))
		equal(t, h.ladder(1), "p")
	}
}

func TestTheGuardsOptionsChangeOnALiveContext(t *testing.T) {
	h := newHost(t).tool("t", sig.EffectRead, echo)
	options := sig.GuardOptions{
		StopAfter: sig.Off, MaxRounds: 1, Thresholds: []sig.Thresholds{{Rule: heap("no_progress"), Warn: 7, Block: 9}},
		Exempt: []string{heap("poll_*")}, Masks: []string{heap(`\d+`)},
	}
	check(h.conversation.SetGuardOptions(&options))
	fails(t, h.conversation.SetGuardOptions(&sig.GuardOptions{Masks: []string{"("}}), sig.ErrInvalidArgument)
	equal(t, must(h.conversation.GuardOptions()), options)
	h.dispatch("t 1")
	equal(t, h.dispatch("t 2").Verdict, sig.VerdictStop)
	check(h.conversation.SetGuardOptions(nil))
	equal(t, statuses(h.dispatch("t 3")), "ok")
}
