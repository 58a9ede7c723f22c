package main

import (
	"context"

	"github.com/cloudwego/eino/components/model"
	"github.com/cloudwego/eino/components/tool"
	"github.com/cloudwego/eino/compose"
	"github.com/cloudwego/eino/flow/agent/react"
	"github.com/cloudwego/eino/schema"
	"libsig.example/sig/guard"
)

// newAgent returns eino's ReAct agent with the guard's middleware. Use it through a conversation.
func newAgent(ctx context.Context, chat model.ToolCallingChatModel, tools ...tool.BaseTool) (*react.Agent, error) {
	return react.NewAgent(ctx, &react.AgentConfig{
		ToolCallingModel: chat,
		MessageModifier:  countResponse,
		ToolsConfig: compose.ToolsNodeConfig{
			Tools:               tools,
			ToolCallMiddlewares: []compose.ToolMiddleware{{Invokable: guardTool}},
		},
		// The guard ends a loop, so honest work can have many steps.
		MaxStep: 200,
	})
}

// conversation is one user's talk with an agent. Each has a guard of its own.
type conversation struct {
	agent   *react.Agent
	guard   *guard.Guard
	history []*schema.Message
}

// ask runs the agent on a user message, and returns what to show the user.
func (c *conversation) ask(ctx context.Context, question string) (string, error) {
	if err := c.guard.NoteUserMessage(); err != nil {
		return "", err
	}
	run := &run{guard: c.guard}
	history := append(c.history, schema.UserMessage(question))
	collect, collected := react.WithMessageFuture()
	answer, err := c.agent.Generate(context.WithValue(ctx, runKey{}, run), history, collect)
	if err != nil {
		return "", err
	}
	for messages := collected.GetMessages(); ; {
		message, hasMessage, err := messages.Next()
		if err != nil {
			return "", err
		}
		if !hasMessage {
			break
		}
		history = append(history, message)
	}
	c.history = history

	// After a stop, the agent's answer is the guard's message to the model, which would puzzle the user.
	if stop := run.stop.Load(); stop != nil {
		return stop.MessageForUser, nil
	}
	return answer.Content, nil
}
