package sig_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"

	"libsig.example/sig"
)

// The top of scenario.txt describes its commands. The C and Zig players must print the same.
func TestTheSharedScenario(t *testing.T) {
	p := &player{
		host: newHost(t), guard: must(sig.NewGuard(nil)), replies: map[string]*reply{}, handedOut: map[int]sig.Batch{},
		answers: map[string]*sig.GateAnswer{}, newTexts: map[string]string{},
	}
	p.options.Hooks = &sig.Hooks{Gate: p.answerCall, Rewriter: p.rewriteText, Observer: p.printEvent}
	defer func() { check(errors.Join(p.view.Close(), p.round.Close(), p.conversation.Close(), p.guard.Close())) }()
	for _, line := range strings.Split(string(must(os.ReadFile("../../tests/scenario/scenario.txt"))), "\n") {
		if line == "" || line[0] == '#' {
			continue
		}
		fields := append(each(strings.Split(line, "|"), strings.TrimSpace), "", "", "", "")
		var kind sig.ErrorKind
		if err := p.play(fields[0], fields[1:]); errors.As(err, &kind) {
			p.print("failed", strings.NewReplacer("sig: ", "", " ", "_", "JSON", "json").Replace(kind.Error()))
		} else {
			check(err)
		}
	}
	equal(t, p.output.String(), string(must(os.ReadFile("../../tests/scenario/expected.txt"))))
}

type player struct {
	*host
	guard        *sig.Guard
	view         *sig.View
	round        *sig.Round
	outcome      *sig.Outcome
	declarations []sig.Declaration
	calls        []sig.Call
	replies      map[string]*reply
	handedOut    map[int]sig.Batch // by first call
	options      sig.RoundOptions
	answers      map[string]*sig.GateAnswer // by call id; at nil, the gate fails
	newTexts     map[string]string          // by call id; at an empty text, the rewriter fails
	printsEvents bool
	output       strings.Builder
}

type reply struct {
	status, text string
	metadata     *sig.Metadata
}

func (r *reply) result() sig.Result {
	return sig.Result{Status: constant[sig.Status](r.status), Text: r.text, Metadata: r.metadata}
}

func (p *player) Invoke(_ context.Context, job *sig.Job) (sig.Result, error) {
	return p.replies[job.Tool].result(), nil
}

func (p *player) InvokeBatch(_ context.Context, jobs []*sig.Job) error {
	for _, job := range jobs {
		switch reply := p.replies[job.Tool]; reply.status {
		case "stop":
			return nil
		case "fail":
			return errors.New(reply.text)
		default:
			check(job.Complete(reply.result()))
		}
	}
	return nil
}

func (p *player) play(command string, arg []string) error {
	switch command {
	case "say":
		p.print("==", arg[0])
	case "signature":
		signature, err := sig.Signature(arg[0], []byte(arg[1]))
		if err != nil {
			return err
		}
		p.print("signature", fmt.Sprintf("%016x", signature), must(sig.Canonical([]byte(arg[1]))))

	case "declare":
		p.declarations = append(p.declarations, sig.Declaration{
			Name: arg[0], Description: "Does " + arg[0] + ".", Schema: arg[3],
			Effect: constant[sig.Effect](arg[1]), Access: constant[sig.Access](arg[2]),
		})
	case "timeout":
		p.declarations[len(p.declarations)-1].Timeout = hours(arg[0])
	case "tool":
		return p.registry.Register(take(&p.declarations)[0], p)
	case "source":
		return p.registry.RegisterSource(arg[0], take(&p.declarations), p)
	case "unregister":
		return p.registry.Unregister(arg[0])
	case "view":
		p.view.Close()
		p.view = must(p.registry.View(sig.Filter{Mode: constant[sig.Mode](arg[0]), Deny: arg[1:2]}))
		p.print("view", each(must(p.view.Tools()), func(tool sig.Entry) string { return tool.Name }))
	case "reply":
		p.replies[arg[0]] = &reply{status: arg[1], text: arg[2]}
	case "rate":
		confidence, relevance := must(strconv.ParseFloat(arg[1], 64)), must(strconv.ParseFloat(arg[2], 64))
		p.replies[arg[0]].metadata = &sig.Metadata{Confidence: &confidence, Relevance: &relevance, Finding: arg[3]}

	case "tools":
		rendered := must(constant[sig.Format](arg[0]).RenderTools(p.view, nil))
		p.print("tools", string(rendered.JSON))
		for _, omitted := range rendered.Omitted {
			p.print("omitted", omitted.Tool)
		}
	case "parse":
		parsed, err := constant[sig.Format](arg[0]).ParseCalls([]byte(arg[1]))
		for _, call := range parsed {
			p.print("call", call.ID, call.Tool, call.Args)
		}
		p.calls = append(p.calls, parsed...)
		return err
	case "results":
		p.print("results", string(must(constant[sig.Format](arg[0]).RenderResults(p.outcome))))
	default:
		return p.playRound(command, arg)
	}
	return nil
}

func (p *player) playContext(command string, arg []string) error {
	switch c := p.conversation; command {
	case "user":
		return c.NoteUserMessage()
	case "history":
		history := must(c.History())
		for _, r := range history[max(len(history)-number(arg[0]), 0):] {
			p.print("record", r.Invocation.Tool, r.Invocation.Attempt, r.Effect, r.Status)
		}
	case "recent":
		p.print("recent", must(c.RecentTools(number(arg[0]))))
	case "redundant":
		p.print("redundant", must(c.IsRedundant(sig.Call{Tool: arg[0], Args: []byte(arg[1])})))
	case "statistics":
		for _, row := range must(c.EffectivenessTable()) {
			p.print("statistics", row.Tool, row.Uses, row.Successes, row.Reliable, fmt.Sprintf("%.0f", row.Score*1000))
		}
	case "fallback":
		p.print("fallback", orDash(must(c.SuggestFallback(arg[0], p.view))))
	case "patterns":
		for _, pattern := range must(c.Patterns()) {
			p.print("pattern", pattern.Kind, pattern.Count, "["+pattern.Subject+"]", pattern.Tools)
		}
	case "reload":
		snapshot, err := c.Snapshot()
		if err != nil {
			return err
		}
		p.conversation = must(sig.RestoreContext(snapshot))
		return c.Close()
	case "set_guard_options":
		count := func(field int) uint32 { return uint32(number(arg[field])) }
		return c.SetGuardOptions(&sig.GuardOptions{
			StopAfter: count(0), MaxRounds: count(1),
			Thresholds: []sig.Thresholds{{Rule: arg[2], Warn: count(3), Block: count(4)}},
		})
	case "guard_options":
		options := must(c.GuardOptions())
		p.print("guard_options", options.StopAfter, options.MaxRounds)
		for _, thresholds := range options.Thresholds {
			p.print("thresholds", thresholds.Rule, thresholds.Warn, thresholds.Block)
		}
	default:
		return p.playGuard(command, arg)
	}
	return nil
}

func (p *player) playGuard(command string, arg []string) error {
	call := sig.GuardCall{Response: arg[0], ID: arg[1], Tool: arg[2], Args: []byte(arg[3])}
	switch guard := p.guard; command {
	case "check":
		if ruling := must(guard.Check(call)); ruling != nil {
			p.print("check", ruling.Verdict, ruling.Rule, ruling.Count, ruling.MessageForUser != "")
		} else {
			p.print("check", sig.VerdictProceed)
		}
	case "observe":
		p.print("notice", must(guard.Observe(call, p.replies[call.Tool].result())) != "")
	case "guard_user":
		return guard.NoteUserMessage()
	case "guard_compaction":
		return guard.NoteCompaction()
	case "guard_reload":
		p.guard = must(sig.RestoreGuard(must(guard.Snapshot())))
		return guard.Close()
	default:
		return fmt.Errorf("unknown command %q", command)
	}
	return nil
}

func (p *player) print(label string, items ...any) {
	words := []string{label}
	for _, item := range items {
		switch item := item.(type) {
		case []string:
			words = append(words, item...)
		case []byte:
			words = append(words, string(item))
		case bool:
			words = append(words, map[bool]string{false: "0", true: "1"}[item])
		default:
			words = append(words, fmt.Sprint(item))
		}
	}
	fmt.Fprintln(&p.output, strings.Join(words, " "))
}

// constant finds a value by its name.
func constant[E ~int32](name string) E {
	for value := range E(8) {
		if fmt.Sprint(value) == name {
			return value
		}
	}
	panic("unknown constant " + name)
}

func number(field string) int { return must(strconv.Atoi(field)) }

func take[T any](queue *[]T) (taken []T) {
	taken, *queue = *queue, nil
	return taken
}

func orDash(text string) string {
	if text == "" {
		return "-"
	}
	return text
}
