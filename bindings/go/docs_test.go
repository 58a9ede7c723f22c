package sig_test

import (
	"context"
	"log"
	"os"
	"strings"
	"testing"

	"libsig.example/sig"
)

// runGuarded returns what to tell the model and, after a stop, what to tell the user.
func runGuarded(guard *sig.Guard, call sig.GuardCall, tool func([]byte) sig.Result) (forModel, forUser string, _ error) {
	ruling, err := guard.Check(call)
	if err != nil {
		return "", "", err
	}
	if ruling != nil {
		return ruling.Message, ruling.MessageForUser, nil
	}
	result := tool(call.Args)
	notice, err := guard.Observe(call, result)
	if notice != "" {
		result.Text += "\n\n" + notice
	}
	return result.Text, "", err
}

var askFirst = &sig.RoundOptions{Hooks: &sig.Hooks{Gate: func(call sig.PlannedCall) sig.GateAnswer {
	if call.Effect == sig.EffectRead || call.Decision == sig.DecisionRefuse {
		return sig.GateAnswer{Action: sig.GateAllow} // A call that the guard blocked stays blocked.
	}
	return sig.GateAnswer{Action: sig.GateHold}
}}}

// begin runs a round as far as it can go. If a call is held, it returns the saved round in place of an outcome.
func begin(ctx context.Context, conversation *sig.Context, view *sig.View, calls []sig.Call) (*sig.Outcome, []byte) {
	round := must(conversation.Plan(view, calls, askFirst))
	defer round.Close()
	if held := must(round.Run(ctx)); len(held) > 0 {
		return nil, must(round.Suspend())
	}
	return must(round.Finish()), nil
}

// resume finishes a saved round, in any process. The conversation goes on with the context that it returns.
func resume(ctx context.Context, saved []byte, view *sig.View,
	ask func(sig.PlannedCall) sig.GateAnswer) (*sig.Outcome, *sig.Context) {
	conversation, round, err := sig.RestoreRound(saved, view, askFirst)
	if err != nil {
		log.Fatal(err)
	}
	defer round.Close()
	for _, index := range must(round.Run(ctx)) {
		if err := round.Decide(index, ask(must(round.Call(index)))); err != nil {
			log.Fatal(err)
		}
	}
	must(round.Run(ctx))
	return must(round.Finish()), conversation
}

// test.sh runs the code of the page that is a whole program.
func TestTheFunctionsOfThePageAreInThisFile(t *testing.T) {
	blocks := strings.Split(string(must(os.ReadFile("../../docs/go.md"))), "```go\n")[1:]
	equal(t, len(blocks), 3)
	for _, block := range blocks {
		if code, _, _ := strings.Cut(block, "```"); !strings.HasPrefix(code, "package main") {
			contains(t, string(must(os.ReadFile("docs_test.go"))), code)
		}
	}
}

func TestResumeAsksAboutEachWrite(t *testing.T) {
	h := newHost(t).tool("read", sig.EffectRead, echo).tool("write", sig.EffectWrite, echo)
	_, saved := begin(background, h.conversation, h.view(), calls("read 1", "write 2", "write 3", "read 4"))
	answers := map[string]sig.GateAnswer{"2": {Action: sig.GateRefuse}}
	ask := func(call sig.PlannedCall) sig.GateAnswer { return answers[string(call.Invocation.Args)] }
	outcome, conversation := resume(background, saved, h.view(), ask)
	defer conversation.Close()
	equal(t, statuses(outcome), "ok refused ok ok")
}

func TestNobodyIsAskedAboutAWriteThatTheGuardBlocks(t *testing.T) {
	h, questions := newHost(t).tool("write", sig.EffectWrite, echo), 0
	allow := func(sig.PlannedCall) sig.GateAnswer { questions++; return sig.GateAnswer{} }
	conversation := h.conversation
	var outcome *sig.Outcome
	for _, verdict := range strings.Fields("proceed proceed warn block block stop") {
		var saved []byte
		if outcome, saved = begin(background, conversation, h.view(), calls("write 1", "write 1")); saved != nil {
			outcome, conversation = resume(background, saved, h.view(), allow)
			defer conversation.Close()
		}
		equal(t, outcome.Verdict.String(), verdict)
	}
	equal(t, questions, 6)
	equal(t, len(outcome.Rulings), 1)
	contains(t, outcome.Rulings[0].MessageForUser, "The agent was stopped")
}

func TestRunGuardedWarnsBlocksAndStops(t *testing.T) {
	guard, runs := newGuard(t, nil), 0
	for i, start := range []string{"hello", "hello", "hello\n\nWarning", "Not run", "Not run", "No call will run"} {
		forModel, forUser, err := runGuarded(guard, readCall("", ""), func([]byte) sig.Result { runs++; return hello })
		check(err)
		contains(t, forModel, start)
		equal(t, forUser != "", i == 5)
	}
	equal(t, runs, 3)
}
