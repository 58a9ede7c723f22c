// The main job, as every consumer runs it: a duplicate is shared, a hidden tool is refused, and a loop is stopped.
package main

import (
	"context"
	"fmt"
	"log"

	"libsig.example/sig"
)

const maxRounds = 50

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func echo(_ context.Context, job *sig.Job) (sig.Result, error) {
	return sig.Result{Text: string(job.Args)}, nil
}

func printResults(results []sig.Result) {
	for _, result := range results {
		switch {
		case result.Status == sig.StatusRefused:
			fmt.Println("refused")
		case result.FromCache:
			fmt.Println("shared:", result.Text)
		default:
			fmt.Println("ran:", result.Text)
		}
	}
}

func main() {
	registry := must(sig.NewRegistry(nil))
	defer registry.Close()
	for name, access := range map[string]sig.Access{"echo": sig.AccessOpen, "secret": sig.AccessAdmin} {
		declaration := sig.Declaration{Name: name, Effect: sig.EffectRead, Access: access}
		if err := registry.Register(declaration, sig.ToolFunc(echo)); err != nil {
			log.Fatal(err)
		}
	}
	view := must(registry.View(sig.Filter{}))
	defer view.Close()
	conversation := must(sig.NewContext(nil))
	defer conversation.Close()

	calls := []sig.Call{
		{Tool: "echo", Args: []byte(`{"n":1}`)},
		{Tool: "echo", Args: []byte(`{ "n": 1.0 }`)},
		{Tool: "secret", Args: []byte(`{}`)},
	}
	for turn := range maxRounds {
		outcome := must(conversation.Dispatch(context.Background(), view, calls, nil))
		if turn == 0 {
			printResults(outcome.Results)
		}
		if outcome.Verdict == sig.VerdictStop {
			fmt.Println("the loop was stopped")
			return
		}
	}
}
