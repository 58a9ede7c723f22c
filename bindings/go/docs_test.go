package sig_test

import (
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

// test.sh runs the other code of the page, which is a whole program.
func TestTheFirstCodeOfThePageIsInThisFile(t *testing.T) {
	_, rest, _ := strings.Cut(string(must(os.ReadFile("../../docs/go.md"))), "```go\n")
	code, _, _ := strings.Cut(rest, "```")
	contains(t, code, "func runGuarded")
	contains(t, string(must(os.ReadFile("docs_test.go"))), code)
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
