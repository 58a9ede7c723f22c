package main

import (
	"context"
	"encoding/json"
	"errors"
	"os/exec"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"libsig.example/sig"
)

// invocationKey names the invocation id in a call's _meta, so that the server's records can be matched with ours.
const invocationKey = "libsig.example/invocation"

// timeouts take the place of the round's, for these tools.
var timeouts = map[string]time.Duration{"ping": 500 * time.Millisecond}

// mcpSource serves the tools of one MCP server. examples/go-mcp has one that says more about calls that fail.
type mcpSource struct {
	session *mcp.ClientSession
	tools   *sig.MCPTools
}

// connect starts a server and returns a view of its tools. Closing the view stops the server.
func connect(ctx context.Context, server *exec.Cmd) (*sig.View, error) {
	registry, err := sig.NewRegistry(nil)
	if err != nil {
		return nil, err
	}
	defer registry.Close()
	client := mcp.NewClient(&mcp.Implementation{Name: "libsig-example", Version: sig.Version()}, nil)
	session, err := client.Connect(ctx, &mcp.CommandTransport{Command: server}, nil)
	if err != nil {
		return nil, err
	}
	source := &mcpSource{session: session}
	if err := source.register(ctx, registry); err != nil {
		return nil, errors.Join(err, source.Close())
	}
	return registry.View(sig.Filter{Mode: sig.ModeFull})
}

func (s *mcpSource) register(ctx context.Context, registry *sig.Registry) (err error) {
	// We wrote this server, so its annotations may say which calls need no approval.
	if s.tools, err = sig.NewMCPTools(&sig.MCPOptions{TrustAnnotations: true}); err != nil {
		return err
	}
	for cursor, more := "", true; more; {
		page, err := asJSON(s.session.ListTools(ctx, &mcp.ListToolsParams{Cursor: cursor}))
		if err != nil {
			return err
		}
		if cursor, more, err = s.tools.AddPage(page); err != nil {
			return err
		}
	}
	declarations, err := s.tools.Declarations()
	if err != nil {
		return err
	}
	for i := range declarations {
		declarations[i].Timeout = timeouts[declarations[i].Name]
	}
	return registry.RegisterSource("ops", declarations, s)
}

// InvokeBatch sends reads all at once, and anything else one by one.
func (s *mcpSource) InvokeBatch(ctx context.Context, jobs []*sig.Job) error {
	failures := make([]error, len(jobs))
	var calls sync.WaitGroup
	for i, job := range jobs {
		if !job.Ordered {
			calls.Go(func() { failures[i] = s.call(ctx, job) })
		} else if err := s.call(ctx, job); err != nil {
			return err
		}
	}
	calls.Wait()
	return errors.Join(failures...)
}

func (s *mcpSource) call(ctx context.Context, job *sig.Job) error {
	name, err := s.tools.OriginalName(job.Tool)
	if err != nil {
		return err
	}
	meta := mcp.Meta{invocationKey: job.ID.String()}
	params := &mcp.CallToolParams{Meta: meta, Name: name, Arguments: json.RawMessage(job.Args)}
	answer, err := asJSON(s.session.CallTool(ctx, params))
	if err != nil {
		return err
	}
	result, err := sig.ParseMCPResult(answer)
	if err != nil {
		return err
	}
	return job.Complete(result)
}

func (s *mcpSource) Close() error {
	return errors.Join(s.tools.Close(), s.session.Close())
}

func asJSON(answer any, err error) ([]byte, error) {
	if err != nil {
		return nil, err
	}
	return json.Marshal(answer)
}
