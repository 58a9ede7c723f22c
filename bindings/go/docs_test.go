package sig_test

import (
	"context"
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

// runStreamed runs calls as they arrive, and asks the user about each that is not a read.
func runStreamed(ctx context.Context, conversation *sig.Context, view *sig.View, arriving <-chan sig.Call,
	ask func(sig.PlannedCall) sig.GateAnswer) (*sig.Outcome, error) {
	gate := func(call sig.PlannedCall) (answer sig.GateAnswer) {
		if call.Effect != sig.EffectRead {
			answer.Action = sig.GateHold
		}
		return answer
	}
	round, err := conversation.Open(view, &sig.RoundOptions{MaxParallel: 4, Hooks: &sig.Hooks{Gate: gate}})
	if err != nil {
		return nil, err
	}
	defer round.Close()
	go func() {
		defer round.Seal()
		for call := range arriving {
			if _, err := round.Add(call); err != nil {
				round.Interrupt(err.Error())
			}
		}
	}()
	for {
		held, err := round.Run(ctx)
		if err != nil {
			return nil, err
		}
		if len(held) == 0 {
			return round.Finish()
		}
		if err := round.Decide(held[0], ask(round.Calls()[held[0]])); err != nil {
			return nil, err
		}
	}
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

func TestRunStreamedAsksAboutEachWrite(t *testing.T) {
	h := newHost(t).tool("read", sig.EffectRead, echo).tool("write", sig.EffectWrite, echo)
	arriving := make(chan sig.Call, 4)
	for _, call := range calls("read 1", "write 2", "write 3", "read 4") {
		arriving <- call
	}
	close(arriving)
	answers := map[string]sig.GateAnswer{"2": {Action: sig.GateRefuse}}
	ask := func(call sig.PlannedCall) sig.GateAnswer { return answers[string(call.Invocation.Args)] }
	equal(t, statuses(must(runStreamed(background, h.conversation, h.view(), arriving, ask))), "ok refused ok ok")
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
