package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// replaceFile leaves either the old content or the new, whenever the process or the machine dies. When it returns, the
// new content is on the disk.
func replaceFile(path string, content []byte) error {
	draft, err := os.OpenFile(path+".new", os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	_, err = draft.Write(content)
	if err := errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return err
	}
	if err := os.Rename(draft.Name(), path); err != nil {
		return err
	}
	directory, err := os.Open(filepath.Dir(path))
	if err != nil {
		return err
	}
	return errors.Join(directory.Sync(), directory.Close())
}

func openToAppend(path string) (*os.File, error) {
	return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
}

// readLines reads the JSON lines that another process has finished writing so far.
func readLines[T any](path string) ([]T, error) {
	content, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var values []T
	for line := range bytes.Lines(content[:bytes.LastIndexByte(content, '\n')+1]) {
		var value T
		if err := json.Unmarshal(line, &value); err != nil {
			return nil, err
		}
		values = append(values, value)
	}
	return values, nil
}
