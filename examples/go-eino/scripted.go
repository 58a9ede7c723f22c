package main

import (
	"context"
	"strconv"
	"strings"

	"github.com/cloudwego/eino/components/model"
	"github.com/cloudwego/eino/components/tool"
	"github.com/cloudwego/eino/schema"
)

// scriptedModel stands in for a model. It gives the response to the messages so far.
type scriptedModel func(messages []*schema.Message) *schema.Message

func (m scriptedModel) Generate(_ context.Context, input []*schema.Message, _ ...model.Option) (*schema.Message, error) {
	return m(input), nil
}

func (m scriptedModel) Stream(
	_ context.Context, input []*schema.Message, _ ...model.Option,
) (*schema.StreamReader[*schema.Message], error) {
	return schema.StreamReaderFromArray([]*schema.Message{m(input)}), nil
}

func (m scriptedModel) WithTools([]*schema.ToolInfo) (model.ToolCallingChatModel, error) {
	return m, nil
}

// calling returns a response with calls that are each written as "tool args". Like some providers, it numbers the calls
// of every response from 0.
func calling(lines ...string) *schema.Message {
	calls := make([]schema.ToolCall, len(lines))
	for i, line := range lines {
		name, args, _ := strings.Cut(line, " ")
		calls[i].ID = "call_" + strconv.Itoa(i)
		calls[i].Function = schema.FunctionCall{Name: name, Arguments: args}
	}
	return schema.AssistantMessage("", calls)
}

// scriptedTool stands in for a tool.
type scriptedTool struct {
	name   string
	answer func(ctx context.Context, args string) (string, error)
}

func (t scriptedTool) Info(context.Context) (*schema.ToolInfo, error) {
	return &schema.ToolInfo{Name: t.name}, nil
}

func (t scriptedTool) InvokableRun(ctx context.Context, args string, _ ...tool.Option) (string, error) {
	return t.answer(ctx, args)
}
