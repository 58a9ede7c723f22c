package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"libsig.example/sig"
)

// mcpSource serves the tools of one MCP server. The SDK is the transport, and libsig reads what it brings.
type mcpSource struct {
	session *mcp.ClientSession
	tools   *sig.MCPTools
}

// registerServer starts a server and registers its tools as one source, which stops the server when it is closed.
func registerServer(ctx context.Context, registry *sig.Registry, name string, server *exec.Cmd) (err error) {
	client := mcp.NewClient(&mcp.Implementation{Name: "libsig-example", Version: sig.Version()}, nil)
	session, err := client.Connect(ctx, &mcp.CommandTransport{Command: server}, nil)
	if err != nil {
		return err
	}
	source := &mcpSource{session: session}
	defer func() {
		if err != nil {
			source.Close()
		}
	}()
	// We wrote this server, so its annotations may become effects.
	if source.tools, err = sig.NewMCPTools(&sig.MCPOptions{TrustAnnotations: true, Prefix: name + "_"}); err != nil {
		return err
	}
	declarations, err := source.listTools(ctx)
	if err != nil {
		return err
	}
	return registry.RegisterSource(name, declarations, source)
}

func (s *mcpSource) listTools(ctx context.Context) ([]sig.Declaration, error) {
	for cursor, more := "", true; more; {
		page, err := asJSON(s.session.ListTools(ctx, &mcp.ListToolsParams{Cursor: cursor}))
		if err != nil {
			return nil, err
		}
		if cursor, more, err = s.tools.AddPage(page); err != nil {
			return nil, err
		}
	}
	return s.tools.Declarations()
}

// InvokeBatch sends reads all at once, and anything else one by one.
func (s *mcpSource) InvokeBatch(ctx context.Context, jobs []*sig.Job) error {
	if jobs[0].Ordered {
		return s.callInOrder(ctx, jobs)
	}
	failures := make([]error, len(jobs))
	var calls sync.WaitGroup
	for i, job := range jobs {
		calls.Go(func() { failures[i] = s.call(ctx, job) })
	}
	calls.Wait()
	return errors.Join(failures...)
}

func (s *mcpSource) callInOrder(ctx context.Context, jobs []*sig.Job) error {
	for i, job := range jobs {
		if ctx.Err() != nil {
			cancelUnsent(jobs[i:])
			return ctx.Err()
		}
		if err := s.call(ctx, job); err != nil {
			cancelUnsent(jobs[i+1:])
			return err
		}
	}
	return nil
}

// cancelUnsent says what only we know. Of a call that is left open, libsig says that it may have taken effect.
func cancelUnsent(jobs []*sig.Job) {
	for _, job := range jobs {
		_ = job.Complete(sig.Result{Status: sig.StatusCancelled, Text: "The call was not sent to its server."})
	}
}

// call completes the job if the server answers, even with an error.
func (s *mcpSource) call(ctx context.Context, job *sig.Job) error {
	name, err := s.tools.OriginalName(job.Tool)
	if err != nil {
		return err
	}
	answer, err := asJSON(s.session.CallTool(ctx, &mcp.CallToolParams{Name: name, Arguments: json.RawMessage(job.Args)}))
	var rejection *jsonrpc.Error
	if errors.As(err, &rejection) && rejection.Code == jsonrpc.CodeInvalidParams {
		return job.Complete(sig.Result{Status: sig.StatusError, Text: rejection.Message})
	}
	if err != nil {
		return fmt.Errorf("the server did not answer: %w", err)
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
