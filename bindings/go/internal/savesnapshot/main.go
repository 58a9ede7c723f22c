// Savesnapshot prints the snapshot of a context whose guard will block the next read_file {"path":"a.txt"}, for
// another language to restore.
package main

import (
	"context"
	"log"
	"os"

	"libsig.example/sig"
)

func main() {
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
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
	snapshot, err := conversation.Snapshot()
	if err != nil {
		return err
	}
	_, err = os.Stdout.Write(snapshot)
	return err
}
