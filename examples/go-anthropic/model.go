package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"sync"
)

const inventedKey = "invented-key"

// scriptedModel stands in for the Messages API. It gives the response that follows the assistant turns of a request.
type scriptedModel struct {
	script []response

	mu       sync.Mutex
	requests [][]byte
}

type response struct {
	text  string
	calls []toolUse
	// beforeEnd, if set, keeps the response open until it returns. If it fails, the stream ends with an error.
	beforeEnd  func(context.Context) error
	stopReason string
}

type toolUse struct{ id, tool, input string }

type request struct {
	Stream   bool
	Tools    []struct{ Name string }
	Messages []struct {
		Role    string
		Content []block
	}
}

type block struct {
	Type      string
	ID        string
	ToolUseID string `json:"tool_use_id"`
	IsError   bool   `json:"is_error"`
	Content   string
}

// UnmarshalJSON also reads content that is a list of texts, as that of a result with a notice is.
func (b *block) UnmarshalJSON(data []byte) error {
	type plain block
	withList := struct {
		*plain
		Content []struct{ Text string }
	}{plain: (*plain)(b)}
	if json.Unmarshal(data, &withList) != nil {
		return json.Unmarshal(data, (*plain)(b))
	}
	for _, part := range withList.Content {
		b.Content += part.Text
	}
	return nil
}

type object = map[string]any

func (m *scriptedModel) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	next, err := m.accept(r)
	if err != nil {
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(http.StatusBadRequest)
		json.NewEncoder(w).Encode(object{"type": "error", "error": apiError("invalid_request_error", err)})
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	next.stream(r.Context(), func(kind string, event object) {
		event["type"] = kind
		data, _ := json.Marshal(event) // It holds only strings, numbers and maps.
		fmt.Fprintf(w, "event: %s\ndata: %s\n\n", kind, data)
		w.(http.Flusher).Flush()
	})
}

func (m *scriptedModel) accept(r *http.Request) (*response, error) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return nil, err
	}
	m.mu.Lock()
	m.requests = append(m.requests, body)
	m.mu.Unlock()

	var asked request
	if err := json.Unmarshal(body, &asked); err != nil {
		return nil, err
	}
	turn := len(asked.Messages) / 2
	switch {
	case r.Method != http.MethodPost || r.URL.Path != "/v1/messages" || r.Header.Get("X-Api-Key") != inventedKey:
		return nil, errors.New("the method, the path or the key is wrong")
	case !asked.Stream || len(asked.Tools) == 0:
		return nil, errors.New("the request must ask for a stream, and offer tools")
	case turn >= len(m.script):
		return nil, errors.New("the script has ended")
	}
	return &m.script[turn], asked.checkAnswers()
}

// received returns the bodies of the requests so far, with those that were rejected.
func (m *scriptedModel) received() [][]byte {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.requests)
}

// checkAnswers requires exactly one tool_result for each tool_use, in the very next message.
func (r request) checkAnswers() error {
	unanswered := map[string]bool{}
	for _, message := range r.Messages {
		asked := map[string]bool{}
		for _, block := range message.Content {
			switch block.Type {
			case "tool_use":
				asked[block.ID] = true
			case "tool_result":
				if message.Role != "user" || !unanswered[block.ToolUseID] {
					return fmt.Errorf("no tool_use waits for the tool_result %s", block.ToolUseID)
				}
				delete(unanswered, block.ToolUseID)
			}
		}
		if len(unanswered) > 0 {
			break
		}
		unanswered = asked
	}
	if len(unanswered) > 0 {
		return fmt.Errorf("no tool_result follows the tool_use %v", slices.Sorted(maps.Keys(unanswered)))
	}
	return nil
}

func (r *response) stream(ctx context.Context, send func(kind string, event object)) {
	sendBlock := func(index int, start object, deltaKind, field, content string) {
		send("content_block_start", object{"index": index, "content_block": start})
		for piece := range slices.Chunk([]rune(content), 7) {
			delta := object{"type": deltaKind, field: string(piece)}
			send("content_block_delta", object{"index": index, "delta": delta})
		}
		send("content_block_stop", object{"index": index})
	}

	send("message_start", object{"message": object{
		"id": "msg_scripted", "type": "message", "role": "assistant", "model": "scripted", "content": []any{},
		"stop_reason": nil, "stop_sequence": nil, "usage": object{"input_tokens": 1, "output_tokens": 1},
	}})
	send("ping", object{})
	sendBlock(0, object{"type": "text", "text": ""}, "text_delta", "text", r.text)
	for i, call := range r.calls {
		start := object{"type": "tool_use", "id": call.id, "name": call.tool, "input": object{}}
		sendBlock(1+i, start, "input_json_delta", "partial_json", call.input)
	}
	if r.beforeEnd != nil {
		if err := r.beforeEnd(ctx); err != nil {
			send("error", object{"error": apiError("api_error", err)})
			return
		}
	}
	delta := object{"stop_reason": r.stopReason, "stop_sequence": nil}
	send("message_delta", object{"delta": delta, "usage": object{"output_tokens": 1}})
	send("message_stop", object{})
}

func apiError(kind string, err error) object { return object{"type": kind, "message": err.Error()} }
