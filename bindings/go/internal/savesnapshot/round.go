package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"libsig.example/sig"
)

// saveRound saves a round while its payment runs. Its read has finished, and its write is held.
func saveRound() error {
	var round *sig.Round
	var snapshot []byte
	var saveErr error
	tool := sig.ToolFunc(func(_ context.Context, job *sig.Job) (sig.Result, error) {
		if job.Tool == "pay" {
			snapshot, saveErr = round.Snapshot()
		}
		return sig.Result{Text: "hello"}, nil
	})
	registry, err := sig.NewRegistry(nil)
	if err != nil {
		return err
	}
	defer registry.Close()
	err = errors.Join(
		registry.Register(sig.Declaration{Name: "read_file", Effect: sig.EffectRead}, tool),
		registry.Register(sig.Declaration{Name: "pay", Effect: sig.EffectExternal}, tool),
		registry.Register(sig.Declaration{Name: "write_file", Effect: sig.EffectWrite}, tool),
	)
	if err != nil {
		return err
	}
	view, err := registry.All()
	if err != nil {
		return err
	}
	defer view.Close()
	conversation, err := sig.NewContext(nil)
	if err != nil {
		return err
	}
	defer conversation.Close()

	round, err = conversation.Plan(view, []sig.Call{
		{ID: "c1", Tool: "read_file", Args: []byte(`{"path":"a.txt"}`)},
		{ID: "c2", Tool: "pay", Args: []byte(`{"cents":100}`)},
		{ID: "c3", Tool: "write_file", Args: []byte(`{"path":"b.txt"}`)},
	}, &sig.RoundOptions{Hooks: &sig.Hooks{Gate: holdWrites}})
	if err != nil {
		return err
	}
	defer round.Close()
	if _, err := round.Run(context.Background()); err != nil {
		return err
	}
	if err := printSnapshot(snapshot, saveErr); err != nil {
		return err
	}
	var ids []string
	for _, call := range round.Calls() {
		ids = append(ids, call.Invocation.ID.String())
	}
	_, err = fmt.Println(strings.Join(ids, " "))
	return err
}

func holdWrites(call sig.PlannedCall) sig.GateAnswer {
	if call.Effect == sig.EffectWrite {
		return sig.GateAnswer{Action: sig.GateHold}
	}
	return sig.GateAnswer{}
}
