package sig_test

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"libsig.example/sig"
)

func newGuard(t *testing.T, options *sig.GuardOptions) *sig.Guard {
	guard := must(sig.NewGuard(options))
	t.Cleanup(func() { guard.Close() })
	return guard
}

func readCall(response, id string) sig.GuardCall {
	return sig.GuardCall{Tool: heap("read"), Args: []byte(`{"path":"a"}`), Response: heap(response), ID: heap(id)}
}

var hello = sig.Result{Text: heap("hello")}

// play does what a host does with one call.
func play(guard *sig.Guard, call sig.GuardCall, result sig.Result) sig.Verdict {
	if ruling := must(guard.Check(call)); ruling != nil {
		return ruling.Verdict
	}
	if must(guard.Observe(call, result)) != "" {
		return sig.VerdictWarn
	}
	return sig.VerdictProceed
}

func repeat(guard *sig.Guard, call sig.GuardCall, result sig.Result, times int) string {
	var verdicts []string
	for range times {
		verdicts = append(verdicts, play(guard, call, result).String())
	}
	return strings.Join(verdicts, " ")
}

func TestAGuardClimbsTheLadderAsItsOptionsSay(t *testing.T) {
	call := readCall("", "")
	equal(t, repeat(newGuard(t, nil), call, hello, 6), "proceed proceed warn block block stop")
	equal(t, repeat(newGuard(t, &sig.GuardOptions{StopAfter: 1}), call, hello, 5), "proceed proceed warn block stop")
	fails(t, errorOf(sig.NewGuard(&sig.GuardOptions{Masks: []string{"("}})), sig.ErrInvalidArgument)
}

func TestOnlyAStopHasAMessageForTheUser(t *testing.T) {
	guard, call := newGuard(t, &sig.GuardOptions{StopAfter: 1}), readCall("", "")
	repeat(guard, call, hello, 3)
	block, stop := must(guard.Check(call)), must(guard.Check(call))
	equal(t, *block, sig.Ruling{Verdict: sig.VerdictBlock, Rule: "repeat", Count: 3, Message: block.Message})
	contains(t, block.Message, `read {"path":"a"}`)
	equal(t, stop.MessageForUser != "" && stop.MessageForUser != stop.Message, true)

	h := newHost(t).tool("read", sig.EffectRead, echo)
	for range 5 {
		h.dispatch("read {}")
	}
	equal(t, h.dispatch("read {}").Rulings[0].MessageForUser, stop.MessageForUser)
}

func TestParallelCallsOfOneResponseClimbOneStep(t *testing.T) {
	guard := newGuard(t, nil)
	for response, want := range []string{"proceed", "proceed", "warn", "block", "block", "stop"} {
		verdicts := make([]sig.Verdict, 16)
		var group sync.WaitGroup
		for i := range verdicts {
			group.Add(1)
			go func() {
				defer group.Done()
				verdicts[i] = play(guard, readCall(strconv.Itoa(response), strconv.Itoa(i)), hello)
				check(must(sig.RestoreGuard(must(guard.Snapshot()))).Close())
			}()
		}
		group.Wait()
		strongest := sig.VerdictProceed
		for _, verdict := range verdicts {
			strongest = max(strongest, verdict)
		}
		equal(t, strongest.String(), want)
	}
}

func TestAGuardReadsPartsAndState(t *testing.T) {
	for name, resultOf := range map[string]func([]byte) sig.Result{
		"state": func(data []byte) sig.Result { return sig.Result{Text: "done", State: data} },
		"parts": func(data []byte) sig.Result {
			return sig.Result{Parts: []sig.Part{{Data: []byte("screen")}, {Data: data, MediaType: heap("image/png")}}}
		},
	} {
		t.Run(name, func(t *testing.T) {
			guard := newGuard(t, nil)
			equal(t, repeat(guard, readCall("", ""), resultOf([]byte("first")), 2), "proceed proceed")
			equal(t, repeat(guard, readCall("", ""), resultOf([]byte("second")), 4), "proceed proceed warn block")
		})
	}
}

func TestAGuardReadsEffectAndStatus(t *testing.T) {
	guard, pay := newGuard(t, nil), sig.GuardCall{Tool: "pay", Effect: sig.EffectExternal}
	equal(t, repeat(guard, pay, sig.Result{Status: sig.StatusRefused, Text: "not approved"}, 1), "proceed")
	equal(t, repeat(guard, pay, sig.Result{Status: sig.StatusOutcomeUnknown, Text: "timed out"}, 1), "proceed")
	equal(t, repeat(guard, pay, sig.Result{Text: "paid"}, 2), "warn block")
}

func TestAGuardReadsTimeAndDuration(t *testing.T) {
	guard := newGuard(t, nil)
	poll := func(minute int64, duration time.Duration) sig.Verdict {
		call := sig.GuardCall{Tool: "status", Effect: sig.EffectPoll, Time: time.Unix(60*minute, 0)}
		return play(guard, call, sig.Result{Text: "queued", Duration: duration})
	}
	equal(t, poll(0, 0), sig.VerdictProceed)
	equal(t, poll(40, 0), sig.VerdictProceed)
	equal(t, poll(50, 10*time.Minute), sig.VerdictWarn)
}

func TestAGuardLeavesOutIgnoredArguments(t *testing.T) {
	fourthVerdict := func(ignored ...string) (verdict sig.Verdict) {
		guard := newGuard(t, nil)
		for _, why := range []string{"look", "be sure", "once more", "last time"} {
			call := sig.GuardCall{Tool: "read", Args: fmt.Appendf(nil, `{"why":%q}`, why), IgnoredArguments: ignored}
			verdict = play(guard, call, hello)
		}
		return verdict
	}
	equal(t, fourthVerdict() < sig.VerdictBlock, true)
	equal(t, fourthVerdict(heap("/other"), heap("/why")), sig.VerdictBlock)
}

func TestAGuardRefusesBadInputAndCountsNoneOfIt(t *testing.T) {
	guard := newGuard(t, nil)
	for cause, spoil := range map[string]func(*sig.GuardCall){
		"why":  func(call *sig.GuardCall) { call.IgnoredArguments = []string{"why"} },
		"Time": func(call *sig.GuardCall) { call.Time = time.Unix(-1, 0) },
		"99":   func(call *sig.GuardCall) { call.Effect = 99 },
	} {
		call := readCall("", "")
		spoil(&call)
		for _, err := range []error{errorOf(guard.Check(call)), errorOf(guard.Observe(call, hello))} {
			fails(t, err, sig.ErrInvalidArgument)
			contains(t, fmt.Sprint(err), cause)
		}
	}
	fails(t, errorOf(guard.Observe(readCall("", ""), sig.Result{Text: "hello", Duration: -1})), sig.ErrInvalidArgument)
	fails(t, errorOf(sig.RestoreGuard([]byte("{}"))), sig.ErrFormat)
	equal(t, repeat(guard, readCall("", ""), hello, 3), "proceed proceed warn")
}

func TestAGuardThatIsClosedOrNilFailsEveryUse(t *testing.T) {
	closed := newGuard(t, nil)
	check(closed.Close())
	for guard, kind := range map[*sig.Guard]error{closed: sig.ErrClosed, {}: sig.ErrClosed, nil: sig.ErrInvalidArgument} {
		fails(t, errorOf(guard.Check(readCall("", ""))), kind)
		fails(t, errorOf(guard.Observe(readCall("", ""), hello)), kind)
		fails(t, errorOf(guard.Snapshot()), kind)
		fails(t, guard.NoteUserMessage(), kind)
		fails(t, guard.NoteCompaction(), kind)
		check(guard.Close())
	}
}

func TestAGuardMayBeClosedWhileItIsUsed(t *testing.T) {
	guard := newGuard(t, nil)
	var started, ended sync.WaitGroup
	for range 4 {
		started.Add(1)
		ended.Add(1)
		go func() {
			defer ended.Done()
			use := func() error {
				return errors.Join(errorOf(guard.Check(readCall("", ""))), errorOf(guard.Observe(readCall("", ""), hello)))
			}
			err := use()
			started.Done()
			for err == nil {
				err = use()
			}
			fails(t, err, sig.ErrClosed)
		}()
	}
	started.Wait()
	check(guard.Close())
	ended.Wait()
}

// The arguments lie in an object that also holds pointers, which cgo refuses if they are lent carelessly.
func TestCheckAndObserveAllocateNothingForACallThatMayRun(t *testing.T) {
	holder := &struct {
		args  [8]byte
		guard *sig.Guard
	}{guard: newGuard(t, &sig.GuardOptions{Exempt: []string{"read"}})}
	call := readCall("response", "")
	call.Args, call.Time = append(holder.args[:0], "{}"...), time.Unix(1, 0)
	equal(t, testing.AllocsPerRun(20, func() { play(holder.guard, call, hello) }), 0)
}
