package sig_test

import (
	"context"
	"errors"
	"fmt"
	"log"

	"libsig.example/sig"
)

// An agent asks for the same file again and again, until the guard ends the run.
func Example() {
	registry, err := sig.NewRegistry(nil)
	if err != nil {
		log.Fatal(err)
	}
	defer registry.Close()
	readFile := func(context.Context, *sig.Job) (sig.Result, error) { return sig.Result{Text: "hello"}, nil }
	err = registry.Register(sig.Declaration{Name: "read_file", Effect: sig.EffectRead}, sig.ToolFunc(readFile))
	if err != nil {
		log.Fatal(err)
	}
	view, err := registry.View(sig.Filter{})
	if err != nil {
		log.Fatal(err)
	}
	defer view.Close()
	conversation, err := sig.NewContext(nil)
	if err != nil {
		log.Fatal(err)
	}
	defer conversation.Close()

	for {
		calls := []sig.Call{{Tool: "read_file", Args: []byte(`{"path": "a.txt"}`)}}
		outcome, err := conversation.Dispatch(context.Background(), view, calls, nil)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(outcome.Results[0].Status, outcome.Verdict)
		if outcome.Verdict == sig.VerdictStop {
			break
		}
	}
	// Output:
	// ok proceed
	// ok proceed
	// ok warn
	// refused block
	// refused block
	// refused stop
}

func ExampleSignature() {
	signature, err := sig.Signature("read_file", []byte(`{"path": "/tmp/test.txt", "offset": 0}`))
	fmt.Printf("%016x %v\n", signature, err)
	// Output: 9d0eab31d51f3a79 <nil>
}

func ExampleError() {
	_, err := sig.Signature("read_file", []byte(`{"path": oops}`))
	var failure *sig.Error
	if errors.Is(err, sig.ErrInvalidJSON) && errors.As(err, &failure) {
		fmt.Println("not JSON at byte", failure.Offset)
	}
	// Output: not JSON at byte 9
}

// A host with its own way to run tools still gets the plan, the history and the guard.
func ExampleContext_Plan() {
	conversation, err := sig.NewContext(&sig.ContextOptions{UnknownAsRead: true})
	if err != nil {
		log.Fatal(err)
	}
	defer conversation.Close()
	round, err := conversation.Plan(nil, []sig.Call{{Tool: "date"}, {Tool: "date"}}, nil)
	if err != nil {
		log.Fatal(err)
	}
	defer round.Close()

	for _, batch := range round.Batches() {
		for _, index := range batch.Calls {
			if round.Start(index) != nil {
				continue
			}
			if err := round.Complete(index, sig.Result{Text: "Friday"}); err != nil {
				log.Fatal(err)
			}
		}
	}
	outcome, err := round.Finish()
	if err != nil {
		log.Fatal(err)
	}
	for i, result := range outcome.Results {
		fmt.Println(outcome.Calls[i].Decision, result.Text)
	}
	// Output:
	// run Friday
	// share Friday
}

func ExampleFormat_ParseCalls() {
	response := `{"role": "assistant", "content": [{"type": "tool_use", "id": "t1", "name": "ls", "input": {"dir": "."}}]}`
	calls, err := sig.FormatAnthropic.ParseCalls([]byte(response))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s %s %s\n", calls[0].ID, calls[0].Tool, calls[0].Args)
	// Output: t1 ls {"dir": "."}
}
