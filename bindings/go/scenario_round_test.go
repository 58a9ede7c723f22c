package sig_test

import (
	"errors"
	"strconv"
	"time"

	"libsig.example/sig"
)

func (p *player) playRound(command string, arg []string) error {
	switch command {
	case "call":
		p.calls = append(p.calls, sig.Call{ID: arg[0], Tool: arg[1], Args: []byte(arg[2])})
	case "dispatch":
		p.printOutcome(must(p.conversation.Dispatch(background, p.view, take(&p.calls), &p.options)))
	case "rulings":
		for _, ruling := range p.outcome.Rulings {
			p.print("ruling", ruling.Call, ruling.Verdict)
		}
		p.print("notice", p.outcome.Notice != "")
	case "plan":
		p.round.Close()
		p.round = must(p.conversation.Plan(p.view, take(&p.calls), &p.options))
		p.printPlan()
	case "calls":
		p.printPlan()
	case "text":
		p.print("text", p.outcome.Results[number(arg[0])].Text)
	case "start":
		return p.round.Start(number(arg[0]))
	case "complete":
		return p.round.Complete(number(arg[0]), sig.Result{Status: constant[sig.Status](arg[1]), Text: arg[2]})
	case "retry":
		p.print("attempt", must(p.round.Retry(number(arg[0]), sig.Result{Status: sig.StatusTransientError, Text: arg[1]})).Attempt)
	case "abandon":
		return p.round.Abandon(number(arg[0]), arg[1])
	case "finish":
		p.printOutcome(must(p.round.Finish()))
	default:
		return p.playOpenRound(command, arg)
	}
	return nil
}

func (p *player) playOpenRound(command string, arg []string) error {
	switch command {
	case "options":
		p.options.Timeout, p.options.TotalTimeout, p.options.Grace = hours(arg[0]), hours(arg[1]), hours(arg[2])
		p.options.MaxResultBytes = number(arg[3])
	case "gate":
		p.answers[arg[0]] = answerOf(arg[1], arg[2])
	case "rewrite":
		p.newTexts[arg[0]] = arg[1]
	case "events":
		p.printsEvents = number(arg[0]) == 1
	case "open":
		p.round.Close()
		p.round = must(p.conversation.Open(p.view, &p.options))
	case "add":
		index, err := p.round.Add(sig.Call{ID: arg[0], Tool: arg[1], Args: []byte(arg[2])})
		if err != nil {
			return err
		}
		p.print("added", index)
	case "seal":
		return p.round.Seal()
	case "run":
		p.print("held", len(must(p.round.Run(background))))
	case "decide":
		return p.round.Decide(number(arg[0]), *answerOf(arg[1], arg[2]))
	case "interrupt":
		return p.round.Interrupt(arg[0])
	case "step":
		p.printStep(must(p.round.Step()))
	case "run_batch":
		return p.round.RunBatch(background, p.handedOut[number(arg[0])])
	case "end_batch":
		var failure error
		if arg[1] != "" {
			failure = errors.New(arg[1])
		}
		return p.round.EndBatch(p.handedOut[number(arg[0])], failure)
	case "advance":
		return p.round.Advance(hours(arg[0]))
	case "round_reload":
		return p.reloadRound()
	default:
		return p.playContext(command, arg)
	}
	return nil
}

func (p *player) reloadRound() error {
	oldContext, old := p.conversation, p.round
	snapshot, err := old.Suspend()
	if err != nil {
		return err
	}
	p.conversation, p.round, err = sig.RestoreRound(snapshot, p.view, &p.options)
	check(err)
	var same []any
	for i, call := range old.Calls() {
		same = append(same, call.Invocation.ID == must(p.round.Call(i)).Invocation.ID)
	}
	p.print("same_ids", same...)
	return errors.Join(old.Close(), oldContext.Close())
}

func (p *player) answerCall(call sig.PlannedCall) sig.GateAnswer {
	answer, found := p.answers[call.ID]
	if !found {
		return sig.GateAnswer{}
	}
	if answer == nil {
		panic("the gate fails")
	}
	return *answer
}

func (p *player) rewriteText(call sig.PlannedCall, result sig.Result) sig.Result {
	if text, found := p.newTexts[call.ID]; text != "" {
		result.Text = text
	} else if found {
		panic("the rewriter fails")
	}
	return result
}

func (p *player) printEvent(event sig.Event) {
	items := []any{event.Kind, event.Index, event.Call.ID}
	if event.Result != nil {
		items = append(items, event.Result.Status)
	}
	if event.Ruling != nil {
		items = append(items, event.Ruling.Verdict)
	}
	if event.TimedOut {
		items = append(items, "(timed out)")
	}
	if p.printsEvents {
		p.print("event", items...)
	}
}

func (p *player) printStep(step sig.Step) {
	items := []any{step.Kind}
	switch step.Kind {
	case sig.StepWait:
		if step.Limit == nil {
			items = append(items, 0)
		} else {
			items = append(items, hoursOf(*step.Limit))
		}
	case sig.StepRun:
		p.handedOut[step.Batch.Calls[0]] = step.Batch
		items = append(items, hoursOf(step.Batch.Timeout))
	case sig.StepStop:
		items = append(items, step.TimedOut)
	}
	p.print("step", append(items, each(step.Batch.Calls, strconv.Itoa))...)
}

func (p *player) printPlan() {
	for i, call := range p.round.Calls() {
		details := map[sig.Decision]any{
			sig.DecisionRun: call.Wave, sig.DecisionShare: call.SharedWith, sig.DecisionRefuse: call.Refusal,
		}
		p.print("planned", i, call.Decision, details[call.Decision], map[bool][]string{true: {"(held)"}}[call.Held])
	}
	for _, batch := range p.round.Batches() {
		p.print("batch", batch.Wave, batch.Ordered, orDash(batch.Source), each(batch.Calls, strconv.Itoa))
	}
}

func (p *player) printOutcome(outcome *sig.Outcome) {
	p.outcome = outcome
	for i, result := range outcome.Results {
		var details []string
		switch result.Status {
		case sig.StatusOK, sig.StatusError:
			details = []string{result.Text}
		case sig.StatusRefused:
			details = []string{outcome.Calls[i].Refusal.String()}
		}
		if result.FromCache {
			details = append(details, "(shared)")
		}
		p.print("result", i, result.Status, details)
	}
	p.print("verdict", outcome.Verdict)
}

// answerOf gives nil for the action "fail".
func answerOf(action, text string) *sig.GateAnswer {
	if action == "fail" {
		return nil
	}
	answer := &sig.GateAnswer{Action: constant[sig.GateAction](action)}
	if answer.Action == sig.GateRefuse {
		answer.Reason = text
	} else if text != "" {
		answer.Args = []byte(text)
	}
	return answer
}

func hours(field string) time.Duration { return time.Duration(number(field)) * time.Hour }

func hoursOf(duration time.Duration) int { return int((duration + time.Hour - 1) / time.Hour) }
