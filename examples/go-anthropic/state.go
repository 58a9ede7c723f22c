package main

import (
	"encoding/json"
	"errors"
	"io/fs"
	"log"
	"os"

	"github.com/anthropics/anthropic-sdk-go"
)

const stateFile = "state.json"

// state is what another process needs to go on. It is one file, so that the response and its round always agree.
type state struct {
	// Messages end with the response that made the round's calls.
	Messages []json.RawMessage
	Round    json.RawMessage
}

// loadState returns the saved state, or that of a new conversation.
func loadState() (saved state, err error) {
	content, err := os.ReadFile(stateFile)
	if errors.Is(err, fs.ErrNotExist) {
		first, err := json.Marshal(anthropic.NewUserMessage(anthropic.NewTextBlock(task)))
		return state{Messages: []json.RawMessage{first}}, err
	}
	if err == nil {
		err = json.Unmarshal(content, &saved)
	}
	return saved, err
}

// mustSave ends the process if it fails, because a write must not run while the disk says that it has yet to start. A
// host that stays alive calls the round's Interrupt instead.
func (a *agent) mustSave(round []byte, err error) {
	if err == nil {
		err = state{Messages: a.state.Messages, Round: round}.save()
	}
	if err != nil {
		log.Fatal("The round could not be saved: ", err)
	}
	a.isSaved = true
}

func (s state) save() error {
	content, err := json.Marshal(s)
	if err != nil {
		return err
	}
	return replaceFile(stateFile, content)
}
