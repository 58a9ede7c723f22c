package sig_test

import (
	"context"
	"errors"
	"reflect"
	"strings"
	"testing"
	"time"

	"libsig.example/sig"
)

var background = context.Background()

// shortTimeout is for calls that never answer, so no test depends on how fast the machine is.
const shortTimeout = 10 * time.Millisecond

// never is a time limit that passes only when a test advances the clock.
const never = time.Hour

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func errorOf[T any](_ T, err error) error { return err }

func ptr[T any](value T) *T { return &value }

// heap copies a literal, which would hide a pointer that cgo does not allow.
func heap(text string) string { return strings.Clone(text) }

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func contains(t *testing.T, text, part string) {
	t.Helper()
	if !strings.Contains(text, part) {
		t.Errorf("%q lacks %q", text, part)
	}
}

func fails(t *testing.T, err, kind error) {
	t.Helper()
	if !errors.Is(err, kind) {
		t.Errorf("got the error %v, want %v", err, kind)
	}
}

func each[T, U any](items []T, pick func(T) U) (picked []U) {
	for _, item := range items {
		picked = append(picked, pick(item))
	}
	return picked
}

// calls reads calls that are each written as "tool args".
func calls(lines ...string) []sig.Call {
	return each(lines, func(line string) sig.Call {
		tool, args, _ := strings.Cut(heap(line), " ")
		return sig.Call{Tool: tool, Args: []byte(args)}
	})
}

func statuses(outcome *sig.Outcome) string {
	return strings.Join(each(outcome.Results, func(r sig.Result) string { return r.Status.String() }), " ")
}

func declare(name string, effect sig.Effect) sig.Declaration {
	return sig.Declaration{Name: heap(name), Effect: effect}
}

func echo(_ context.Context, job *sig.Job) (sig.Result, error) {
	return sig.Result{Text: string(job.Args)}, nil
}

// untilCancelled is a tool that heeds its context, and does nothing else.
func untilCancelled(ctx context.Context, _ *sig.Job) (sig.Result, error) {
	<-ctx.Done()
	return sig.Result{}, ctx.Err()
}

// host is a registry and a context that are closed with the test.
type host struct {
	t            *testing.T
	registry     *sig.Registry
	conversation *sig.Context
}

func newHost(t *testing.T) *host {
	h := &host{t: t, registry: must(sig.NewRegistry(nil))}
	t.Cleanup(func() { h.registry.Close() })
	return h.with(sig.ContextOptions{SessionID: heap("session")})
}

func (h *host) with(options sig.ContextOptions) *host {
	conversation := must(sig.NewContext(&options))
	h.t.Cleanup(func() { conversation.Close() })
	h.conversation = conversation
	return h
}

func (h *host) tool(name string, effect sig.Effect, tool sig.ToolFunc) *host {
	check(h.registry.Register(declare(name, effect), tool))
	return h
}

// source registers a source with the tools "get", which reads, and "pay", which is external.
func (h *host) source(source sig.SourceFunc) *host {
	tools := []sig.Declaration{declare("get", sig.EffectRead), declare("pay", sig.EffectExternal)}
	check(h.registry.RegisterSource(heap("remote"), tools, source))
	return h
}

func (h *host) view() *sig.View {
	view := must(h.registry.All())
	h.t.Cleanup(func() { view.Close() })
	return view
}

func (h *host) dispatch(lines ...string) *sig.Outcome {
	return h.dispatchWith(background, sig.RoundOptions{}, lines...)
}

func (h *host) dispatchWith(ctx context.Context, options sig.RoundOptions, lines ...string) *sig.Outcome {
	view := must(h.registry.All())
	defer view.Close()
	return must(h.conversation.Dispatch(ctx, view, calls(lines...), &options))
}

func (h *host) open(options sig.RoundOptions) *sig.Round {
	round := must(h.conversation.Open(h.view(), &options))
	h.t.Cleanup(func() { round.Close() })
	return round
}

func (h *host) plan(options sig.RoundOptions, lines ...string) *sig.Round {
	round := must(h.conversation.Plan(h.view(), calls(lines...), &options))
	h.t.Cleanup(func() { round.Close() })
	return round
}

// runAside runs a round on another goroutine. What it returns waits for the held calls.
func runAside(ctx context.Context, round *sig.Round) (wait func() []int) {
	held := make(chan []int, 1)
	go func() { held <- must(round.Run(ctx)) }()
	return func() []int { return <-held }
}

// hanging returns a tool that ignores its context until the test ends, and a channel that gets each call's context.
func hanging(t *testing.T) (sig.ToolFunc, <-chan context.Context) {
	started, testEnded := make(chan context.Context, 8), make(chan struct{})
	t.Cleanup(func() { close(testEnded) })
	return func(ctx context.Context, _ *sig.Job) (sig.Result, error) {
		started <- ctx
		<-testEnded
		return sig.Result{}, nil
	}, started
}

// mustNotRun is a tool that fails the test.
func mustNotRun(t *testing.T) sig.ToolFunc {
	return func(_ context.Context, job *sig.Job) (sig.Result, error) {
		t.Errorf("%s ran", job.Tool)
		return sig.Result{}, nil
	}
}

// holdWrites is a gate.
func holdWrites(call sig.PlannedCall) sig.GateAnswer {
	if call.Effect == sig.EffectRead {
		return sig.GateAnswer{}
	}
	return sig.GateAnswer{Action: sig.GateHold}
}

func texts(outcome *sig.Outcome) []string {
	return each(outcome.Results, func(r sig.Result) string { return r.Text })
}
