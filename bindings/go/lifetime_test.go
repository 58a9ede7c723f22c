package sig_test

import (
	"context"
	"errors"
	"io"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"

	"libsig.example/sig"
)

// resource is a tool and a source that counts how often it is closed.
type resource struct {
	sig.ToolFunc
	sig.SourceFunc
	onClose func() error
	closes  atomic.Int32
}

func (r *resource) Close() error {
	r.closes.Add(1)
	if r.onClose == nil {
		return nil
	}
	return r.onClose()
}

func TestAToolIsClosedOnceByWhoeverLetsGoLast(t *testing.T) {
	h, tool := newHost(t), &resource{ToolFunc: echo}
	check(h.registry.Register(declare("t", sig.EffectRead), tool))
	view := h.view()
	round := must(h.conversation.Plan(view, calls("t"), nil))
	for _, holder := range []io.Closer{h.registry, view, h.conversation, round} {
		equal(t, tool.closes.Load(), 0)
		check(holder.Close())
		check(holder.Close())
	}
	equal(t, tool.closes.Load(), 1)
}

func TestAnOutcomeKeepsNoToolAlive(t *testing.T) {
	h, tool := newHost(t), &resource{ToolFunc: echo}
	check(h.registry.Register(declare("t", sig.EffectRead), tool))
	outcome := h.dispatch("t 42")
	check(h.registry.Unregister("t"))
	equal(t, tool.closes.Load(), 1)
	contains(t, string(must(sig.FormatOpenAIChat.RenderResults(outcome))), `"content":"42"`)
}

func TestARejectedToolStaysWithItsCaller(t *testing.T) {
	h, first, second := newHost(t), &resource{}, &resource{}
	tools := []sig.Declaration{declare("t", sig.EffectRead)}
	check(h.registry.Register(tools[0], first))
	fails(t, h.registry.Register(tools[0], first), sig.ErrDuplicate)
	fails(t, h.registry.Register(tools[0], second), sig.ErrDuplicate)
	fails(t, h.registry.RegisterSource("s", tools, second), sig.ErrDuplicate)
	fails(t, h.registry.ReplaceSource("s", nil, second), sig.ErrNotFound)
	equal(t, first.closes.Load(), 0)
	h.registry.Close()
	fails(t, h.registry.Register(tools[0], second), sig.ErrClosed)
	equal(t, []int32{first.closes.Load(), second.closes.Load()}, []int32{1, 0})
}

func TestOneValueIsClosedOnceHoweverOftenItIsRegistered(t *testing.T) {
	h, other, shared := newHost(t), newHost(t), &resource{}
	check(h.registry.RegisterSource("s", []sig.Declaration{declare("a", 0), declare("b", 0)}, shared))
	check(h.registry.ReplaceSource("s", []sig.Declaration{declare("c", 0)}, shared))
	check(other.registry.Register(declare("t", 0), shared))
	check(h.registry.ReplaceSource("s", nil, &resource{}))
	equal(t, shared.closes.Load(), 0)
	other.registry.Close()
	equal(t, shared.closes.Load(), 1)
}

func TestAToolThatCannotBeComparedIsClosed(t *testing.T) {
	h, inner := newHost(t), &resource{}
	check(h.registry.Register(declare("t", 0), struct {
		*resource
		_ []int
	}{resource: inner}))
	h.registry.Close()
	equal(t, inner.closes.Load(), 1)
}

func TestAToolIsNotClosedWhileATimedOutCallRuns(t *testing.T) {
	resume, closed := make(chan struct{}), make(chan struct{})
	h, bystander := newHost(t), &resource{}
	stuck := &resource{onClose: func() error { close(closed); return nil }}
	stuck.ToolFunc = func(context.Context, *sig.Job) (sig.Result, error) {
		<-resume
		equal(t, stuck.closes.Load(), 0)
		return sig.Result{}, nil
	}
	check(h.registry.Register(declare("stuck", sig.EffectRead), stuck))
	check(h.registry.Register(declare("bystander", sig.EffectRead), bystander))
	equal(t, statuses(h.dispatchWith(background, sig.RoundOptions{Timeout: shortTimeout}, "stuck")), "cancelled")
	h.registry.Close()
	equal(t, []int32{stuck.closes.Load(), bystander.closes.Load()}, []int32{0, 1})
	close(resume)
	<-closed
}

func TestAToolMayCloseEverything(t *testing.T) {
	h, tool := newHost(t).tool("echo", sig.EffectWrite, echo), &resource{}
	check(h.registry.Register(declare("quit", sig.EffectWrite), tool))
	view := h.view()
	tool.ToolFunc = func(ctx context.Context, job *sig.Job) (sig.Result, error) {
		check(errors.Join(h.registry.Close(), view.Close(), h.conversation.Close()))
		fails(t, errorOf(h.conversation.History()), sig.ErrClosed)
		equal(t, tool.closes.Load(), 0)
		return must(job.DispatchChildren(ctx, calls("echo 1"))).Results[0], nil
	}
	equal(t, statuses(must(h.conversation.Dispatch(background, view, calls("quit", "echo 2"), nil))), "ok ok")
	equal(t, tool.closes.Load(), 1)
}

func TestACloseMethodMayUseAndCloseTheRegistry(t *testing.T) {
	h := newHost(t)
	heir := &resource{onClose: func() error {
		fails(t, errorOf(h.registry.Len()), sig.ErrClosed)
		return h.registry.Close()
	}}
	check(h.registry.Register(declare("t", 0), &resource{onClose: func() error {
		equal(t, h.registry.Register(declare("heir", 0), heir), nil)
		return h.registry.Close()
	}}))
	check(h.registry.Unregister("t"))
	equal(t, heir.closes.Load(), 1)
}

func TestAFailingCloseIsReportedAndStopsNoOther(t *testing.T) {
	var reported []error
	registry := must(sig.NewRegistry(&sig.RegistryOptions{OnCloseError: func(err error) {
		reported = append(reported, err)
	}}))
	for name, onClose := range map[string]func() error{
		"fails":  func() error { return io.ErrClosedPipe },
		"panics": func() error { panic("boom") },
		"exits":  func() error { runtime.Goexit(); return nil },
		"works":  nil,
	} {
		check(registry.Register(declare(name, 0), &resource{onClose: onClose}))
	}
	check(registry.Close())
	equal(t, len(reported), 3)
	all := errors.Join(reported...)
	fails(t, all, io.ErrClosedPipe)
	contains(t, all.Error(), `"panics": Close panicked: boom`)
	contains(t, all.Error(), `"exits": Close exited`)
}

// handles is one handle of each kind.
type handles struct {
	registry     *sig.Registry
	view         *sig.View
	conversation *sig.Context
	round        *sig.Round
	tools        *sig.MCPTools
}

func openHandles(t *testing.T, tool sig.Tool) handles {
	h, planner := newHost(t), newHost(t)
	check(h.registry.Register(declare("t", sig.EffectRead), tool))
	view := h.view()
	round := must(planner.conversation.Plan(view, calls("t"), nil))
	return handles{h.registry, view, h.conversation, round, must(sig.NewMCPTools(nil))}
}

func (h handles) close() {
	check(errors.Join(h.registry.Close(), h.view.Close(), h.conversation.Close(), h.round.Close(), h.tools.Close()))
}

// useAll calls every method that needs a handle.
func (h handles) useAll() []error {
	r, v, c, o, m := h.registry, h.view, h.conversation, h.round, h.tools
	_, _, addPage := m.AddPage([]byte(`{"tools":[]}`))
	first := sig.Batch{Calls: []int{0}}
	return []error{
		r.Register(declare("u", 0), nil), r.RegisterSource("s", nil, nil), r.ReplaceSource("s", nil, nil),
		r.Unregister("u"), r.UnregisterSource("s"), errorOf(r.Len()), errorOf(r.Get("t")), errorOf(r.CachedViews()),
		r.ClearViews(), r.ClearAgentViews("a"), closeAfter(r.All()), closeAfter(r.View(sig.Filter{})),

		errorOf(v.Tools()), errorOf(v.Get("t")), errorOf(sig.FormatGemini.RenderTools(v, nil)),

		errorOf(c.Dispatch(background, v, calls("t"), nil)), closeAfter(c.Plan(nil, nil, nil)), errorOf(c.Snapshot()),
		c.NoteUserMessage(), c.NoteCompaction(), c.Record(sig.Invocation{Tool: "t"}, 0, sig.Result{}),
		errorOf(c.History()), errorOf(c.IsRedundant(sig.Call{})), errorOf(c.RecentTools(1)), errorOf(c.Patterns()),
		errorOf(c.HighPerformingTools(1)), errorOf(c.Effectiveness("t")), errorOf(c.EffectivenessTable()),
		c.SetEffectivenessTable(nil), errorOf(c.SuggestFallback("t", v)),
		closeAfter(c.Open(nil, nil)), errorOf(c.GuardOptions()), c.SetGuardOptions(nil),

		errorOf(o.Verdict()), o.Start(0), errorOf(o.Retry(0, sig.Result{})), closeAfter(o.PlanChildren(0, nil)),
		errorOf(o.Add(sig.Call{})), o.Seal(), errorOf(o.Call(0)), o.Decide(0, sig.GateAnswer{}), errorOf(o.Snapshot()),
		errorOf(o.Step()), o.RunBatch(background, first), o.EndBatch(first, nil), o.Advance(0), errorOf(o.Run(background)),
		o.Interrupt(""), o.Complete(0, sig.Result{}), o.Abandon(0, ""), errorOf(o.Suspend()), errorOf(o.Finish()),

		addPage, errorOf(m.Declarations()), errorOf(m.OriginalName("t")),
	}
}

func closeAfter(handle io.Closer, err error) error { return errors.Join(err, handle.Close()) }

func TestUseAfterCloseIsAnError(t *testing.T) {
	closed := openHandles(t, nil)
	closed.close()
	neverOpened := handles{new(sig.Registry), new(sig.View), new(sig.Context), new(sig.Round), new(sig.MCPTools)}
	for h, kind := range map[handles]error{closed: sig.ErrClosed, neverOpened: sig.ErrClosed, {}: sig.ErrInvalidArgument} {
		for _, err := range h.useAll() {
			fails(t, err, kind)
		}
		h.close()
	}
	fails(t, new(sig.Job).Complete(sig.Result{}), sig.ErrInvalidArgument)
}

func TestAClosedViewIsNotTakenForNoView(t *testing.T) {
	h := newHost(t)
	view := h.view()
	view.Close()
	fails(t, errorOf(h.conversation.Plan(view, calls("t"), nil)), sig.ErrClosed)
	equal(t, must(h.conversation.History()), nil)
}

func TestUseMayRaceWithClose(t *testing.T) {
	for range 50 {
		tool := &resource{ToolFunc: echo}
		h := openHandles(t, tool)
		var users sync.WaitGroup
		for range 3 {
			users.Add(1)
			go func() {
				defer users.Done()
				equal(t, errors.Is(errors.Join(h.useAll()...), sig.ErrInternal), false)
				h.close()
			}()
		}
		users.Wait()
		equal(t, tool.closes.Load(), 1)
	}
}
