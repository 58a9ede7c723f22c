package sig

/*
#include <sig.h>

typedef struct {
	uint64_t signature;
	sig_error *error;
	sig_status status;
} signed_call;

// Returns by value, because a pointer to a Go variable would move that variable to the heap.
static signed_call sign_call(sig_str tool, sig_str args) {
	signed_call out = {0};
	out.status = sig_signature(tool, args, &out.signature, &out.error);
	return out;
}
*/
import "C"

import "unsafe"

// Signature returns the signature of a call: the same on every platform and in every release, however the JSON is
// spelled. It allocates nothing unless it fails. It is no security hash: collisions can be made.
func Signature(tool string, args []byte) (uint64, error) {
	if errABI != nil {
		return 0, errABI
	}
	out := C.sign_call(lendString(tool), lendBytes(args))
	if out.status != C.LIBSIG_OK {
		return 0, takeError(out.status, out.error)
	}
	return uint64(out.signature), nil
}

// Signatures returns the signatures of calls, in order. An [Error] has the index of the call at fault.
func Signatures(calls []Call) ([]uint64, error) {
	return get(func(f *frame) []uint64 {
		first, count := array(f, calls, Call.native)
		out := make([]uint64, count)
		f.check(C.sig_signatures(first, count, (*C.uint64_t)(unsafe.SliceData(out)), &f.detail))
		return out
	})
}

// Canonical returns the canonical text of JSON arguments, which is what a signature hashes.
func Canonical(args []byte) ([]byte, error) {
	return get(func(f *frame) []byte {
		var out *C.sig_text
		f.check(C.sig_canonical(lendBytes(args), &out, &f.detail))
		return takeText(out, goBytes)
	})
}

// Equivalent reports whether two argument texts have the same canonical form. Text that is not JSON compares as bytes.
func Equivalent(a, b []byte) (bool, error) {
	return get(func(f *frame) bool {
		var out C.bool
		f.check(C.sig_equivalent(lendBytes(a), lendBytes(b), &out, &f.detail))
		return bool(out)
	})
}

// Dedup returns, for each call, the index of the first with the same tool and equivalent arguments.
func Dedup(calls []Call) ([]int, error) {
	return get(func(f *frame) []int {
		first, count := array(f, calls, Call.native)
		out := unsafe.SliceData(make([]C.size_t, count))
		f.check(C.sig_dedup(first, count, out, &f.detail))
		return goIndexes(out, count)
	})
}

func goIndexes(first *C.size_t, count C.size_t) []int {
	return goSlice(first, count, func(index C.size_t) int { return int(index) })
}

// Unique returns the calls that equal no earlier one, in order.
func Unique(calls []Call) ([]Call, error) {
	firsts, err := Dedup(calls)
	var unique []Call
	for i, first := range firsts {
		if first == i {
			unique = append(unique, calls[i])
		}
	}
	return unique, err
}

// DetectLoops returns the distinct tools with one call made at least threshold times (0 means 3), in the order they
// got there. To catch a looping agent, use a [Guard]: repeating a call is often right.
func DetectLoops(calls []Call, threshold int) ([]string, error) {
	return get(func(f *frame) []string {
		first, count := array(f, calls, Call.native)
		var out *C.sig_list
		f.check(C.sig_detect_loops(first, count, f.size("threshold", threshold), &out, &f.detail))
		return f.takeNames(out)
	})
}

// Similarity says how much of their arguments' content two calls share, from 0 to 1. It is 1 only for equal calls, and
// 0 for calls to different tools.
func Similarity(a, b Call) (float64, error) {
	return get(func(f *frame) float64 {
		var out C.double
		f.check(C.sig_similarity(place(f, a.native(f)), place(f, b.native(f)), &out, &f.detail))
		return float64(out)
	})
}
