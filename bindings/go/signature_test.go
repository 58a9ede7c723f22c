package sig_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"testing"

	"libsig.example/sig"
)

func readJSONLines[T any](path string) (values []T) {
	for decoder := json.NewDecoder(bytes.NewReader(must(os.ReadFile(path)))); decoder.More(); {
		var value T
		check(decoder.Decode(&value))
		values = append(values, value)
	}
	return values
}

func TestSignatureVectors(t *testing.T) {
	vectors := readJSONLines[struct {
		Name, Tool, Args, Canonical, Signature string
		Invalid                                bool
	}]("../../tests/data/signatures.jsonl")
	if len(vectors) == 0 {
		t.Fatal("there are no vectors")
	}
	for _, vector := range vectors {
		t.Run(vector.Name, func(t *testing.T) {
			signature, err := sig.Signature(vector.Tool, []byte(vector.Args))
			if vector.Invalid {
				fails(t, err, sig.ErrInvalidJSON)
				return
			}
			equal(t, fmt.Sprintf("%016x", must(signature, err)), vector.Signature)
			equal(t, string(must(sig.Canonical([]byte(vector.Args)))), vector.Canonical)
		})
	}
}

func TestSignatureDoesNotAllocate(t *testing.T) {
	tool, args := heap("read_file"), []byte(`{"path": "a.txt", "lines": [1, 2.0]}`)
	equal(t, testing.AllocsPerRun(100, func() { must(sig.Signature(tool, args)) }), 0)
}

func TestSignatureTakesBytesFromBesideGoPointers(t *testing.T) {
	holder := &struct {
		other *int
		args  [2]byte
	}{ptr(1), [2]byte{'{', '}'}}
	equal(t, must(sig.Signature("t", holder.args[:])), must(sig.Signature("t", nil)))
}

func TestAnErrorNamesTheCallAndTheByte(t *testing.T) {
	var failure *sig.Error
	if err := errorOf(sig.Signatures(calls("t {}", `t {"a":?}`))); !errors.As(fmt.Errorf("wrapped: %w", err), &failure) {
		t.Fatalf("%v is no sig.Error", err)
	}
	equal(t, []int{int(failure.Kind), failure.Index, failure.Offset}, []int{int(sig.ErrInvalidJSON), 1, 5})
	equal(t, errors.Is(failure, sig.ErrLimit), false)
	fails(t, errorOf(sig.Signature("t", bytes.Repeat([]byte("["), 200))), sig.ErrLimit)
	fails(t, errorOf(sig.Signature("\xff", nil)), sig.ErrInvalidArgument)
}

func TestListsOfCalls(t *testing.T) {
	list := calls(`a {"x":1,"y":2}`, `b {"x":1}`, `a {"y":2.0,"x":1}`, `a {"x":1,"y":2}`, `a {"x":1,"y":3}`)
	equal(t, must(sig.Signatures(list)), each(list, func(c sig.Call) uint64 { return must(sig.Signature(c.Tool, c.Args)) }))
	equal(t, must(sig.Dedup(list)), []int{0, 1, 0, 0, 4})
	equal(t, must(sig.Unique(list)), []sig.Call{list[0], list[1], list[4]})
	equal(t, must(sig.DetectLoops(list, 0)), []string{"a"})
	equal(t, must(sig.DetectLoops(list, 4)), nil)
	fails(t, errorOf(sig.DetectLoops(list, -1)), sig.ErrInvalidArgument)
	equal(t, len(must(sig.Signatures(nil)))+len(must(sig.Dedup(nil))), 0)

	equal(t, must(sig.Equivalent(list[0].Args, list[2].Args)), true)
	equal(t, must(sig.Equivalent(list[0].Args, list[4].Args)), false)
	equal(t, must(sig.Similarity(list[0], list[2])), 1)
	equal(t, must(sig.Similarity(list[0], list[1])), 0)
}
