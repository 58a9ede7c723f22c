package sig_test

import (
	"testing"
	"time"

	"libsig.example/sig"
)

func TestAHostRunsARoundWithoutAView(t *testing.T) {
	conversation := newHost(t).conversation
	shell := calls("sh ls", "sh ls", "sh mail", "sh mail")
	for i, effect := range []sig.Effect{sig.EffectRead, sig.EffectRead, sig.EffectExternal, sig.EffectExternal} {
		shell[i].Effect = &effect
	}
	noon := time.UnixMilli(43_200_000)
	round := must(conversation.Plan(nil, shell, &sig.RoundOptions{Time: noon}))
	defer round.Close()
	equal(t, round.Batches(), []sig.Batch{
		{Calls: []int{0}}, {Wave: 1, Calls: []int{2}, Ordered: true}, {Wave: 2, Calls: []int{3}, Ordered: true},
	})
	equal(t, each(round.Calls(), func(c sig.PlannedCall) bool { return c.Warning != "" }), []bool{false, false, false, true})
	equal(t, must(round.Verdict()), sig.VerdictProceed)

	fails(t, round.Start(1), sig.ErrAnswered)
	fails(t, round.Start(4), sig.ErrInvalidArgument)
	fails(t, round.Start(-1), sig.ErrInvalidArgument)
	fails(t, round.Complete(0, sig.Result{Duration: -time.Second}), sig.ErrInvalidArgument)
	check(round.Complete(0, sig.Result{Text: heap("a.txt"), Duration: time.Second}))
	children := must(round.PlanChildren(2, calls("smtp")))
	equal(t, children.Calls()[0].Invocation.Parent, round.Calls()[2].Invocation.ID)
	children.Close()

	outcome := must(round.Finish())
	equal(t, statuses(outcome), "ok ok outcome_unknown cancelled")
	equal(t, must(round.Finish()), outcome)
	equal(t, must(conversation.History())[1].Time, noon.Add(time.Second))
}

func TestClosingARoundFinishesIt(t *testing.T) {
	conversation := newHost(t).conversation
	round := must(conversation.Plan(nil, calls("t"), nil))
	fails(t, errorOf(conversation.Plan(nil, nil, nil)), sig.ErrBusy)
	round.Close()
	equal(t, must(conversation.History())[0].Status, sig.StatusCancelled)
	check(closeAfter(conversation.Plan(nil, nil, nil)))
}

func TestACallMayOverrideItsEffectWithUnknown(t *testing.T) {
	h := newHost(t).tool("echo", sig.EffectRead, echo)
	round := must(h.conversation.Plan(h.view(), []sig.Call{{Tool: "echo"}, {Tool: "echo", Effect: new(sig.Effect)}}, nil))
	defer round.Close()
	equal(t, each(round.Calls(), func(c sig.PlannedCall) sig.Effect { return c.Effect }),
		[]sig.Effect{sig.EffectRead, sig.EffectUnknown})
}
