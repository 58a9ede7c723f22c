package main

import (
	"context"
	"errors"
	"strings"
	"time"

	"libsig.example/sig"
)

// openRound restores the saved round, or else streams a response and runs its reads as they arrive.
func (a *agent) openRound(ctx context.Context) (err error) {
	hooks := &sig.Hooks{Gate: holdWrites, Rewriter: redact, Observer: a.observe}
	options := &sig.RoundOptions{MaxParallel: 8, Timeout: time.Minute, MaxResultBytes: maxResultBytes, Hooks: hooks}
	if a.state.Round != nil {
		a.conversation, a.round, err = sig.RestoreRound(a.state.Round, a.view, options)
		return err
	}
	if a.round, err = a.conversation.Open(a.view, options); err != nil {
		return err
	}
	streamed := make(chan error)
	go func() { streamed <- errors.Join(a.stream(ctx, a.round.Add), a.round.Seal()) }()
	_, err = a.round.Run(ctx)
	return errors.Join(err, <-streamed)
}

// finishRound saves the round, asks about each held call, and runs what is left.
func (a *agent) finishRound(ctx context.Context) (*sig.Outcome, error) {
	a.mustSave(a.round.Snapshot())
	for {
		held, err := a.round.Run(ctx)
		if err != nil {
			return nil, err
		}
		if len(held) == 0 {
			return a.round.Finish()
		}
		call, err := a.round.Call(held[0])
		if err != nil {
			return nil, err
		}
		answer := sig.GateAnswer{Action: sig.GateRefuse, Reason: "the operator said no"}
		if a.approves(call.Invocation.Tool, call.Invocation.Args, call.Invocation.ID.String()) {
			answer = sig.GateAnswer{Action: sig.GateAllow}
		}
		if err := a.round.Decide(held[0], answer); err != nil {
			return nil, err
		}
	}
}

// holdWrites does not hold a write that the guard has blocked, since that would not run after a yes either.
func holdWrites(call sig.PlannedCall) sig.GateAnswer {
	if call.Effect == sig.EffectRead || call.Decision == sig.DecisionRefuse {
		return sig.GateAnswer{Action: sig.GateAllow}
	}
	return sig.GateAnswer{Action: sig.GateHold}
}

func redact(_ sig.PlannedCall, result sig.Result) sig.Result {
	result.Text = strings.ReplaceAll(result.Text, secret, "[redacted]")
	return result
}

// observe saves the start of a call before its tool runs, so that no crash can make it run twice.
func (a *agent) observe(event sig.Event) {
	if a.isSaved && (event.Kind == sig.EventStarted || event.Kind == sig.EventEnded) {
		a.mustSave(a.round.Snapshot())
	}
	if call, result := event.Call, event.Result; event.Kind == sig.EventEnded {
		traceCall(a.tracer, call.ID, call.Invocation.Tool, result.Status.String(), event.TimedOut, result.Duration)
	}
}
