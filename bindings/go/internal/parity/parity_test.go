package parity

import (
	"bytes"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"libsig.example/sig"
	"libsig.example/sig/guard"
)

func TestTheConstantsAreTheSame(t *testing.T) {
	native := []any{
		sig.EffectUnknown, sig.EffectRead, sig.EffectWrite, sig.EffectExternal, sig.EffectPoll,
		sig.StatusOK, sig.StatusError, sig.StatusTransientError, sig.StatusCancelled, sig.StatusOutcomeUnknown, sig.StatusRefused,
		sig.VerdictProceed, sig.VerdictWarn, sig.VerdictBlock, sig.VerdictStop, uint32(sig.Off),
		sig.ErrInvalidArgument, sig.ErrInvalidJSON, sig.ErrLimit, sig.ErrFormat, sig.ErrUnsupported, sig.ErrInternal, sig.ErrClosed,
	}
	pure := []any{
		guard.EffectUnknown, guard.EffectRead, guard.EffectWrite, guard.EffectExternal, guard.EffectPoll,
		guard.StatusOK, guard.StatusError, guard.StatusTransientError, guard.StatusCancelled, guard.StatusOutcomeUnknown, guard.StatusRefused,
		guard.VerdictProceed, guard.VerdictWarn, guard.VerdictBlock, guard.VerdictStop, uint32(guard.Off),
		guard.ErrInvalidArgument, guard.ErrInvalidJSON, guard.ErrLimit, guard.ErrFormat, guard.ErrUnsupported, guard.ErrInternal, guard.ErrClosed,
	}
	alike(t, "the constants", fmt.Sprintf("%d %[1]v", native), fmt.Sprintf("%d %[1]v", pure), nil, nil)
}

func TestTheVectorsGetTheirSignatures(t *testing.T) {
	vectors := readLines[struct {
		Name, Tool, Args, Signature string
		Invalid                     bool
	}](t, ownData+"/signatures.jsonl")
	if len(vectors) == 0 {
		t.Fatal("there are no vectors")
	}
	for _, vector := range vectors {
		signAlike(t, vector.Name, vector.Tool, []byte(vector.Args))
		if !vector.Invalid {
			signature := must(guard.Signature(vector.Tool, []byte(vector.Args)))
			alike(t, vector.Name, vector.Signature, fmt.Sprintf("%016x", signature), nil, nil)
		}
	}
	signAlike(t, "arguments past the limit", "t", bytes.Repeat([]byte(" "), 17<<20))
}

func TestEveryByteInEveryPlaceOfAStringIsSignedAlike(t *testing.T) {
	for place := range 20 {
		for value := range 256 {
			args := []byte(`"` + strings.Repeat("n", 40) + `"`)
			args[1+place] = byte(value)
			signAlike(t, fmt.Sprintf("%q", args), "t", args)
		}
	}
}

func TestJSONTestSuiteAndRFC8785AreSignedAlike(t *testing.T) {
	for _, name := range []string{"vectors/JSONTestSuite.tar.xz", "vectors/jcs"} {
		for _, path := range filesIn(t, shared(t, name), ".json") {
			signAlike(t, path, "t", must(os.ReadFile(path)))
		}
	}
}

// playAll returns the number of calls. A comparison of guards that never act would show little, so they must warn.
func playAll(t *testing.T, folder string, options guard.GuardOptions) (calls int) {
	var warnings int
	for _, path := range filesIn(t, folder, ".jsonl") {
		w := newTwins(t, path, options)
		calls += w.play(readLines[line](t, path))
		warnings += w.verdicts[guard.VerdictWarn]
		w.pure.Close()
	}
	if warnings == 0 {
		t.Errorf("nothing in %s got a warning with %+v", folder, options)
	}
	return calls
}

func TestTheCasesAreJudgedAlikeWithEachOption(t *testing.T) {
	for _, options := range []guard.GuardOptions{
		{},
		{WarnOnly: true, StopAfter: guard.Off},
		{StopAfter: 1, MaxRounds: 12, Thresholds: []guard.Thresholds{{Rule: "repeat", Warn: guard.Off, Block: 2}}},
		{Masks: []string{`\d+`, `(?i)^error.*$`}, Exempt: []string{"read*"}},
	} {
		playAll(t, ownData+"/cases", options)
	}
}

func TestTheSharedCasesAreJudgedAlike(t *testing.T) {
	playAll(t, shared(t, "cases"), guard.GuardOptions{})
	playAll(t, shared(t, "reports"), guard.GuardOptions{})
}

func TestTheCorpusIsSignedAndJudgedAlike(t *testing.T) {
	for name, calls := range map[string]int{"runs": 32_118, "more-runs": 14_304} {
		alike(t, "the calls of "+name, calls, playAll(t, shared(t, "corpus/"+name+".tar.xz"), guard.GuardOptions{}), nil, nil)
	}
}

func TestWhatTracesLackIsJudgedAlike(t *testing.T) {
	w := newTwins(t, "parts, durations and ignored arguments", guard.GuardOptions{})
	for i := range 12 {
		call := guard.GuardCall{
			Tool: "look\xff", Args: fmt.Appendf(nil, `{"why":%d}`, i), IgnoredArguments: []string{"/other", "/why"},
			Time: time.Unix(int64(i), 0),
		}
		w.check(call)
		parts := []guard.Part{{Data: []byte("screen \xff")}, {Data: []byte{byte(min(i, 3))}, MediaType: "image/png"}}
		w.observe(call, guard.Result{Parts: parts, Duration: time.Duration(i) * time.Minute})
		w.swap()
	}
	alike(t, "the guard acted", true, len(w.verdicts) > 0, nil, nil)
}

// The core has a small stack, which the deepest input that libsig takes must fit.
func TestTheDeepestInputIsTreatedAlike(t *testing.T) {
	nest := func(open, inner, end string, depth int) string {
		return strings.Repeat(open, depth) + inner + strings.Repeat(end, depth)
	}
	masks := []string{nest("(", "a", ")", 249), nest("(?:b|c", "a", ")+", 60), nest("(", "a", ")*", 124), nest("[^b", "a", "]", 120)}
	w := newTwins(t, "deep input", guard.GuardOptions{Masks: masks, WarnOnly: true})
	for _, depth := range []int{127, 128, 129, 1000} {
		for _, text := range []string{nest("[", "1", "]", depth), nest(`{"b":1,"a":`, "1", "}", depth)} {
			signAlike(t, "deep arguments", "t", []byte(text))
			call := guard.GuardCall{Tool: "t", Args: []byte(text), IgnoredArguments: []string{strings.Repeat("/a", 127)}, Time: time.Unix(1, 0)}
			for range 4 {
				w.check(call)
				w.observe(call, guard.Result{Text: text})
			}
			_, nativeErr := sig.RestoreGuard([]byte(text))
			_, pureErr := guard.RestoreGuard([]byte(text))
			alike(t, "a deep snapshot", nil, nil, nativeErr, pureErr)
		}
	}
	w.swap()
}

func TestAStoredSnapshotIsRestoredAlike(t *testing.T) {
	stored := must(os.ReadFile(ownData + "/guard-snapshot-v1.json"))
	w := newTwins(t, "the stored snapshot", guard.GuardOptions{})
	w.native.Close()
	w.native, w.pure = must(sig.RestoreGuard(stored)), must(guard.RestoreGuard(stored))
	w.swap()

	newer := bytes.Replace(stored, []byte(`"version":1`), []byte(`"version":999`), 1)
	for _, damaged := range [][]byte{newer, stored[:len(stored)/2], nil} {
		_, nativeErr := sig.RestoreGuard(damaged)
		_, pureErr := guard.RestoreGuard(damaged)
		alike(t, "a damaged snapshot", true, pureErr != nil, nativeErr, pureErr)
	}
}
