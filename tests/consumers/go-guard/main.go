// A program without cgo: two spellings of a call get one signature, and a loop is stopped across restarts.
package main

import (
	"fmt"
	"log"

	"libsig.example/sig/guard"
)

const maxCalls = 50

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func main() {
	call := guard.GuardCall{Tool: "echo", Args: []byte(`{"n":1}`)}
	if must(guard.Signature(call.Tool, call.Args)) == must(guard.Signature(call.Tool, []byte(`{ "n": 1.0 }`))) {
		fmt.Println("one signature")
	}

	saved := must(must(guard.NewGuard(nil)).Snapshot())
	for range maxCalls {
		g := must(guard.RestoreGuard(saved))
		if ruling := must(g.Check(call)); ruling != nil {
			fmt.Println(ruling.Verdict, "by", ruling.Rule)
			if ruling.Verdict == guard.VerdictStop {
				return
			}
		} else if must(g.Observe(call, guard.Result{Text: "hello"})) != "" {
			fmt.Println("warned")
		}
		saved = must(g.Snapshot())
	}
}
