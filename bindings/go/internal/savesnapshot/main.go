// Savesnapshot prints three snapshots, a line each, for another language to restore, and then the ids of the last one's
// invocations. The first two are of a run that repeats read_file {"path":"a.txt"}: a context that will block the next
// repeat, and a guard that has checked the third such call, in the response "r3", and has not seen its result. The
// third is a round that waits for approval.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"

	"libsig.example/sig"
)

func main() {
	if err := errors.Join(saveContext(), saveGuard(), saveRound()); err != nil {
		log.Fatal(err)
	}
}

func saveGuard() error {
	guard, err := sig.NewGuard(nil)
	if err != nil {
		return err
	}
	defer guard.Close()
	call := sig.GuardCall{Tool: "read_file", Args: []byte(`{"path":"a.txt"}`), ID: "call"}
	for _, call.Response = range []string{"r1", "r2"} {
		if _, err := guard.Observe(call, sig.Result{Text: "hello"}); err != nil {
			return err
		}
	}
	call.Response = "r3"
	if _, err := guard.Check(call); err != nil {
		return err
	}
	return printSnapshot(guard.Snapshot())
}

func saveContext() error {
	registry, err := sig.NewRegistry(nil)
	if err != nil {
		return err
	}
	defer registry.Close()
	readFile := func(context.Context, *sig.Job) (sig.Result, error) { return sig.Result{Text: "hello"}, nil }
	err = registry.Register(sig.Declaration{Name: "read_file", Effect: sig.EffectRead}, sig.ToolFunc(readFile))
	if err != nil {
		return err
	}
	view, err := registry.All()
	if err != nil {
		return err
	}
	defer view.Close()
	conversation, err := sig.NewContext(&sig.ContextOptions{SessionID: "go-to-zig"})
	if err != nil {
		return err
	}
	defer conversation.Close()

	calls := []sig.Call{{Tool: "read_file", Args: []byte(`{"path":"a.txt"}`)}}
	for range 3 {
		if _, err := conversation.Dispatch(context.Background(), view, calls, nil); err != nil {
			return err
		}
	}
	return printSnapshot(conversation.Snapshot())
}

func printSnapshot(snapshot []byte, err error) error {
	if err != nil {
		return err
	}
	_, err = fmt.Printf("%s\n", snapshot)
	return err
}
