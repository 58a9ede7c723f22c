package parity

import (
	"crypto/sha256"
	"encoding/json"
	"os"
	"syscall"
	"testing"
	"time"

	"libsig.example/sig"
	"libsig.example/sig/guard"
)

// cpuTime returns the processor time that work takes, which other programs change less than the clock's.
func cpuTime(work func()) float64 {
	used := func() int64 {
		var usage syscall.Rusage
		must(0, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
		return usage.Utime.Nano() + usage.Stime.Nano()
	}
	before := used()
	work()
	return float64(used() - before)
}

func readCorpus(b *testing.B) (traces [][]line) {
	for _, path := range filesIn(b, os.Getenv("LIBSIG_CORPUS"), ".jsonl") {
		traces = append(traces, readLines[line](b, path))
	}
	return traces
}

// BenchmarkSignature signs every call with JSON arguments in the traces under $LIBSIG_CORPUS, beside the usual way in Go.
func BenchmarkSignature(b *testing.B) {
	var calls []guard.GuardCall
	for _, trace := range readCorpus(b) {
		for _, line := range trace {
			if call := line.call(0, 0); json.Valid(call.Args) {
				calls = append(calls, call)
			}
		}
	}
	var pure, usual float64
	b.ResetTimer()
	for range b.N {
		pure += cpuTime(func() {
			for _, call := range calls {
				must(guard.Signature(call.Tool, call.Args))
			}
		})
		usual += cpuTime(func() {
			for _, call := range calls {
				var value any
				must(0, json.Unmarshal(call.Args, &value))
				sha256.Sum256(append([]byte(call.Tool+":"), must(json.Marshal(value))...))
			}
		})
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(pure/float64(b.N*len(calls)), "guard-ns/call")
	b.ReportMetric(usual/float64(b.N*len(calls)), "json+sha256-ns/call")
	b.ReportMetric(usual/pure, "times-as-fast")
}

// BenchmarkGuard checks and observes the calls of those traces in both packages, with a new guard for each trace.
func BenchmarkGuard(b *testing.B) {
	var pure, native, count float64
	for _, trace := range readCorpus(b) {
		var calls []guard.GuardCall
		var results []guard.Result
		for i, line := range trace {
			if line.Event == "" {
				calls, results = append(calls, line.call(i, i)), append(results, line.result())
			}
		}
		for range b.N {
			pure += cpuTime(func() {
				g := must(guard.NewGuard(nil))
				for i, call := range calls {
					must(g.Check(call))
					must(g.Observe(call, results[i]))
				}
			})
			native += cpuTime(func() {
				g := must(sig.NewGuard(nil))
				defer g.Close()
				for i, call := range calls {
					must(g.Check(nativeCall(call)))
					must(g.Observe(nativeCall(call), sig.Result{Text: results[i].Text, Status: sig.Status(results[i].Status)}))
				}
			})
			count += float64(len(calls))
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(pure/count, "guard-ns/call")
	b.ReportMetric(native/count, "cgo-ns/call")
}

// BenchmarkStart makes a guard and uses it once. The package does nothing when a program starts, so that is all its start-up.
func BenchmarkStart(b *testing.B) {
	call := guard.GuardCall{Tool: "read", Args: []byte(`{"path":"a"}`), Time: time.Unix(1, 0)}
	b.ReportAllocs()
	used := cpuTime(func() {
		for range b.N {
			g := must(guard.NewGuard(nil))
			must(g.Check(call))
			must(g.Observe(call, guard.Result{Text: "hello"}))
		}
	})
	b.ReportMetric(used/float64(b.N), "ns/op")
}
