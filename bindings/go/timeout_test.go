package sig_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"libsig.example/sig"
)

// stops are the ways in which a running call is told to stop, in a round with the options stoppable.
var stops = map[string]struct {
	stop          func(*sig.Round, context.CancelCauseFunc)
	err           error
	cause, reason string
}{
	"a timeout": {
		func(round *sig.Round, _ context.CancelCauseFunc) { check(round.Advance(never)) },
		context.DeadlineExceeded, "deadline exceeded", "it timed out",
	},
	"an interruption": {
		func(round *sig.Round, _ context.CancelCauseFunc) { check(round.Interrupt(heap("escape"))) },
		context.Canceled, "escape", "escape",
	},
	"an interruption without a reason": {
		func(round *sig.Round, _ context.CancelCauseFunc) { check(round.Interrupt("")) },
		context.Canceled, "context canceled", "the round was cancelled",
	},
	"the end of ctx": {
		func(_ *sig.Round, cancel context.CancelCauseFunc) { cancel(errors.New("escape")) },
		context.Canceled, "escape", "escape",
	},
	"the end of ctx without a cause": {
		func(_ *sig.Round, cancel context.CancelCauseFunc) { cancel(nil) },
		context.Canceled, "context canceled", "the round was cancelled",
	},
}

var stoppable = sig.RoundOptions{Timeout: never, Grace: never}

func TestAStoppedToolKeepsItsPartialOutput(t *testing.T) {
	for name, way := range stops {
		t.Run(name, func(t *testing.T) {
			started := make(chan struct{})
			h := newHost(t).tool("pay", sig.EffectExternal, func(ctx context.Context, _ *sig.Job) (sig.Result, error) {
				derived, cancel := context.WithCancel(ctx)
				defer cancel()
				close(started)
				<-derived.Done()
				equal(t, []error{ctx.Err(), derived.Err()}, []error{way.err, way.err})
				contains(t, context.Cause(derived).Error(), way.cause)
				return sig.Result{Text: "half paid"}, fmt.Errorf("paying: %w", ctx.Err())
			})
			ctx, cancel := context.WithCancelCause(background)
			defer cancel(nil)
			round := h.plan(stoppable, "pay")
			wait := runAside(ctx, round)
			<-started
			way.stop(round, cancel)
			wait()
			outcome := must(round.Finish())
			equal(t, statuses(outcome), "outcome_unknown")
			contains(t, outcome.Results[0].Text, way.reason)
			contains(t, outcome.Results[0].Text, "until then:\nhalf paid")
		})
	}
}

func TestASourceMaySayWhichPaymentsItSkipped(t *testing.T) {
	for name, way := range stops {
		t.Run(name, func(t *testing.T) {
			started := make(chan struct{})
			h := newHost(t).source(func(ctx context.Context, jobs []*sig.Job) error {
				close(started)
				<-ctx.Done()
				// It is not believed of the first, which was in flight.
				for _, job := range jobs {
					equal(t, job.Complete(sig.Result{Status: sig.StatusCancelled, Text: "not sent"}), nil)
				}
				return ctx.Err()
			})
			ctx, cancel := context.WithCancelCause(background)
			defer cancel(nil)
			round := h.plan(stoppable, "pay 1", "pay 2", "pay 3")
			wait := runAside(ctx, round)
			<-started
			way.stop(round, cancel)
			wait()
			outcome := must(round.Finish())
			equal(t, statuses(outcome), "outcome_unknown cancelled cancelled")
			equal(t, outcome.Results[2].Text, "not sent")
		})
	}
}

func TestPaymentsSkippedAfterARealTimeoutAreCancelled(t *testing.T) {
	h := newHost(t).source(func(ctx context.Context, jobs []*sig.Job) error {
		<-ctx.Done()
		skipped := sig.Result{Status: sig.StatusCancelled}
		return errors.Join(ctx.Err(), jobs[1].Complete(skipped), jobs[2].Complete(skipped))
	})
	outcome := h.dispatchWith(background, sig.RoundOptions{Timeout: shortTimeout, Grace: never}, "pay 1", "pay 2", "pay 3")
	equal(t, statuses(outcome), "outcome_unknown cancelled cancelled")
}

func TestNoWriteStartsBehindOneThatIgnoresItsTimeout(t *testing.T) {
	stuck, _ := hanging(t)
	h := newHost(t).tool("stuck", sig.EffectWrite, stuck).tool("write", sig.EffectWrite, mustNotRun(t))
	outcome := h.dispatchWith(background, sig.RoundOptions{Timeout: shortTimeout}, "stuck", "write")
	equal(t, statuses(outcome), "outcome_unknown cancelled")
	contains(t, outcome.Results[1].Text, "may still be running")
}

func TestNoWriteStartsBehindAChildCallThatStillRuns(t *testing.T) {
	options := sig.RoundOptions{Grace: shortTimeout}
	script := func(ctx context.Context, job *sig.Job) (sig.Result, error) {
		return sig.Result{}, errorOf(job.DispatchChildren(ctx, calls("stuck")))
	}
	t.Run("the child times out", func(t *testing.T) {
		stuck, _ := hanging(t)
		h := newHost(t).tool("script", sig.EffectWrite, script).tool("write", sig.EffectWrite, mustNotRun(t))
		check(h.registry.Register(sig.Declaration{Name: "stuck", Timeout: shortTimeout}, stuck))
		equal(t, statuses(h.dispatchWith(background, options, "script", "write")), "ok cancelled")
	})
	t.Run("the parent times out", func(t *testing.T) {
		stuck, started := hanging(t)
		h := newHost(t).tool("stuck", sig.EffectWrite, stuck).tool("write", sig.EffectWrite, mustNotRun(t))
		check(h.registry.Register(sig.Declaration{Name: "script", Timeout: never}, sig.ToolFunc(script)))
		round := h.plan(options, "script", "write")
		wait := runAside(background, round)
		childCtx := <-started
		check(round.Advance(never))
		wait()
		equal(t, statuses(must(round.Finish())), "outcome_unknown cancelled")
		<-childCtx.Done()
		equal(t, childCtx.Err(), context.DeadlineExceeded)
		contains(t, must(h.conversation.History())[0].Excerpt, "it timed out")
	})
	t.Run("the parent returns without it", func(t *testing.T) {
		stuck, started := hanging(t)
		h := newHost(t).tool("stuck", sig.EffectWrite, stuck).tool("write", sig.EffectWrite, mustNotRun(t))
		h.tool("script", sig.EffectWrite, func(_ context.Context, job *sig.Job) (sig.Result, error) {
			go script(background, job)
			<-started
			return sig.Result{}, nil
		})
		equal(t, statuses(h.dispatchWith(background, options, "script", "write")), "ok cancelled")
	})
}

func TestALaterWriteRunsOnlyIfTheToolSawItsCallEnd(t *testing.T) {
	for status, want := range map[sig.Status]string{
		sig.StatusOK:             "outcome_unknown ok",
		sig.StatusOutcomeUnknown: "outcome_unknown cancelled",
	} {
		h := newHost(t).tool("write", sig.EffectWrite, echo)
		slow := sig.ToolFunc(func(ctx context.Context, job *sig.Job) (sig.Result, error) {
			return sig.Result{Status: status}, errorOf(untilCancelled(ctx, job))
		})
		check(h.registry.Register(sig.Declaration{Name: "slow", Timeout: shortTimeout}, slow))
		outcome := h.dispatchWith(background, sig.RoundOptions{Grace: never}, "slow", "write")
		equal(t, statuses(outcome), want)
		equal(t, strings.Contains(outcome.Results[0].Text, "until then"), false)
	}
}

func TestAToolSeesItsOwnDeadline(t *testing.T) {
	h := newHost(t)
	timeLeft := sig.ToolFunc(func(ctx context.Context, _ *sig.Job) (sig.Result, error) {
		deadline, _ := ctx.Deadline()
		return sig.Result{Text: time.Until(deadline).Round(never).String()}, nil
	})
	h.tool("usual", sig.EffectRead, timeLeft)
	check(h.registry.Register(sig.Declaration{Name: "patient", Timeout: 5 * never}, timeLeft))
	equal(t, must(h.registry.Get("patient")).Timeout, 5*never)
	round := h.plan(sig.RoundOptions{Timeout: never}, "usual", "patient")
	equal(t, each(round.Batches(), func(b sig.Batch) time.Duration { return b.Timeout }), []time.Duration{never, 5 * never})
	must(round.Run(background))
	equal(t, texts(must(round.Finish())), []string{"1h0m0s", "5h0m0s"})
}

func TestTheWholeRoundMayTimeOut(t *testing.T) {
	stuck, started := hanging(t)
	h := newHost(t).tool("stuck", sig.EffectRead, stuck).tool("write", sig.EffectWrite, mustNotRun(t))
	round := h.plan(sig.RoundOptions{TotalTimeout: never, Grace: never}, "stuck", "write")
	wait := runAside(background, round)
	ctx := <-started
	check(round.Advance(never))
	<-ctx.Done()
	equal(t, ctx.Err(), context.DeadlineExceeded)
	check(round.Advance(never))
	wait()
	outcome := must(round.Finish())
	equal(t, statuses(outcome), "cancelled cancelled")
	contains(t, outcome.Results[1].Text, "the round timed out")
}

func TestARewriterThatHangsDoesNotOutlastTheRound(t *testing.T) {
	secret := func(context.Context, *sig.Job) (sig.Result, error) { return sig.Result{Text: "hunter2"}, nil }
	failing := func(context.Context, []*sig.Job) error { return errors.New("hunter2") }
	for name, h := range map[string]*host{
		"on a tool's result":  newHost(t).tool("pay", sig.EffectExternal, secret),
		"on a source's error": newHost(t).source(failing),
	} {
		t.Run(name, func(t *testing.T) {
			entered, release := make(chan struct{}), make(chan struct{})
			defer close(release)
			hooks := &sig.Hooks{Rewriter: func(_ sig.PlannedCall, result sig.Result) sig.Result {
				close(entered)
				<-release
				return result
			}}
			h.tool("write", sig.EffectWrite, mustNotRun(t))
			round := h.plan(sig.RoundOptions{TotalTimeout: never, Grace: never, Hooks: hooks}, "pay", "write")
			wait := runAside(background, round)
			<-entered
			check(round.Advance(never))
			check(round.Advance(never))
			wait()
			contains(t, must(round.Finish()).Results[0].Text, "the round timed out")
		})
	}
}

func TestATimeoutBelowAMicrosecondIsStillOne(t *testing.T) {
	h := newHost(t).tool("read", sig.EffectRead, untilCancelled)
	equal(t, statuses(h.dispatchWith(background, sig.RoundOptions{Timeout: 1}, "read")), "cancelled")
}

func TestANegativeTimeoutRegistersNothing(t *testing.T) {
	h, tool, bad := newHost(t), &resource{}, []sig.Declaration{{Name: "t", Timeout: -1}}
	check(h.registry.RegisterSource("old", nil, nil))
	fails(t, h.registry.Register(bad[0], tool), sig.ErrInvalidArgument)
	fails(t, h.registry.RegisterSource("new", bad, tool), sig.ErrInvalidArgument)
	fails(t, h.registry.ReplaceSource("old", bad, tool), sig.ErrInvalidArgument)
	equal(t, must(h.registry.Len()), 0)
	h.registry.Close()
	equal(t, tool.closes.Load(), 0)
}

// The driver has no time to see ctx end before these tools answer.
func TestAPaymentThatFailsWithCtxNeverLooksUndone(t *testing.T) {
	failure := sig.Result{Status: sig.StatusError, Text: "context canceled"}
	for name, answer := range map[string]func(*sig.Job) error{
		"completed": func(job *sig.Job) error { return job.Complete(failure) },
		"retried":   func(job *sig.Job) error { return errorOf(job.Retry(failure)) },
	} {
		for range 50 {
			ctx, cancel := context.WithCancel(background)
			h := newHost(t).source(func(_ context.Context, jobs []*sig.Job) error { cancel(); return answer(jobs[0]) })
			equal(t, name+" "+statuses(h.dispatchWith(ctx, sig.RoundOptions{}, "pay")), name+" outcome_unknown")
			equal(t, len(must(h.conversation.History())), 1)
		}
	}
}

func TestASourceSaysNothingOnceItHasReturned(t *testing.T) {
	late := make(chan error)
	h := newHost(t).source(func(ctx context.Context, jobs []*sig.Job) error {
		go func() {
			<-ctx.Done()
			late <- jobs[0].Complete(sig.Result{Status: sig.StatusError})
		}()
		return nil
	})
	equal(t, statuses(h.dispatch("pay")), "outcome_unknown")
	fails(t, <-late, sig.ErrAnswered)
}

// The child's server is tied to the ctx of the whole round, as by exec.CommandContext, and so fails as soon as that ends.
func TestAChildPaymentThatFailsWithCtxNeverLooksUndone(t *testing.T) {
	for i := range 100 {
		ctx, cancel := context.WithCancel(background)
		h := newHost(t).source(func(_ context.Context, jobs []*sig.Job) error {
			cancel()
			return jobs[0].Complete(sig.Result{Status: sig.StatusError})
		})
		h.tool("script", sig.EffectWrite, func(ctx context.Context, job *sig.Job) (sig.Result, error) {
			return sig.Result{}, errorOf(job.DispatchChildren([]context.Context{ctx, background}[i%2], calls("pay")))
		})
		h.dispatchWith(ctx, sig.RoundOptions{Grace: never}, "script")
		equal(t, must(h.conversation.History())[0].Status, sig.StatusOutcomeUnknown)
	}
}
