package parity

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"testing"
	"time"

	"libsig.example/sig"
	"libsig.example/sig/guard"
)

// describe shows an error of either package.
func describe(err error) string {
	var native *sig.Error
	var pure *guard.Error
	switch {
	case errors.As(err, &native):
		return fmt.Sprint(native.Kind, native.Offset, native)
	case errors.As(err, &pure):
		return fmt.Sprint(pure.Kind, pure.Offset, pure)
	}
	return fmt.Sprint(err)
}

func alike(t *testing.T, what string, native, pure any, nativeErr, pureErr error) {
	t.Helper()
	if !reflect.DeepEqual(native, pure) || describe(nativeErr) != describe(pureErr) {
		t.Fatalf("%s\nnative: %+v, %s\npure:   %+v, %s", what, native, describe(nativeErr), pure, describe(pureErr))
	}
}

func signAlike(t *testing.T, what, tool string, args []byte) {
	t.Helper()
	native, nativeErr := sig.Signature(tool, args)
	pure, pureErr := guard.Signature(tool, args)
	alike(t, what, native, pure, nativeErr, pureErr)
}

// twins are a guard of each package. They are told the same, and must answer the same.
type twins struct {
	t      *testing.T
	name   string
	native *sig.Guard
	pure   *guard.Guard
	// verdicts counts what they answered.
	verdicts map[guard.Verdict]int
}

func newTwins(t *testing.T, name string, options guard.GuardOptions) *twins {
	nativeOptions := sig.GuardOptions{
		StopAfter: options.StopAfter, MaxRounds: options.MaxRounds, WarnOnly: options.WarnOnly,
		Exempt: options.Exempt, Masks: options.Masks,
	}
	for _, thresholds := range options.Thresholds {
		nativeOptions.Thresholds = append(nativeOptions.Thresholds, sig.Thresholds(thresholds))
	}
	w := &twins{t, name, must(sig.NewGuard(&nativeOptions)), must(guard.NewGuard(&options)), map[guard.Verdict]int{}}
	t.Cleanup(func() { w.native.Close() })
	return w
}

func nativeCall(call guard.GuardCall) sig.GuardCall {
	return sig.GuardCall{
		Tool: call.Tool, Args: call.Args, ID: call.ID, Response: call.Response, Effect: sig.Effect(call.Effect),
		Time: call.Time, IgnoredArguments: call.IgnoredArguments,
	}
}

func (w *twins) check(call guard.GuardCall) {
	native, nativeErr := w.native.Check(nativeCall(call))
	pure, pureErr := w.pure.Check(call)
	var want *guard.Ruling
	if native != nil {
		want = &guard.Ruling{
			Verdict: guard.Verdict(native.Verdict), Rule: native.Rule, Count: native.Count, Message: native.Message,
			MessageForUser: native.MessageForUser,
		}
		w.verdicts[want.Verdict]++
	}
	alike(w.t, w.name+": checking "+call.ID, want, pure, nativeErr, pureErr)
}

func (w *twins) observe(call guard.GuardCall, result guard.Result) {
	nativeResult := sig.Result{Status: sig.Status(result.Status), Text: result.Text, State: result.State, Duration: result.Duration}
	for _, part := range result.Parts {
		nativeResult.Parts = append(nativeResult.Parts, sig.Part(part))
	}
	native, nativeErr := w.native.Observe(nativeCall(call), nativeResult)
	pure, pureErr := w.pure.Observe(call, result)
	alike(w.t, w.name+": observing "+call.ID, native, pure, nativeErr, pureErr)
	if pure != "" {
		w.verdicts[guard.VerdictWarn]++
	}
}

// swap lets each go on from the other's snapshot.
func (w *twins) swap() {
	native, pure := must(w.native.Snapshot()), must(w.pure.Snapshot())
	alike(w.t, w.name+": the snapshot", string(native), string(pure), nil, nil)
	w.native.Close()
	w.native, w.pure = must(sig.RestoreGuard(pure)), must(guard.RestoreGuard(native))
}

// play replays a trace, and swaps halfway and at the end. A turn's calls are all checked before the first is observed.
func (w *twins) play(trace []line) (calls int) {
	var results []func()
	var response int
	endTurn := func() {
		for _, observe := range results {
			observe()
		}
		results, response = nil, response+1
	}
	for i, line := range trace {
		if i == 0 || line.Turn == nil || !bytes.Equal(line.Turn, trace[i-1].Turn) {
			endTurn()
		}
		switch line.Event {
		case "":
			call := line.call(i, response)
			signAlike(w.t, w.name+": signing "+call.ID, call.Tool, call.Args)
			w.check(call)
			if line.Result != nil {
				results = append(results, func() { w.observe(call, line.result()) })
			}
			calls++
		case "user":
			alike(w.t, w.name, nil, nil, w.native.NoteUserMessage(), w.pure.NoteUserMessage())
		default:
			alike(w.t, w.name, nil, nil, w.native.NoteCompaction(), w.pure.NoteCompaction())
		}
		if i == len(trace)/2 {
			w.swap()
		}
	}
	endTurn()
	w.swap()
	return calls
}

func (l line) call(id, response int) guard.GuardCall {
	call := guard.GuardCall{
		Tool: l.Tool, Args: textOf(l.Args), ID: strconv.Itoa(id), Response: strconv.Itoa(response),
		Time: time.UnixMilli(int64(l.TimeMs)),
	}
	for effect := range guard.EffectPoll + 1 {
		if sig.Effect(effect).String() == l.Effect {
			call.Effect = effect
		}
	}
	return call
}

func (l line) result() guard.Result {
	result := guard.Result{Text: string(textOf(l.Result)), State: textOf(l.State)}
	switch {
	case l.TimedOut:
		result.Status = guard.StatusOutcomeUnknown
	case l.Transient:
		result.Status = guard.StatusTransientError
	case l.IsError:
		result.Status = guard.StatusError
	}
	return result
}
