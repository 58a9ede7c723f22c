package sig_test

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"libsig.example/sig"
)

func TestACallRunsBeforeItsResponseHasEnded(t *testing.T) {
	ran := make(chan string)
	h := newHost(t).tool("t", sig.EffectRead, func(ctx context.Context, job *sig.Job) (sig.Result, error) {
		ran <- string(job.Args)
		return echo(ctx, job)
	})
	round := h.open(sig.RoundOptions{})
	wait := runAside(background, round)
	for i, call := range calls("t 0", "t 1") {
		equal(t, must(round.Add(call)), i)
		equal(t, <-ran, fmt.Sprint(i))
	}
	fails(t, errorOf(round.Run(background)), sig.ErrBusy)
	must(round.Add(calls("t 0")[0]))
	check(round.Seal())
	fails(t, errorOf(round.Add(sig.Call{Tool: "t"})), sig.ErrInvalidArgument)
	equal(t, wait(), nil)
	equal(t, texts(must(round.Finish())), []string{"0", "1", "0"})
}

func TestThePlanIsCurrentAndOutlivesTheRound(t *testing.T) {
	round := newHost(t).source(nil).open(hooked(sig.Hooks{Gate: holdWrites}))
	batches := func() string { return fmt.Sprint(each(round.Batches(), func(b sig.Batch) []int { return b.Calls })) }
	equal(t, round.Calls(), nil)
	for i, want := range []string{"[[0]]", "[[0 1]]", "[[0 1] [2]]"} {
		must(round.Add(calls("get 1", "get 2", "pay 1")[i]))
		equal(t, batches(), want)
	}
	before := round.Calls()
	check(round.Decide(2, sig.GateAnswer{Args: []byte("2")}))
	equal(t, round.Calls()[2], must(round.Call(2)))
	equal(t, fmt.Sprint(round.Calls()[2].Held, string(round.Calls()[2].Invocation.Args)), "false2")
	equal(t, before[2].Held, true)
	fails(t, errorOf(round.Call(3)), sig.ErrInvalidArgument)

	must(round.Add(calls("pay 3")[0]))
	round.Close()
	equal(t, each(round.Calls(), func(c sig.PlannedCall) bool { return c.Held }), make([]bool, 4))
	equal(t, batches(), "[[0 1] [2] [3]]")
}

func TestAHeldCallWaitsForItsDecision(t *testing.T) {
	h := newHost(t).tool("read", sig.EffectRead, echo).tool("write", sig.EffectWrite, echo)
	round := h.plan(hooked(sig.Hooks{Gate: holdWrites}), "read 1", "write 2", "write 3", "read 4")
	equal(t, must(round.Run(background)), []int{1, 2})
	fails(t, round.Start(1), sig.ErrBusy)
	fails(t, round.Decide(0, sig.GateAnswer{}), sig.ErrAnswered)
	fails(t, round.Decide(1, sig.GateAnswer{Args: []byte("{")}), sig.ErrInvalidArgument)
	check(round.Decide(1, sig.GateAnswer{Args: []byte("22")}))
	equal(t, must(round.Run(background)), []int{2})
	check(round.Decide(2, sig.GateAnswer{Action: sig.GateRefuse}))
	equal(t, must(round.Run(background)), nil)
	outcome := must(round.Finish())
	equal(t, statuses(outcome), "ok ok refused ok")
	equal(t, outcome.Results[1].Text, "22")
	equal(t, outcome.Calls[2].Refusal, sig.RefusalHost)
}

func TestASavedRoundGoesOnElsewhere(t *testing.T) {
	stuck, started := hanging(t)
	first := newHost(t).tool("read", sig.EffectRead, stuck).tool("write", sig.EffectWrite, mustNotRun(t))
	round := first.plan(hooked(sig.Hooks{Gate: holdWrites}), "read", "write 1")
	wait := runAside(background, round)
	ctx := <-started
	snapshot := must(round.Snapshot())
	must(round.Finish())
	wait()
	<-ctx.Done()

	second := newHost(t).tool("read", sig.EffectRead, mustNotRun(t)).tool("write", sig.EffectWrite, echo)
	conversation, restored, err := sig.RestoreRound(snapshot, second.view(), nil)
	check(err)
	defer conversation.Close()
	defer restored.Close()
	equal(t, must(restored.Run(background)), []int{1})
	check(restored.Decide(1, sig.GateAnswer{}))
	must(restored.Run(background))
	outcome := must(restored.Finish())
	equal(t, statuses(outcome), "outcome_unknown ok")
	equal(t, outcome.Invocations[1], round.Calls()[1].Invocation)
	equal(t, fmt.Sprint(conversation.SessionID(), len(must(conversation.History()))), "session2")

	closed := second.view()
	closed.Close()
	_, _, err = sig.RestoreRound(snapshot, closed, nil)
	fails(t, err, sig.ErrClosed)
}

func TestASuspendedRoundFallsSilent(t *testing.T) {
	stuck, started := hanging(t)
	h := newHost(t).tool("read", sig.EffectRead, stuck).tool("write", sig.EffectWrite, mustNotRun(t))
	observe := func(e sig.Event) { equal(t, e.Kind == sig.EventEnded, false) }
	round := h.plan(hooked(sig.Hooks{Gate: holdWrites, Observer: observe}), "read", "write")
	wait := runAside(background, round)
	ctx := <-started
	snapshot := must(round.Suspend())
	equal(t, ctx.Err(), context.Canceled)
	equal(t, wait(), nil)
	round.Close()

	conversation, restored, err := sig.RestoreRound(snapshot, h.view(), nil)
	check(err)
	defer conversation.Close()
	defer restored.Close()
	equal(t, must(restored.Run(background)), []int{1})
}

func TestClosingARoundEndsItsRunAndItsTools(t *testing.T) {
	stuck, started := hanging(t)
	round := newHost(t).tool("stuck", sig.EffectWrite, stuck).plan(sig.RoundOptions{}, "stuck")
	returned := make(chan error)
	go func() { returned <- errorOf(round.Run(background)) }()
	ctx := <-started
	round.Close()
	<-ctx.Done()
	if err := <-returned; err != nil {
		fails(t, err, sig.ErrClosed)
	}
}

func TestTheEndOfCtxEndsARoundThatIsNotSealed(t *testing.T) {
	ctx, cancel := context.WithCancel(background)
	round := newHost(t).tool("write", sig.EffectWrite, mustNotRun(t)).open(hooked(sig.Hooks{Gate: holdWrites}))
	wait := runAside(ctx, round)
	must(round.Add(sig.Call{Tool: "write"}))
	cancel()
	equal(t, wait(), nil)
	equal(t, statuses(must(round.Finish())), "cancelled")
}

func TestALateAnswerDoesNotBringBackTheCtxOfAnEarlierRun(t *testing.T) {
	jobs, resume := make(chan *sig.Job, 1), make(chan struct{})
	defer close(resume)
	h := newHost(t).tool("write", sig.EffectWrite, echo)
	check(h.registry.Register(sig.Declaration{Name: "slow", Effect: sig.EffectRead, Timeout: shortTimeout},
		sig.ToolFunc(func(_ context.Context, job *sig.Job) (sig.Result, error) {
			jobs <- job
			<-resume
			return sig.Result{}, nil
		})))
	round := h.plan(sig.RoundOptions{Grace: shortTimeout, Hooks: &sig.Hooks{Gate: holdWrites}}, "slow", "write")
	ctx, cancel := context.WithCancel(background)
	equal(t, must(round.Run(ctx)), []int{1})
	cancel()
	fails(t, (<-jobs).Complete(sig.Result{}), sig.ErrAnswered)
	check(round.Decide(1, sig.GateAnswer{}))
	must(round.Run(background))
	equal(t, statuses(must(round.Finish())), "cancelled ok")
}

func TestARoundWithoutAViewRefusesToRun(t *testing.T) {
	round := must(newHost(t).conversation.Plan(nil, calls("t"), nil))
	defer round.Close()
	must(round.Run(background))
	equal(t, statuses(must(round.Finish())), "refused")
}

func TestAHostDrivesARoundStepByStep(t *testing.T) {
	h := newHost(t).source(nil).tool("echo", sig.EffectRead, echo).tool("slow", sig.EffectRead, untilCancelled)
	round := h.plan(stoppable, "pay 1", "pay 2", "slow", "echo 3")
	next := func(kind sig.StepKind) sig.Step {
		t.Helper()
		step := must(round.Step())
		equal(t, step.Kind, kind)
		return step
	}
	fails(t, round.RunBatch(background, round.Batches()[0]), sig.ErrInvalidArgument)
	fails(t, round.EndBatch(sig.Batch{}, nil), sig.ErrInvalidArgument)
	fails(t, round.Advance(-1), sig.ErrInvalidArgument)

	payments := next(sig.StepRun).Batch
	equal(t, payments, sig.Batch{Calls: []int{0, 1}, Ordered: true, Source: "remote", Timeout: never})
	equal(t, next(sig.StepWait).Limit.Round(never), never)
	check(round.Complete(0, sig.Result{}))
	check(round.EndBatch(payments, errors.New("the line is dead")))
	fails(t, round.RunBatch(background, payments), sig.ErrAnswered)

	slow, returned := next(sig.StepRun).Batch, make(chan error)
	ctx, cancel := context.WithCancel(background)
	go func() { returned <- round.RunBatch(ctx, slow) }()
	check(round.Advance(never))
	equal(t, next(sig.StepStop), sig.Step{Kind: sig.StepStop, Batch: slow, TimedOut: true})
	cancel() // After the stop, this interrupts nothing else.
	check(<-returned)

	last := next(sig.StepRun).Batch
	check(round.RunBatch(background, last))
	fails(t, round.RunBatch(background, last), sig.ErrAnswered)
	next(sig.StepDone)
	outcome := must(round.Finish())
	equal(t, statuses(outcome), "ok outcome_unknown cancelled ok")
	contains(t, outcome.Results[1].Text, "the line is dead")
}

func TestTheEndOfABatchsCtxInterruptsTheRound(t *testing.T) {
	ctx, cancel := context.WithCancel(background)
	h := newHost(t).tool("pay", sig.EffectExternal, func(ctx context.Context, job *sig.Job) (sig.Result, error) {
		cancel()
		return untilCancelled(ctx, job)
	})
	round := h.plan(sig.RoundOptions{}, "pay 1", "pay 2")
	check(round.RunBatch(ctx, must(round.Step()).Batch))
	must(round.Run(background))
	equal(t, statuses(must(round.Finish())), "outcome_unknown cancelled")
}

func TestAChangeToAParentReachesTheRunOfItsChildren(t *testing.T) {
	started := make(chan struct{})
	h := newHost(t).source(func(ctx context.Context, _ []*sig.Job) error {
		close(started)
		<-ctx.Done()
		equal(t, context.Cause(ctx).Error(), "escape")
		return nil
	})
	round := h.plan(sig.RoundOptions{Grace: never}, "pay")
	must(round.Step())
	children := must(round.PlanChildren(0, calls("get")))
	defer children.Close()
	wait := runAside(background, children)
	<-started
	check(round.Interrupt("escape"))
	wait()
	contains(t, must(children.Finish()).Results[0].Text, "escape")
}
