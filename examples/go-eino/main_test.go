package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/cloudwego/eino/components/tool"
	"github.com/cloudwego/eino/compose"
	"github.com/cloudwego/eino/flow/agent/react"
	"github.com/cloudwego/eino/schema"
	"libsig.example/sig/guard"
)

const readA = `read {"path":"a.txt"}`

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func equal[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got  %v\nwant %v", got, want)
	}
}

func newConversation(t *testing.T, agent *react.Agent) *conversation {
	return &conversation{agent: agent, guard: must(guard.NewGuard(nil))}
}

// ladder has a word for each response among the messages: the most severe thing that its results say.
func ladder(messages []*schema.Message) string {
	words := []string{"ran", "warned", "blocked", "stopped"}
	signs := []string{"", "\n\nWarning: ", "Not run: ", "No call will run"}
	var steps []string
	for _, message := range messages {
		if len(message.ToolCalls) > 0 {
			steps = append(steps, "unanswered")
		}
		for step, sign := range signs {
			isSaid := message.Role == schema.Tool && strings.Contains(message.Content, sign)
			if last := len(steps) - 1; isSaid && step > slices.Index(words, steps[last]) {
				steps[last] = words[step]
			}
		}
	}
	return strings.Join(steps, " ")
}

// loopingModel repeats its calls, and keeps the last request that it received.
func loopingModel(received *[]*schema.Message, calls ...string) scriptedModel {
	return func(messages []*schema.Message) *schema.Message {
		*received = messages
		return calling(calls...)
	}
}

// meeting returns a function that waits until `size` goroutines are in it at once. It can be used again and again.
func meeting(size int) func() {
	var lock sync.Mutex
	waiting, complete := 0, make(chan struct{})
	return func() {
		lock.Lock()
		own := complete
		if waiting++; waiting == size {
			close(complete)
			waiting, complete = 0, make(chan struct{})
		}
		lock.Unlock()
		<-own
	}
}

// countingRead is a tool that reads files which never change. It returns only when `together` calls are running at once.
func countingRead(runs *atomic.Int64, together int) scriptedTool {
	meet := meeting(together)
	return scriptedTool{"read", func(_ context.Context, args string) (string, error) {
		runs.Add(1)
		meet()
		return "the text of " + args, nil
	}}
}

func TestALoopIsWarnedBlockedAndStoppedUntilTheUserSpeaks(t *testing.T) {
	var received []*schema.Message
	var runs atomic.Int64
	talk := newConversation(t, must(newAgent(t.Context(), loopingModel(&received, readA), countingRead(&runs, 1))))

	answer := must(talk.ask(t.Context(), "Read it."))
	equal(t, ladder(received), "ran ran warned blocked blocked")
	equal(t, runs.Load(), 3)
	stop := must(talk.guard.Check(guard.GuardCall{Tool: "read"}))
	equal(t, answer, stop.MessageForUser)
	equal(t, answer != "" && answer != stop.Message, true)

	must(talk.ask(t.Context(), "Try again."))
	equal(t, ladder(received), "ran ran warned blocked blocked stopped ran ran warned blocked blocked")
	equal(t, runs.Load(), 6)
}

// If the reads did not overlap, the first would wait for the others until the test timed out.
func TestTenParallelReadsClimbOneStepForEachResponse(t *testing.T) {
	var different []string
	for i := range 10 {
		different = append(different, fmt.Sprintf(`read {"path":"%d.txt"}`, i))
	}
	for name, calls := range map[string][]string{"equal": slices.Repeat([]string{readA}, 10), "different": different} {
		t.Run(name, func(t *testing.T) {
			var received []*schema.Message
			var runs atomic.Int64
			agent := must(newAgent(t.Context(), loopingModel(&received, calls...), countingRead(&runs, 10)))
			talk := newConversation(t, agent)
			must(talk.ask(t.Context(), "Read them."))
			equal(t, ladder(received), "ran ran warned blocked blocked")
			equal(t, ladder(talk.history), "ran ran warned blocked blocked stopped")
			equal(t, runs.Load(), 30)
		})
	}
}

func TestEditingAndTestingIsUntouched(t *testing.T) {
	faults := []string{"parser", "lexer", "printer", "cache", "loader", "writer"}
	var given []string
	give := func(text string) string { given = append(given, text); return text }
	edit := scriptedTool{"edit", func(context.Context, string) (string, error) {
		faults = faults[1:]
		return give("saved"), nil
	}}
	test := scriptedTool{"test", func(context.Context, string) (string, error) {
		if len(faults) > 0 {
			return "", errors.New(give("the test of the " + faults[0] + " failed"))
		}
		return give("all tests pass"), nil
	}}
	var received []*schema.Message
	mender := scriptedModel(func(messages []*schema.Message) *schema.Message {
		received = messages
		switch last := messages[len(messages)-1].Content; {
		case last == "all tests pass":
			return schema.AssistantMessage("Fixed.", nil)
		case strings.HasSuffix(last, "failed"):
			return calling(fmt.Sprintf(`edit {"path":"%s.go"}`, faults[0]))
		default:
			return calling("test {}")
		}
	})

	talk := newConversation(t, must(newAgent(t.Context(), mender, edit, test)))
	equal(t, must(talk.ask(t.Context(), "Fix the tests.")), "Fixed.")
	var results []string
	for _, message := range received {
		if message.Role == schema.Tool {
			results = append(results, message.Content)
		}
	}
	equal(t, len(results), 13)
	equal(t, strings.Join(results, "|"), strings.Join(given, "|"))
}

// The guard warns of one error from reworded calls only if it is told that the results are errors.
func TestAToolsErrorIsObservedAsAnError(t *testing.T) {
	play := func(output string, err error) string {
		rewording := scriptedModel(func(messages []*schema.Message) *schema.Message {
			if attempt := len(messages) / 2; attempt < 8 {
				return calling(fmt.Sprintf(`shell {"command":"deploy --zone %c"}`, 'a'+attempt))
			}
			return schema.AssistantMessage("I give up.", nil)
		})
		shell := scriptedTool{"shell", func(context.Context, string) (string, error) { return output, err }}
		talk := newConversation(t, must(newAgent(t.Context(), rewording, shell)))
		must(talk.ask(t.Context(), "Deploy it."))
		return ladder(talk.history)
	}
	equal(t, strings.Contains(play("", errors.New("the cluster is full")), "warned"), true)
	equal(t, strings.Contains(play("the cluster is full", nil), "warned"), false)
}

// Each tool hangs until its own deadline. Only an unknown outcome gets the warning that the call may have taken effect.
func TestAToolThatAlwaysTimesOutIsWarnedBlockedAndStopped(t *testing.T) {
	for name, hang := range map[string]func(context.Context) error{
		"context": func(ctx context.Context) error {
			ctx, cancel := context.WithTimeout(ctx, time.Millisecond)
			defer cancel()
			<-ctx.Done()
			return ctx.Err()
		},
		"connection": func(context.Context) error {
			client, silent := net.Pipe()
			defer client.Close()
			defer silent.Close()
			if err := client.SetDeadline(time.Now().Add(time.Millisecond)); err != nil {
				return err
			}
			_, err := client.Read(make([]byte, 1))
			return err
		},
	} {
		t.Run(name, func(t *testing.T) {
			var received []*schema.Message
			var runs atomic.Int64
			fetch := scriptedTool{"fetch", func(ctx context.Context, _ string) (string, error) {
				runs.Add(1)
				return "", fmt.Errorf("fetch: %w", hang(ctx))
			}}
			talk := newConversation(t, must(newAgent(t.Context(), loopingModel(&received, "fetch {}"), fetch)))
			answer := must(talk.ask(t.Context(), "Fetch it."))

			equal(t, ladder(talk.history), "ran ran warned blocked blocked stopped")
			equal(t, runs.Load(), 3)
			equal(t, answer, must(talk.guard.Check(guard.GuardCall{Tool: "fetch"})).MessageForUser)
			saysSo := func(message *schema.Message) bool { return strings.Contains(message.Content, "may have taken effect") }
			equal(t, slices.ContainsFunc(received, saysSo), true)
		})
	}
}

func TestAnInterruptPassesThrough(t *testing.T) {
	var received []*schema.Message
	asking := scriptedTool{"read", func(ctx context.Context, _ string) (string, error) {
		return "", tool.Interrupt(ctx, "May I?")
	}}
	talk := newConversation(t, must(newAgent(t.Context(), loopingModel(&received, readA), asking)))
	_, err := talk.ask(t.Context(), "Read it.")
	_, isInterrupt := compose.ExtractInterruptInfo(err)
	equal(t, isInterrupt, true)
}

// One agent serves both at once, and each read waits for that of the other conversation.
func TestTwoConversationsDoNotMix(t *testing.T) {
	var runs atomic.Int64
	chat := scriptedModel(func(messages []*schema.Message) *schema.Message {
		if messages[0].Content == "Read it three times." && len(messages) > 6 {
			return schema.AssistantMessage("Done.", nil)
		}
		return calling(readA)
	})
	agent := must(newAgent(t.Context(), chat, countingRead(&runs, 2)))
	looping, ending := newConversation(t, agent), newConversation(t, agent)
	var group sync.WaitGroup
	group.Go(func() { must(looping.ask(t.Context(), "Read it for ever.")) })
	equal(t, must(ending.ask(t.Context(), "Read it three times.")), "Done.")
	group.Wait()

	equal(t, ladder(looping.history), "ran ran warned blocked blocked stopped")
	equal(t, ladder(ending.history), "ran ran warned")
	other := guard.GuardCall{Tool: "write"}
	equal(t, must(looping.guard.Check(other)).Verdict, guard.VerdictStop)
	equal(t, must(ending.guard.Check(other)), nil)
}

func TestTheDemonstration(t *testing.T) {
	var out strings.Builder
	equal(t, demonstrate(t.Context(), &out), nil)
	if !regexp.MustCompile(`(?s)Warning.*Not run.*No call will run.*To the user: \w`).MatchString(out.String()) {
		t.Error(out.String())
	}
}
