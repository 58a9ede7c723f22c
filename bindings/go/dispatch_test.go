package sig_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"libsig.example/sig"
)

func TestAResultComesBackWhole(t *testing.T) {
	result := sig.Result{
		Status: sig.StatusTransientError,
		Parts: []sig.Part{
			{Data: []byte("one"), MediaType: heap("text/plain")},
			{Data: make([]byte, 5000), MediaType: heap("image/png")},
			{Data: []byte("t\xffo"), MediaType: heap("text/plain")},
		},
		Metadata: &sig.Metadata{
			Confidence: ptr(0.0), Relevance: ptr(0.5), FalsePositive: ptr(0.25), ResultCount: ptr[uint64](0),
			Completeness: sig.CompletenessPartial, Finding: heap("stale cache"),
		},
		State:     []byte{1, 2},
		Duration:  1500 * time.Microsecond,
		FromCache: true,
	}
	h := newHost(t).tool("t", sig.EffectRead, func(context.Context, *sig.Job) (sig.Result, error) { return result, nil })
	got := h.dispatch("t").Results[0]
	result.Text = "one\nt\xffo"
	equal(t, got, result)
}

func TestOneIDFollowsACall(t *testing.T) {
	var seen sig.Job
	h := newHost(t).tool("t", sig.EffectWrite, func(_ context.Context, job *sig.Job) (sig.Result, error) {
		seen = *job
		return sig.Result{}, nil
	})
	outcome := h.dispatch("missing", "t null")
	equal(t, fmt.Sprint(seen.Index, seen.Ordered, seen.Tool, string(seen.Args), seen.SessionID), "1 truet{}session")
	equal(t, outcome.Calls[1].Invocation, seen.Invocation)
	equal(t, outcome.Invocations[1], seen.Invocation)
	equal(t, must(h.conversation.History())[1].Invocation, seen.Invocation)
}

func TestAFailingToolAffectsOnlyItsCall(t *testing.T) {
	for want, fail := range map[string]func() error{
		"no such file":         func() error { return errors.New("no such file") },
		"panicked: boom":       func() error { panic("boom") },
		"nil pointer":          func() error { return (*fs.PathError)(nil).Err },
		"<nil>":                func() error { return (*fs.PathError)(nil) },
		"exited its goroutine": func() error { runtime.Goexit(); return nil },
	} {
		h := newHost(t).tool("echo", sig.EffectRead, echo)
		h.tool("bad", sig.EffectWrite, func(context.Context, *sig.Job) (sig.Result, error) { return sig.Result{}, fail() })
		outcome := h.dispatch("echo 1", "bad", "echo 2")
		equal(t, statuses(outcome), "ok error ok")
		contains(t, outcome.Results[1].Text, want)
	}
}

func TestAFailingSourceKeepsWhatItAnswered(t *testing.T) {
	for want, fail := range map[string]func() error{
		"gave no result":       func() error { return nil },
		"line \uFFFD dead":     func() error { return errors.New("line \xff dead") },
		"panicked: boom":       func() error { panic("boom") },
		"exited its goroutine": func() error { runtime.Goexit(); return nil },
	} {
		h := newHost(t).source(func(_ context.Context, jobs []*sig.Job) error {
			check(jobs[0].Complete(sig.Result{}))
			fails(t, jobs[0].Complete(sig.Result{Status: sig.StatusError}), sig.ErrAnswered)
			return fail()
		})
		outcome := h.dispatch("get 1", "get 2", "pay 1", "pay 2")
		equal(t, statuses(outcome), "ok cancelled ok outcome_unknown")
		contains(t, outcome.Results[1].Text, want)
		contains(t, outcome.Results[3].Text, want)
	}
}

func TestABadScoreDoesNotCostAToolItsResult(t *testing.T) {
	h := newHost(t).tool("scored", sig.EffectWrite, func(context.Context, *sig.Job) (sig.Result, error) {
		return sig.Result{Text: "done", Metadata: &sig.Metadata{Confidence: ptr(95.0)}}, nil
	})
	h.tool("garbled", sig.EffectWrite, func(context.Context, *sig.Job) (sig.Result, error) {
		return sig.Result{Status: 99}, nil
	})
	outcome := h.dispatch("scored", "garbled")
	equal(t, statuses(outcome), "ok outcome_unknown")
	equal(t, outcome.Results[0].Metadata, nil)
	contains(t, outcome.Results[1].Text, "99")
}

func TestABadDetailDoesNotCostAToolItsResult(t *testing.T) {
	for name, spoil := range map[string]func(*sig.Result){
		"an edited text":  func(r *sig.Result) { r.Text = heap(r.Text[:4] + "***") },
		"an edited part":  func(r *sig.Result) { r.Parts[0].Data = []byte("key=***") },
		"a bad finding":   func(r *sig.Result) { *r = sig.Result{Text: "key=***", Metadata: &sig.Metadata{Finding: "\xff"}} },
		"a negative time": func(r *sig.Result) { *r = sig.Result{Text: "key=***", Duration: -1} },
	} {
		h := newHost(t).tool("write", sig.EffectWrite, func(context.Context, *sig.Job) (sig.Result, error) {
			// Many parts make a block of memory that Go lays out differently.
			images := strings.Repeat(`,{"type":"image","data":"AQI=","mimeType":"image/png"}`, 20)
			result, err := sig.ParseMCPResult([]byte(`{"content":[{"type":"text","text":"key=hunter2"}` + images + `]}`))
			runtime.GC()
			spoil(&result)
			return result, err
		})
		outcome := h.dispatch("write")
		equal(t, []string{name, statuses(outcome), outcome.Results[0].Text}, []string{name, "ok", "key=***"})
		equal(t, must(h.conversation.History())[0].Excerpt, "key=***")
	}
}

func TestToolsWithoutCodeAreRefused(t *testing.T) {
	h := newHost(t)
	check(h.registry.Register(declare("a", sig.EffectRead), nil))
	check(h.registry.RegisterSource("s", []sig.Declaration{declare("b", sig.EffectWrite)}, nil))
	equal(t, statuses(h.dispatch("a", "b 1", "b 2")), "refused refused refused")
}

func TestReadsRunTogetherUpToTheLimitAndWritesAlone(t *testing.T) {
	const limit = 3
	var running, arrived atomic.Int32
	full := []chan struct{}{make(chan struct{}), make(chan struct{}), make(chan struct{})}
	h := newHost(t).tool("read", sig.EffectRead, func(context.Context, *sig.Job) (sig.Result, error) {
		defer running.Add(-1)
		equal(t, running.Add(1) <= limit, true)
		turn := arrived.Add(1) - 1
		if turn%limit == limit-1 {
			close(full[turn/limit])
		}
		<-full[turn/limit]
		return sig.Result{}, nil
	})
	h.tool("write", sig.EffectWrite, func(context.Context, *sig.Job) (sig.Result, error) {
		time.Sleep(time.Millisecond) // It gives a later read the chance to start too early.
		return sig.Result{Text: fmt.Sprint(running.Load(), arrived.Load())}, nil
	})
	outcome := h.dispatchWith(background, sig.RoundOptions{MaxParallel: limit},
		"read 1", "read 2", "read 3", "read 4", "read 5", "read 6", "write", "read 7", "read 8", "read 9")
	equal(t, outcome.Results[6].Text, "0 6")
	equal(t, arrived.Load(), 9)
}

func TestASourceGetsItsCallsInBatches(t *testing.T) {
	var batches []string
	h := newHost(t).source(func(_ context.Context, jobs []*sig.Job) error {
		batches = append(batches, fmt.Sprint(jobs[0].Ordered, each(jobs, func(job *sig.Job) int { return job.Index })))
		return nil
	})
	h.dispatch("get 1", "get 2", "get 1", "pay 1", "pay 2", "get 3")
	equal(t, batches, []string{"false [0 1]", "true [3 4]", "false [5]"})
}

func TestATimedOutCallIsAnsweredByItsEffect(t *testing.T) {
	h := newHost(t).tool("read", sig.EffectRead, untilCancelled).tool("pay", sig.EffectExternal, untilCancelled)
	outcome := h.dispatchWith(background, sig.RoundOptions{Timeout: shortTimeout}, "read", "pay")
	equal(t, statuses(outcome), "cancelled outcome_unknown")
	contains(t, outcome.Results[1].Text, "timed out after 10ms")
}

func TestAFailureAtTheDeadlineIsATimeout(t *testing.T) {
	h := newHost(t).tool("pay", sig.EffectExternal, func(ctx context.Context, _ *sig.Job) (sig.Result, error) {
		deadline, _ := ctx.Deadline()
		for time.Now().Before(deadline) {
		}
		return sig.Result{}, os.ErrDeadlineExceeded
	})
	for i := range 20 {
		outcome := h.with(sig.ContextOptions{}).
			dispatchWith(background, sig.RoundOptions{Timeout: time.Millisecond}, fmt.Sprint("pay ", i))
		equal(t, statuses(outcome), "outcome_unknown")
	}
}

func TestALateResultChangesNothing(t *testing.T) {
	resume, late := make(chan struct{}), make(chan error)
	h := newHost(t).source(func(ctx context.Context, jobs []*sig.Job) error {
		<-resume
		jobs[0].Args[0] = '9'
		late <- context.Cause(ctx)
		late <- jobs[0].Complete(sig.Result{})
		late <- errorOf(jobs[0].Retry(sig.Result{Status: sig.StatusError}))
		late <- errorOf(jobs[0].DispatchChildren(background, calls("get")))
		return nil
	})
	outcome := h.dispatchWith(background, sig.RoundOptions{Timeout: shortTimeout}, "pay 1", "pay 2")
	close(resume)
	for _, kind := range []error{context.DeadlineExceeded, sig.ErrAnswered, sig.ErrAnswered, sig.ErrAnswered} {
		fails(t, <-late, kind)
	}
	equal(t, statuses(outcome), "outcome_unknown outcome_unknown")
	equal(t, string(outcome.Calls[0].Invocation.Args), "1")
	equal(t, len(must(h.conversation.History())), 2)
}

func TestEachCallOfAnOrderedBatchGetsTheWholeTimeout(t *testing.T) {
	const timeout = 500 * time.Millisecond
	waited := make(chan time.Duration)
	h := newHost(t).source(func(ctx context.Context, jobs []*sig.Job) error {
		time.Sleep(2 * shortTimeout)
		start := time.Now()
		check(jobs[0].Complete(sig.Result{}))
		<-ctx.Done()
		waited <- time.Since(start)
		return nil
	})
	outcome := h.dispatchWith(background, sig.RoundOptions{Timeout: timeout}, "pay 1", "pay 2")
	equal(t, statuses(outcome), "ok outcome_unknown")
	equal(t, <-waited >= timeout, true)
}

func TestCancellingStartsNoFurtherCall(t *testing.T) {
	ctx, cancel := context.WithCancelCause(background)
	h := newHost(t).tool("echo", sig.EffectWrite, echo)
	h.tool("pay", sig.EffectExternal, func(ctx context.Context, job *sig.Job) (sig.Result, error) {
		cancel(errors.New("the user pressed escape"))
		return untilCancelled(ctx, job)
	})
	outcome := h.dispatchWith(ctx, sig.RoundOptions{MaxParallel: 4}, "echo 1", "pay", "echo 2")
	equal(t, statuses(outcome), "ok outcome_unknown cancelled")
	contains(t, outcome.Results[2].Text, "the user pressed escape")
	equal(t, statuses(h.dispatchWith(ctx, sig.RoundOptions{}, "pay 2", "missing")), "cancelled refused")
}

func TestARetryKeepsItsLineage(t *testing.T) {
	h := newHost(t).tool("flaky", sig.EffectRead, func(_ context.Context, job *sig.Job) (sig.Result, error) {
		next, err := job.Retry(sig.Result{Status: sig.StatusTransientError, Text: "slow down"})
		return sig.Result{Text: next.ID.String()}, err
	})
	outcome := h.dispatch("flaky")
	last := outcome.Invocations[0]
	equal(t, outcome.Results[0].Text, last.ID.String())
	equal(t, last.RetryOf, outcome.Calls[0].Invocation.ID)
	equal(t, each(must(h.conversation.History()), func(r sig.Record) string { return r.Status.String() }),
		[]string{"transient_error", "ok"})
}

func TestChildCallsRunUnderTheSameView(t *testing.T) {
	h := newHost(t).tool("echo", sig.EffectRead, echo).tool("secret", sig.EffectRead, echo)
	h.tool("script", sig.EffectWrite, func(ctx context.Context, job *sig.Job) (sig.Result, error) {
		children, err := job.DispatchChildren(ctx, calls("echo 1", "secret"))
		return sig.Result{Text: statuses(children)}, err
	})
	view := must(h.registry.View(sig.Filter{Deny: []string{"secret"}}))
	defer view.Close()
	outcome := must(h.conversation.Dispatch(background, view, calls("script"), nil))
	equal(t, outcome.Results[0].Text, "ok refused")
	parent := outcome.Invocations[0].ID
	equal(t, each(must(h.conversation.History()), func(r sig.Record) sig.InvocationID { return r.Invocation.Parent }),
		[]sig.InvocationID{parent, parent, {}})
}

func TestEndlessChildCallsHitALimit(t *testing.T) {
	h := newHost(t).tool("again", sig.EffectRead, func(ctx context.Context, job *sig.Job) (sig.Result, error) {
		children, err := job.DispatchChildren(ctx, calls("again"))
		if errors.Is(err, sig.ErrLimit) {
			return sig.Result{Text: "bottom"}, nil
		}
		return children.Results[0], err
	})
	equal(t, h.dispatch("again").Results[0].Text, "bottom")
}

func TestChildCallsEndBeforeTheirCancelledParent(t *testing.T) {
	ctx, cancel := context.WithCancel(background)
	stuck := make(chan struct{})
	defer close(stuck)
	h := newHost(t).tool("stuck", sig.EffectWrite, func(context.Context, *sig.Job) (sig.Result, error) {
		cancel()
		<-stuck
		return sig.Result{}, nil
	})
	h.tool("script", sig.EffectWrite, func(_ context.Context, job *sig.Job) (sig.Result, error) {
		return sig.Result{}, errorOf(job.DispatchChildren(background, calls("stuck")))
	})
	equal(t, statuses(h.dispatchWith(ctx, sig.RoundOptions{}, "script")), "outcome_unknown")
	must(h.conversation.Snapshot())
	equal(t, must(h.conversation.RecentTools(9)), []string{"script", "stuck"})
}

func TestAContextIsBusyDuringItsRound(t *testing.T) {
	h := newHost(t)
	view := h.view()
	h.tool("t", sig.EffectRead, func(ctx context.Context, _ *sig.Job) (sig.Result, error) {
		fails(t, errorOf(h.conversation.Dispatch(ctx, view, nil, nil)), sig.ErrBusy)
		fails(t, errorOf(h.conversation.Snapshot()), sig.ErrBusy)
		return sig.Result{}, nil
	})
	equal(t, statuses(h.dispatch("t")), "ok")
}

func TestBadOptionsRunNothing(t *testing.T) {
	h := newHost(t).tool("echo", sig.EffectRead, echo)
	for _, options := range []sig.RoundOptions{
		{MaxParallel: -1}, {Timeout: -1}, {Time: time.Unix(-1, 0)}, {TotalTimeout: -1}, {Grace: -1}, {MaxResultBytes: -1},
	} {
		fails(t, errorOf(h.conversation.Dispatch(background, h.view(), calls("echo"), &options)), sig.ErrInvalidArgument)
	}
	fails(t, errorOf(h.conversation.Dispatch(background, nil, calls("echo"), nil)), sig.ErrInvalidArgument)
	equal(t, must(h.conversation.History()), nil)
	equal(t, statuses(h.dispatch()), "")
	check(must(h.conversation.Plan(nil, nil, &sig.RoundOptions{Timeout: -1})).Close())
}

// Timeouts race with results here, and each call must get the one or the other.
func TestManyConversationsShareAView(t *testing.T) {
	view := newHost(t).tool("echo", sig.EffectRead, echo).view()
	var agents sync.WaitGroup
	for range 4 {
		agents.Add(1)
		go func() {
			defer agents.Done()
			conversation := must(sig.NewContext(nil))
			defer conversation.Close()
			for i := range 50 {
				round := calls(fmt.Sprint("echo ", i), fmt.Sprint("echo ", 100+i))
				options := sig.RoundOptions{MaxParallel: 2, Timeout: time.Duration(i) * 10 * time.Microsecond}
				for j, result := range must(conversation.Dispatch(background, view, round, &options)).Results {
					equal(t, result.Status == sig.StatusCancelled || result.Text == string(round[j].Args), true)
				}
				check(conversation.NoteUserMessage())
			}
		}()
	}
	agents.Wait()
}
