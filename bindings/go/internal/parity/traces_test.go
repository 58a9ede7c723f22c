package parity

import (
	"bytes"
	"encoding/json"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

const ownData = "../../../../tests/data"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// line is a line of a trace: a call with its result, or an event.
type line struct {
	Event, Tool, Effect       string
	Turn, Args, Result, State json.RawMessage
	TimeMs                    float64 `json:"time_ms"`
	IsError                   bool    `json:"is_error"`
	TimedOut                  bool    `json:"timed_out"`
	Transient                 bool
}

// textOf reads what is recorded as a string that holds its text, or as the JSON itself.
func textOf(recorded json.RawMessage) []byte {
	if text := ""; json.Unmarshal(recorded, &text) == nil {
		return []byte(text)
	}
	return recorded
}

func readLines[T any](t testing.TB, path string) (values []T) {
	for decoder := json.NewDecoder(bytes.NewReader(must(os.ReadFile(path)))); decoder.More(); {
		var value T
		if err := decoder.Decode(&value); err != nil {
			t.Fatal(path, err)
		}
		values = append(values, value)
	}
	return values
}

func filesIn(t testing.TB, folder, extension string) (paths []string) {
	err := filepath.WalkDir(folder, func(path string, _ fs.DirEntry, err error) error {
		if filepath.Ext(path) == extension {
			paths = append(paths, path)
		}
		return err
	})
	if err != nil || len(paths) == 0 {
		t.Fatalf("%q holds no %s file: %v", folder, extension, err)
	}
	return paths
}

// shared returns a folder of the shared data. An archive is unpacked.
func shared(t testing.TB, name string) string {
	root, isSet := os.LookupEnv("LIBSIG_SHARED")
	if !isSet {
		t.Skip("it needs the shared data, and LIBSIG_SHARED is not set")
	}
	path := filepath.Join(root, name)
	if filepath.Ext(name) != ".xz" {
		return path
	}
	folder := t.TempDir()
	if output, err := exec.Command("tar", "-xf", path, "-C", folder).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	return folder
}
