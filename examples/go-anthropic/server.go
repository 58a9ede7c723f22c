package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	// secret is in what the server's reads give. The agent knows it, and must let it go no further.
	secret  = "invented-password-4f1d"
	logSize = 5_000_000

	// journalFile gets an arrival for each call that reaches the server.
	journalFile = "journal.jsonl"
	// While stallFile exists, a restart takes effect and is never answered.
	stallFile = "stall"
)

type arrival struct {
	Tool       string
	Invocation string
}

type service struct {
	Name string `json:"service"`
}

// serve runs an operations server over standard input and output. It knows nothing of libsig.
func serve(ctx context.Context) error {
	journal, err := openToAppend(journalFile)
	if err != nil {
		return err
	}
	defer journal.Close()

	server := mcp.NewServer(&mcp.Implementation{Name: "ops", Version: "1.0.0"}, nil)
	add := func(tool *mcp.Tool, answer func(context.Context, service) string) {
		handle := func(ctx context.Context, call *mcp.CallToolRequest, s service) (*mcp.CallToolResult, any, error) {
			invocation, _ := call.Params.Meta[invocationKey].(string)
			if err := json.NewEncoder(journal).Encode(arrival{tool.Name, invocation}); err != nil {
				return nil, nil, err
			}
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: answer(ctx, s)}}}, nil, ctx.Err()
		}
		mcp.AddTool(server, tool, handle)
	}
	readOnly := &mcp.ToolAnnotations{ReadOnlyHint: true}
	add(&mcp.Tool{Name: "read_config", Description: "Reads a service's settings.", Annotations: readOnly}, readConfig)
	add(&mcp.Tool{Name: "read_log", Description: "Reads a service's whole log.", Annotations: readOnly}, readLog)
	add(&mcp.Tool{Name: "ping", Description: "Waits for a service to answer.", Annotations: readOnly}, ping)
	add(&mcp.Tool{Name: "restart", Description: "Restarts a service."}, restart)
	return server.Run(ctx, &mcp.StdioTransport{})
}

func readConfig(_ context.Context, s service) string {
	return fmt.Sprintf("database=%s password=%s", s.Name, secret)
}

func readLog(context.Context, service) string {
	const line = "waiting for a lock\n"
	return "started\n" + strings.Repeat(line, logSize/len(line)) + "gave up logging in with " + secret
}

// ping hangs until the client gives up.
func ping(ctx context.Context, _ service) string {
	<-ctx.Done()
	return ""
}

func restart(ctx context.Context, s service) string {
	if _, err := os.Stat(stallFile); err == nil {
		<-ctx.Done()
	}
	return s.Name + " was restarted"
}
