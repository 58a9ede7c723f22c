package main

import (
	"context"
	"fmt"
	"os"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

type noteKey struct {
	Title string `json:"title"`
}

type note struct {
	Title string `json:"title"`
	Text  string `json:"text"`
}

// serve runs a small notebook server over standard input and output. It knows nothing of libsig.
func serve() error {
	var notes sync.Map
	readOnly := &mcp.ToolAnnotations{ReadOnlyHint: true}
	server := mcp.NewServer(&mcp.Implementation{Name: "notes", Version: "1.0.0"}, &mcp.ServerOptions{PageSize: 2})

	mcp.AddTool(server, &mcp.Tool{Name: "note_read", Description: "Reads a note.", Annotations: readOnly},
		func(_ context.Context, _ *mcp.CallToolRequest, key noteKey) (*mcp.CallToolResult, any, error) {
			text, found := notes.Load(key.Title)
			if !found {
				return nil, nil, fmt.Errorf("no note is titled %q", key.Title)
			}
			return answer(&mcp.TextContent{Text: text.(string)})
		})
	mcp.AddTool(server, &mcp.Tool{Name: "note_write", Description: "Writes a note."},
		func(_ context.Context, _ *mcp.CallToolRequest, n note) (*mcp.CallToolResult, any, error) {
			notes.Store(n.Title, n.Text)
			return answer(&mcp.TextContent{Text: "saved"})
		})
	mcp.AddTool(server, &mcp.Tool{Name: "cover.svg", Description: "Shows the cover.", Annotations: readOnly},
		func(context.Context, *mcp.CallToolRequest, struct{}) (*mcp.CallToolResult, any, error) {
			return answer(&mcp.ImageContent{MIMEType: "image/svg+xml", Data: []byte("<svg/>")})
		})
	mcp.AddTool(server, &mcp.Tool{Name: "crash", Description: "Ends the server without an answer."},
		func(context.Context, *mcp.CallToolRequest, struct{}) (*mcp.CallToolResult, any, error) {
			os.Exit(1)
			return answer()
		})
	return server.Run(context.Background(), &mcp.StdioTransport{})
}

func answer(content ...mcp.Content) (*mcp.CallToolResult, any, error) {
	return &mcp.CallToolResult{Content: content}, nil, nil
}
