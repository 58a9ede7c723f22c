package guard_test

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"libsig.example/sig/guard"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func errorOf[T any](_ T, err error) error { return err }

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func fails(t *testing.T, err, kind error, cause string) {
	t.Helper()
	if !errors.Is(err, kind) || !strings.Contains(err.Error(), cause) {
		t.Errorf("got the error %v, want %v with %q", err, kind, cause)
	}
}

var (
	read  = guard.GuardCall{Tool: "read", Args: []byte(`{"path":"a"}`)}
	hello = guard.Result{Text: "hello"}
)

// play does what a host does with one call.
func play(g *guard.Guard, call guard.GuardCall, result guard.Result) guard.Verdict {
	if ruling := must(g.Check(call)); ruling != nil {
		return ruling.Verdict
	}
	if must(g.Observe(call, result)) != "" {
		return guard.VerdictWarn
	}
	return guard.VerdictProceed
}

func repeat(g *guard.Guard, result guard.Result, times int) string {
	var verdicts []string
	for range times {
		verdicts = append(verdicts, play(g, read, result).String())
	}
	return strings.Join(verdicts, " ")
}

func everyUse(g *guard.Guard) []error {
	return []error{
		errorOf(g.Check(read)), errorOf(g.Observe(read, hello)), errorOf(g.Snapshot()), g.NoteUserMessage(), g.NoteCompaction(),
	}
}

func inParallel(count int, work func(int)) {
	var group sync.WaitGroup
	for i := range count {
		group.Add(1)
		go func() {
			defer group.Done()
			work(i)
		}()
	}
	group.Wait()
}

func liveBytes() int64 {
	// A pool lets go at the second collection.
	runtime.GC()
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func growsByAtMost(t *testing.T, limit int64, work func()) {
	t.Helper()
	before := liveBytes()
	work()
	if grown := liveBytes() - before; grown > limit {
		t.Errorf("the heap grew by %d bytes, which is more than %d", grown, limit)
	}
}

func TestAGuardClimbsTheLadderUntilTheUserSpeaks(t *testing.T) {
	g := must(guard.NewGuard(nil))
	equal(t, repeat(g, hello, 6), "proceed proceed warn block block stop")
	equal(t, g.NoteUserMessage(), nil)
	equal(t, repeat(g, hello, 1), "proceed")
}

func TestParallelCallsOfOneResponseClimbOneStep(t *testing.T) {
	g := must(guard.NewGuard(nil))
	for response, want := range []string{"proceed", "proceed", "warn", "block", "block", "stop"} {
		verdicts := make([]guard.Verdict, 16)
		inParallel(len(verdicts), func(i int) {
			call := read
			call.Response, call.ID = strconv.Itoa(response), strconv.Itoa(i)
			verdicts[i] = play(g, call, hello)
			must(guard.RestoreGuard(must(g.Snapshot())))
		})
		strongest := guard.VerdictProceed
		for _, verdict := range verdicts {
			strongest = max(strongest, verdict)
		}
		equal(t, strongest.String(), want)
	}
}

func TestManyGoroutinesSignAtOnce(t *testing.T) {
	sign := func(i int) uint64 {
		return must(guard.Signature("t", fmt.Appendf(nil, `{"b":%q,"a":%d}`, strings.Repeat("x", 100*i), i)))
	}
	var alone []uint64
	for i := range 32 {
		alone = append(alone, sign(i))
	}
	inParallel(len(alone), func(i int) {
		for range 200 {
			equal(t, sign(i), alone[i])
		}
	})
}

func TestBadInputIsRefusedAndCountsForNothing(t *testing.T) {
	g := must(guard.NewGuard(nil))
	for cause, call := range map[string]guard.GuardCall{
		"why":    {Tool: read.Tool, Args: read.Args, IgnoredArguments: []string{"why"}},
		"Time":   {Tool: read.Tool, Args: read.Args, Time: time.Unix(-1, 0)},
		"effect": {Tool: read.Tool, Args: read.Args, Effect: -1},
	} {
		fails(t, errorOf(g.Check(call)), guard.ErrInvalidArgument, cause)
		fails(t, errorOf(g.Observe(call, hello)), guard.ErrInvalidArgument, cause)
	}
	for cause, result := range map[string]guard.Result{
		"Duration": {Duration: -1}, "status": {Status: 99}, "both": {Text: "a", Parts: []guard.Part{{}}},
	} {
		fails(t, errorOf(g.Observe(read, result)), guard.ErrInvalidArgument, cause)
	}
	// Together these parts pass what 32 bits can address.
	huge, data := guard.Result{Parts: make([]guard.Part, 5000)}, make([]byte, 1<<20)
	for i := range huge.Parts {
		huge.Parts[i].Data = data
	}
	fails(t, errorOf(g.Observe(read, huge)), guard.ErrLimit, "memory")
	equal(t, repeat(g, hello, 3), "proceed proceed warn")

	for cause, options := range map[string]guard.GuardOptions{
		"mask 0":    {Masks: []string{"("}},
		"not UTF-8": {Exempt: []string{"\xff"}},
		"nonsense":  {Thresholds: []guard.Thresholds{{Rule: "nonsense"}}},
	} {
		fails(t, errorOf(guard.NewGuard(&options)), guard.ErrInvalidArgument, cause)
	}
	fails(t, errorOf(guard.Signature("\xff", nil)), guard.ErrInvalidArgument, "not UTF-8")
	fails(t, errorOf(guard.RestoreGuard([]byte("{}"))), guard.ErrFormat, "snapshot")
}

func TestAGuardThatIsClosedOrNilFailsEveryUse(t *testing.T) {
	closed := must(guard.NewGuard(nil))
	equal(t, closed.Close(), nil)
	for g, kind := range map[*guard.Guard]error{closed: guard.ErrClosed, {}: guard.ErrClosed, nil: guard.ErrInvalidArgument} {
		for _, err := range everyUse(g) {
			fails(t, err, kind, "the guard is")
		}
		equal(t, g.Close(), nil)
	}
}

func TestAGuardMayBeClosedWhileItIsUsed(t *testing.T) {
	g := must(guard.NewGuard(nil))
	inParallel(4, func(i int) {
		var err error
		for uses := 0; err == nil; uses++ {
			if i == 0 && uses == 20 {
				g.Close()
			}
			err = errors.Join(everyUse(g)...)
		}
		fails(t, err, guard.ErrClosed, "closed")
	})
}

func TestATrapIsAnErrorThatLeavesOtherGuardsWhole(t *testing.T) {
	spoiled, other := must(guard.NewGuard(nil)), must(guard.NewGuard(nil))
	equal(t, repeat(other, hello, 2), "proceed proceed")
	guard.SpoilGuard(spoiled)
	for _, err := range everyUse(spoiled) {
		fails(t, err, guard.ErrInternal, "defect")
	}
	equal(t, spoiled.Close(), nil)
	equal(t, repeat(other, hello, 2), "warn block")
}

func TestATrapCostsOneSignature(t *testing.T) {
	want := must(guard.Signature(read.Tool, read.Args))
	guard.SpoilNextSignature()
	fails(t, errorOf(guard.Signature(read.Tool, read.Args)), guard.ErrInternal, "defect")
	equal(t, must(guard.Signature(read.Tool, read.Args)), want)
}

func TestDroppedGuardsLeakNothing(t *testing.T) {
	growsByAtMost(t, 100<<10, func() {
		for range 500 {
			repeat(must(guard.NewGuard(nil)), hello, 4)
		}
	})
}

func TestAGuardIsSmall(t *testing.T) {
	guards := make([]*guard.Guard, 50)
	growsByAtMost(t, int64(len(guards))*512<<10, func() {
		for i := range guards {
			guards[i] = must(guard.NewGuard(nil))
			repeat(guards[i], hello, 4)
		}
	})
	runtime.KeepAlive(guards)
}

func TestAGuardGivesBackTheMemoryOfAHugeResultAndRemembersIt(t *testing.T) {
	g := must(guard.NewGuard(nil))
	image := guard.Result{Parts: []guard.Part{{MediaType: "image/png", Data: bytes.Repeat([]byte{1}, 8<<20)}}}
	growsByAtMost(t, 1<<20, func() { equal(t, repeat(g, image, 4), "proceed proceed warn block") })
	runtime.KeepAlive(g)
	runtime.KeepAlive(image)
}

func TestCheckAndObserveAllocateNothingForACallThatMayRun(t *testing.T) {
	g := must(guard.NewGuard(&guard.GuardOptions{Exempt: []string{"read"}}))
	equal(t, testing.AllocsPerRun(20, func() { play(g, read, hello) }), 0)
}
