package sig_test

import (
	"crypto/sha256"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"
	"time"

	"libsig.example/sig"
)

// BenchmarkSignature signs every call with JSON arguments in the traces under $LIBSIG_CORPUS, beside the usual way in
// Go. The two take turns, so that a busy machine slows both alike.
func BenchmarkSignature(b *testing.B) {
	corpus := readCorpus(b)
	var ours, theirs time.Duration
	b.ResetTimer()
	for range b.N {
		ours += timePass(corpus, func(call sig.Call) { must(sig.Signature(call.Tool, call.Args)) })
		theirs += timePass(corpus, func(call sig.Call) { standardSignature(call) })
	}
	signed := float64(b.N * len(corpus))
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(len(corpus)), "calls")
	b.ReportMetric(float64(ours)/signed, "sig-ns/call")
	b.ReportMetric(float64(theirs)/signed, "json+sha256-ns/call")
	b.ReportMetric(float64(theirs)/float64(ours), "times-as-fast")
}

// BenchmarkGuard checks and observes the calls of the traces under $LIBSIG_CORPUS, with a new guard for each trace.
// One operation is one call.
func BenchmarkGuard(b *testing.B) {
	type step struct {
		call    sig.GuardCall
		result  sig.Result
		isFirst bool
	}
	var steps []step
	for _, trace := range readTraces(b) {
		for i, line := range trace {
			call := sig.GuardCall{Tool: line.Tool, Args: textOf(line.Args), ID: strconv.Itoa(i), Response: string(line.Turn)}
			next := step{call: call, result: sig.Result{Text: string(textOf(line.Result))}, isFirst: i == 0}
			if line.IsError {
				next.result.Status = sig.StatusError
			}
			steps = append(steps, next)
		}
	}

	var guard *sig.Guard
	b.ReportAllocs()
	b.ResetTimer()
	for i := range b.N {
		step := &steps[i%len(steps)]
		if step.isFirst {
			check(guard.Close())
			guard = must(sig.NewGuard(nil))
		}
		if must(guard.Check(step.call)) == nil {
			must(guard.Observe(step.call, step.result))
		}
	}
	check(guard.Close())
	b.ReportMetric(float64(len(steps)), "calls")
}

func timePass(corpus []sig.Call, sign func(sig.Call)) time.Duration {
	start := time.Now()
	for _, call := range corpus {
		sign(call)
	}
	return time.Since(start)
}

func standardSignature(call sig.Call) [sha256.Size]byte {
	var value any
	check(json.Unmarshal(call.Args, &value))
	return sha256.Sum256(append([]byte(call.Tool+":"), must(json.Marshal(value))...))
}

func readCorpus(b *testing.B) (corpus []sig.Call) {
	for _, line := range slices.Concat(readTraces(b)...) {
		if args := textOf(line.Args); json.Valid(args) {
			corpus = append(corpus, sig.Call{Tool: line.Tool, Args: args})
		}
	}
	if len(corpus) == 0 {
		b.Fatal("the corpus holds no call with JSON arguments")
	}
	return corpus
}

type recordedCall struct {
	Tool               string
	Turn, Args, Result json.RawMessage
	IsError            bool `json:"is_error"`
}

// textOf reads arguments or a result, which are recorded as a string that holds their text, or as the JSON itself.
func textOf(recorded json.RawMessage) []byte {
	if text := ""; json.Unmarshal(recorded, &text) == nil {
		return []byte(text)
	}
	return recorded
}

// readTraces returns the calls of each trace that has any.
func readTraces(b *testing.B) (traces [][]recordedCall) {
	folder := os.Getenv("LIBSIG_CORPUS")
	if folder == "" {
		b.Fatal("set LIBSIG_CORPUS to a folder of .jsonl traces")
	}
	check(filepath.WalkDir(folder, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".jsonl" {
			return err
		}
		isEvent := func(line recordedCall) bool { return line.Tool == "" }
		if trace := slices.DeleteFunc(readJSONLines[recordedCall](path), isEvent); len(trace) > 0 {
			traces = append(traces, trace)
		}
		return nil
	}))
	if len(traces) == 0 {
		b.Fatalf("%s holds no call", folder)
	}
	return traces
}
