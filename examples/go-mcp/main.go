// Go-mcp is an MCP client: it starts a server over stdio, registers its tools as one source, and drives rounds through
// it. In the last round the server dies, and every call is still answered.
//
// The server is this same program, run with the argument "serve".
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/exec"
	"time"

	"libsig.example/sig"
)

// responses stand in for a model. They are in Anthropic's format.
var responses = []string{
	`[{"type":"tool_use","id":"t1","name":"notes_note_write","input":{"title":"plan","text":"buy milk"}},
	  {"type":"tool_use","id":"t2","name":"notes_note_read","input":{"title":"plan"}}]`,
	`[{"type":"tool_use","id":"t3","name":"notes_crash","input":{}},
	  {"type":"tool_use","id":"t4","name":"notes_note_read","input":{"title":"plan"}}]`,
}

func main() {
	run := drive
	if isServer() {
		run = serve
	}
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func isServer() bool { return len(os.Args) == 2 && os.Args[1] == "serve" }

func serverCommand() *exec.Cmd { return exec.Command(os.Args[0], "serve") }

func drive() error {
	ctx := context.Background()
	registry, err := sig.NewRegistry(nil)
	if err != nil {
		return err
	}
	defer registry.Close()
	if err := registerServer(ctx, registry, "notes", serverCommand()); err != nil {
		return err
	}
	view, err := registry.View(sig.Filter{Mode: sig.ModeFull})
	if err != nil {
		return err
	}
	defer view.Close()
	conversation, err := sig.NewContext(nil)
	if err != nil {
		return err
	}
	defer conversation.Close()

	for _, response := range responses {
		calls, err := sig.FormatAnthropic.ParseCalls([]byte(response))
		if err != nil {
			return err
		}
		outcome, err := conversation.Dispatch(ctx, view, calls, &sig.RoundOptions{Timeout: time.Minute})
		if err != nil {
			return err
		}
		messages, err := sig.FormatAnthropic.RenderResults(outcome)
		if err != nil {
			return err
		}
		fmt.Printf("%s\n", messages)
	}
	return nil
}
