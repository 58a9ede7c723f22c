package sig_test

import (
	"fmt"
	"os"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"libsig.example/sig"
)

// TestMain fails if any test leaves a goroutine of the package behind, or one that waits for a context.
func TestMain(m *testing.M) {
	status := m.Run()
	var stacks string
	if status == 0 && !eventually(func() bool {
		buffer := make([]byte, 1<<20)
		stacks = string(buffer[:runtime.Stack(buffer, true)])
		return !strings.Contains(stacks, "libsig.example/sig.") && !strings.Contains(stacks, "\ncontext.")
	}) {
		fmt.Printf("goroutines are left:\n%s", stacks)
		status = 1
	}
	os.Exit(status)
}

func eventually(holds func() bool) bool {
	for start := time.Now(); !holds(); time.Sleep(time.Millisecond) {
		if time.Since(start) > 20*time.Second {
			return false
		}
	}
	return true
}

func TestHooksAreLetGoHoweverTheirRoundEnds(t *testing.T) {
	h := newHost(t).tool("echo", sig.EffectRead, echo)
	for name, use := range map[string]func(sig.RoundOptions){
		"dispatched": func(o sig.RoundOptions) { h.dispatchWith(background, o, "echo") },
		"with a child round": func(o sig.RoundOptions) {
			round := must(h.conversation.Plan(nil, calls("t"), &o))
			children := must(round.PlanChildren(0, calls("u")))
			round.Close()
			children.Close()
		},
		"busy": func(o sig.RoundOptions) {
			defer must(h.conversation.Open(nil, nil)).Close()
			fails(t, errorOf(h.conversation.Open(nil, &o)), sig.ErrBusy)
		},
		"with a bad option": func(o sig.RoundOptions) {
			o.Grace = -1
			fails(t, errorOf(h.conversation.Open(nil, &o)), sig.ErrInvalidArgument)
		},
		"not restored": func(o sig.RoundOptions) {
			_, _, err := sig.RestoreRound([]byte("{}"), nil, &o)
			fails(t, err, sig.ErrFormat)
		},
	} {
		var isCollected atomic.Bool
		events := new([]sig.Event)
		runtime.SetFinalizer(events, func(*[]sig.Event) { isCollected.Store(true) })
		use(sig.RoundOptions{Hooks: &sig.Hooks{Observer: func(e sig.Event) { *events = append(*events, e) }}})
		if !eventually(func() bool { runtime.GC(); return isCollected.Load() }) {
			t.Errorf("the hooks of a round that was %s are kept", name)
		}
	}
}
