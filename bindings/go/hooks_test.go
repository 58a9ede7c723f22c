package sig_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"testing"

	"libsig.example/sig"
)

func hooked(hooks sig.Hooks) sig.RoundOptions { return sig.RoundOptions{Hooks: &hooks} }

func TestTheGateAllowsRefusesAndChangesCalls(t *testing.T) {
	answers := map[string]sig.GateAnswer{
		"2": {Action: sig.GateRefuse, Reason: heap("not today")},
		"3": {Args: []byte("33")},
		"4": {Args: []byte{}},
		"5": {Args: []byte("{")},
		"6": {Action: 99},
		"7": {Action: sig.GateHold},
	}
	gate := func(call sig.PlannedCall) sig.GateAnswer { return answers[string(call.Invocation.Args)] }
	outcome := newHost(t).tool("t", sig.EffectRead, echo).
		dispatchWith(background, hooked(sig.Hooks{Gate: gate}), "t 1", "t 2", "t 3", "t 4", "t 5", "t 6", "t 7")
	equal(t, statuses(outcome), "ok refused ok ok refused refused cancelled")
	equal(t, outcome.Calls[1].Refusal, sig.RefusalHost)
	contains(t, outcome.Results[1].Text, "not today")
	equal(t, texts(outcome)[2:4], []string{"33", "{}"})
	equal(t, outcome.Calls[6].Held, false)
}

func TestOnlyAnOverrideLiftsABlock(t *testing.T) {
	h := newHost(t).tool("t", sig.EffectRead, echo).with(sig.ContextOptions{Guard: sig.GuardOptions{StopAfter: sig.Off}})
	for range 3 {
		h.dispatch("t")
	}
	var rulings []sig.Verdict
	answering := func(action sig.GateAction) sig.RoundOptions {
		return hooked(sig.Hooks{
			Gate: func(sig.PlannedCall) sig.GateAnswer { return sig.GateAnswer{Action: action} },
			Observer: func(e sig.Event) {
				if e.Kind == sig.EventRuling {
					rulings = append(rulings, e.Ruling.Verdict)
				}
			},
		})
	}
	equal(t, statuses(h.dispatchWith(background, answering(sig.GateAllow), "t")), "refused")
	equal(t, rulings, []sig.Verdict{sig.VerdictBlock})
	equal(t, statuses(h.dispatchWith(background, answering(sig.GateOverride), "t")), "ok")
}

func TestAFailingHookCostsNoCallItsResult(t *testing.T) {
	for _, fail := range []func(){func() { panic("boom") }, runtime.Goexit} {
		h := newHost(t).tool("t", sig.EffectWrite, echo)
		gate := func(sig.PlannedCall) (_ sig.GateAnswer) { fail(); return }
		outcome := h.dispatchWith(background, hooked(sig.Hooks{Gate: gate}), "t 1")
		equal(t, statuses(outcome), "refused")
		contains(t, outcome.Results[0].Text, "the host failed")

		rewrite := func(sig.PlannedCall, sig.Result) (_ sig.Result) { fail(); return }
		outcome = h.dispatchWith(background, hooked(sig.Hooks{Rewriter: rewrite}), "t 2")
		equal(t, statuses(outcome), "ok")
		contains(t, outcome.Results[0].Text, "left out")

		heard := 0
		outcome = h.dispatchWith(background, hooked(sig.Hooks{Observer: func(sig.Event) { heard++; fail() }}), "t 3")
		equal(t, fmt.Sprint(texts(outcome), heard), "[3] 3")
	}
}

func TestTheObserverHearsOfEachCallInOrder(t *testing.T) {
	var heard []string
	observe := func(e sig.Event) {
		line := fmt.Sprint(e.Kind, " ", e.Index, " ", e.Call.ID)
		if e.Result != nil {
			line += " " + e.Result.Status.String()
		}
		heard = append(heard, line)
	}
	h := newHost(t).tool("t", sig.EffectRead, func(context.Context, *sig.Job) (sig.Result, error) {
		heard = append(heard, "the tool runs")
		return sig.Result{}, nil
	})
	options := hooked(sig.Hooks{Observer: observe})
	must(h.conversation.Dispatch(background, h.view(), []sig.Call{{ID: "a", Tool: "t"}, {ID: "b", Tool: "u"}}, &options))
	equal(t, heard, []string{
		"planned 0 a", "planned 1 b", "ended 1 b refused", "started 0 a", "the tool runs", "ended 0 a ok",
	})
}

func TestAnEndedEventTellsATimeout(t *testing.T) {
	var timedOut []bool
	options := hooked(sig.Hooks{Observer: func(e sig.Event) {
		if e.Kind == sig.EventEnded {
			timedOut = append(timedOut, e.TimedOut)
		}
	}})
	h := newHost(t).tool("echo", sig.EffectRead, echo)
	check(h.registry.Register(sig.Declaration{Name: "slow", Timeout: shortTimeout}, sig.ToolFunc(untilCancelled)))
	h.dispatchWith(background, options, "echo", "slow")
	equal(t, timedOut, []bool{false, true})
}

func TestTheObserverMayCallOffAStart(t *testing.T) {
	h := newHost(t).tool("write", sig.EffectWrite, mustNotRun(t))
	var round *sig.Round
	onStart := func(act func()) sig.RoundOptions {
		return hooked(sig.Hooks{Observer: func(e sig.Event) {
			if e.Kind == sig.EventStarted {
				act()
			}
		}})
	}
	round = h.plan(onStart(func() { check(round.Interrupt("the disk is full")) }), "write 1")
	must(round.Run(background))
	equal(t, statuses(must(round.Finish())), "cancelled")

	ctx, cancel := context.WithCancel(background)
	equal(t, statuses(h.dispatchWith(ctx, onStart(cancel), "write 2")), "outcome_unknown")
}

func TestHooksMayCallTheirRound(t *testing.T) {
	var round *sig.Round
	look := func() {
		round.Calls()
		round.Batches()
		contains(t, string(must(round.Snapshot())), "session")
	}
	h := newHost(t).tool("write", sig.EffectWrite, echo)
	round = h.open(hooked(sig.Hooks{
		Gate:     func(call sig.PlannedCall) sig.GateAnswer { look(); return holdWrites(call) },
		Rewriter: func(_ sig.PlannedCall, result sig.Result) sig.Result { look(); return result },
		Observer: func(e sig.Event) {
			look()
			if e.Kind == sig.EventPlanned {
				equal(t, round.Decide(e.Index, sig.GateAnswer{}), nil)
			} else if e.Kind == sig.EventEnded && e.Index == 0 {
				must(round.Add(calls("write 2")[0]))
				check(round.Seal())
			}
		},
	}))
	wait := runAside(background, round)
	must(round.Add(calls("write 1")[0]))
	equal(t, wait(), nil)
	equal(t, texts(must(round.Finish())), []string{"1", "2"})
}

func TestAHookMayFinishAndCloseTheRoundThatIsBeingFinished(t *testing.T) {
	var round *sig.Round
	var seen string
	round = newHost(t).tool("t", sig.EffectRead, echo).plan(hooked(sig.Hooks{Observer: func(e sig.Event) {
		if e.Kind == sig.EventEnded {
			seen = statuses(must(round.Finish()))
			round.Close()
		}
	}}), "t")
	outcome := must(round.Finish())
	equal(t, fmt.Sprint(seen, " ", statuses(outcome), " ", len(outcome.Calls)), "cancelled cancelled 1")
}

func TestARewrittenSecretIsKeptNowhere(t *testing.T) {
	const secret = "hunter2"
	leak := sig.Result{Text: "key=" + secret}
	failure := sig.Result{Status: sig.StatusTransientError, Text: leak.Text}
	ways := map[string]sig.ToolFunc{
		"a result": func(context.Context, *sig.Job) (sig.Result, error) { return leak, nil },
		"an MCP result": func(context.Context, *sig.Job) (sig.Result, error) {
			const content = `[{"type":"text","text":"key=hunter2"},{"type":"text","text":"a"}]`
			return sig.ParseMCPResult([]byte(`{"content":` + content + `}`))
		},
		"a result with a bad detail": func(context.Context, *sig.Job) (sig.Result, error) {
			return sig.Result{Text: leak.Text, Duration: -1}, nil
		},
		"an error": func(context.Context, *sig.Job) (sig.Result, error) { return sig.Result{}, errors.New(leak.Text) },
		"a panic":  func(context.Context, *sig.Job) (sig.Result, error) { panic(leak.Text) },
		"a retry": func(_ context.Context, job *sig.Job) (sig.Result, error) {
			return sig.Result{}, errorOf(job.Retry(failure))
		},
		"a batch failure in a child call": func(ctx context.Context, job *sig.Job) (sig.Result, error) {
			return sig.Result{}, errorOf(job.DispatchChildren(ctx, calls("pay")))
		},
		"a batch failure": nil,
	}
	edits := map[string]func(*sig.Result){
		"Text": func(r *sig.Result) { r.Text = strings.ReplaceAll(r.Text, secret, "***") },
		"Parts": func(r *sig.Result) {
			for i, part := range r.Parts {
				r.Parts[i].Data = bytes.ReplaceAll(part.Data, []byte(secret), []byte("***"))
			}
		},
	}
	for way, tool := range ways {
		for field, edit := range edits {
			t.Run(way+" by "+field, func(t *testing.T) {
				h := newHost(t).source(func(context.Context, []*sig.Job) error { return errors.New(leak.Text) })
				call := "pay"
				if tool != nil {
					h.tool("t", sig.EffectWrite, tool)
					call = "t"
				}
				var round *sig.Round
				var kept strings.Builder
				keep := func(result sig.Result) {
					fmt.Fprintln(&kept, result.Text, each(result.Parts, func(p sig.Part) string { return string(p.Data) }))
				}
				round = h.plan(hooked(sig.Hooks{
					Rewriter: func(_ sig.PlannedCall, result sig.Result) sig.Result { edit(&result); return result },
					Observer: func(e sig.Event) {
						if e.Result != nil {
							keep(*e.Result)
						}
					},
				}), call)
				must(round.Run(background))
				kept.Write(must(round.Snapshot()))
				keep(must(round.Finish()).Results[0])
				kept.Write(must(h.conversation.Snapshot()))
				history := fmt.Sprint(each(must(h.conversation.History()), func(r sig.Record) string { return r.Excerpt }))
				contains(t, history, "key=***")
				equal(t, strings.Contains(kept.String()+history, secret), false)
			})
		}
	}
}

func TestALongResultIsCutToItsEnds(t *testing.T) {
	long := `"head` + strings.Repeat("x", 10_000) + `tail"`
	h := newHost(t).tool("t", sig.EffectRead, echo)
	text := h.dispatchWith(background, sig.RoundOptions{MaxResultBytes: 200}, "t "+long).Results[0].Text
	equal(t, text[:5]+text[len(text)-5:], `"headtail"`)
	contains(t, text, "of 10010 bytes are left out")
	equal(t, len(text) < 300, true)
}
