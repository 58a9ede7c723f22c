package main

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
)

// The other tests lean on this: an agent that answers badly gets no further response.
func TestTheModelRejectsCallsThatAreNotAnsweredExactlyOnce(t *testing.T) {
	s := newStory(t)
	const use = `{"role":"assistant","content":[{"type":"tool_use","id":"a"},{"type":"tool_use","id":"b"}]}`
	for ids, want := range map[string]int{"a b": 200, "b a": 200, "": 400, "a": 400, "a a b": 400, "a b c": 400} {
		var results []string
		for id := range strings.FieldsSeq(ids) {
			results = append(results, fmt.Sprintf(`{"type":"tool_result","tool_use_id":%q}`, id))
		}
		answer := `{"role":"user","content":[` + strings.Join(results, ",") + `]}`
		body := `{"stream":true,"tools":[{}],"messages":[{"role":"user"},` + use + "," + answer + `]}`
		request := must(http.NewRequest(http.MethodPost, s.server.URL+"/v1/messages", strings.NewReader(body)))
		request.Header.Set("X-Api-Key", inventedKey)
		response := must(s.server.Client().Do(request))
		if text := must(io.ReadAll(response.Body)); response.StatusCode != want {
			t.Errorf("the answers %q got %d, want %d: %s", ids, response.StatusCode, want, text)
		}
		response.Body.Close()
	}
}
