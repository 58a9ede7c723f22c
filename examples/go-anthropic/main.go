// Go-anthropic is a streaming agent on the Anthropic SDK, with the tools of an MCP server. It starts reads while the
// response arrives, holds writes for approval, goes on after a crash, times calls out, redacts and cuts their results,
// and traces them. glue.go joins these to libsig.
//
// "go run ." plays a story against a scripted model on loopback: the agent is killed while a write waits for approval,
// and a second agent finishes the round. It needs no key and no network.
//
// The agent and the MCP server are this same program, run with the argument "agent" or "serve".
package main

import (
	"context"
	"errors"
	"log"
	"os"
	"os/exec"
)

func main() {
	log.SetFlags(0)
	if err := run(context.Background(), os.Args[1:]); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, args []string) error {
	switch {
	case len(args) == 0:
		return tellStory(ctx, os.Stdout)
	case len(args) == 2 && args[0] == "agent":
		return runAgent(ctx, args[1])
	case len(args) == 1 && args[0] == "serve":
		return serve(ctx)
	}
	return errors.New("usage: go-anthropic [agent MODEL_URL | serve]")
}

// child runs this program again. Its environment has only what finds the library, so no real key can reach it.
func child(ctx context.Context, args ...string) (*exec.Cmd, error) {
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}
	command := exec.CommandContext(ctx, program, args...)
	command.Env = []string{"LD_LIBRARY_PATH=" + os.Getenv("LD_LIBRARY_PATH")}
	return command, nil
}
