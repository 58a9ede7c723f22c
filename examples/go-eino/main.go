// Go-eino puts libsig's guard into the tool middleware of an eino agent. middleware.go and conversation.go are the
// parts to copy. It needs no cgo and nothing installed.
//
// Its scripted model reads the same two files for ever, in parallel, and is warned, blocked and stopped.
package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"os"

	"github.com/cloudwego/eino/schema"
	"libsig.example/sig/guard"
)

func main() {
	if err := demonstrate(context.Background(), os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func demonstrate(ctx context.Context, out io.Writer) error {
	looping := scriptedModel(func([]*schema.Message) *schema.Message {
		return calling(`read {"path":"a.txt"}`, `read {"path":"b.txt"}`)
	})
	read := scriptedTool{"read", func(_ context.Context, args string) (string, error) { return "the text of " + args, nil }}
	agent, err := newAgent(ctx, looping, read)
	if err != nil {
		return err
	}
	loopGuard, err := guard.NewGuard(nil)
	if err != nil {
		return err
	}

	talk := &conversation{agent: agent, guard: loopGuard}
	answer, err := talk.ask(ctx, "Why does the build fail?")
	if err != nil {
		return err
	}
	for _, message := range talk.history {
		if message.Role == schema.Tool {
			fmt.Fprintln(out, "To the model:", message.Content)
		}
	}
	fmt.Fprintln(out, "To the user:", answer)
	return nil
}
