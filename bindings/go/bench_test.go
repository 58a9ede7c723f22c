package sig_test

import (
	"crypto/sha256"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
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
	folder := os.Getenv("LIBSIG_CORPUS")
	if folder == "" {
		b.Fatal("set LIBSIG_CORPUS to a folder of .jsonl traces")
	}
	check(filepath.WalkDir(folder, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".jsonl" {
			return err
		}
		for _, line := range readJSONLines[struct {
			Tool string
			Args json.RawMessage
		}](path) {
			// Arguments are recorded as a string that holds their text, or as the JSON itself.
			if text := ""; json.Unmarshal(line.Args, &text) == nil {
				line.Args = []byte(text)
			}
			if json.Valid(line.Args) {
				corpus = append(corpus, sig.Call{Tool: line.Tool, Args: line.Args})
			}
		}
		return nil
	}))
	if len(corpus) == 0 {
		b.Fatalf("%s holds no call", folder)
	}
	return corpus
}
