package sig

// #include <sig.h>
import "C"

import (
	"bytes"
	"math"
	"strconv"
	"time"
	"unsafe"
)

// lendString passes Go memory without a copy. It is only for a direct argument of a call, which cgo keeps in place.
func lendString(text string) C.sig_str {
	return C.sig_str{ptr: (*C.char)(unsafe.Pointer(unsafe.StringData(text))), len: C.size_t(len(text))}
}

// lendBytes is lendString for bytes.
func lendBytes(data []byte) C.sig_str {
	return C.sig_str{ptr: (*C.char)(unsafe.Pointer(unsafe.SliceData(data))), len: C.size_t(len(data))}
}

func peek(s C.sig_str) []byte {
	if s.len == 0 {
		return nil
	}
	return unsafe.Slice((*byte)(unsafe.Pointer(s.ptr)), s.len)
}

func goString(s C.sig_str) string { return string(peek(s)) }

func goBytes(s C.sig_str) []byte { return bytes.Clone(peek(s)) }

// goSlice converts a C array.
func goSlice[N, T any](first *N, count C.size_t, convert func(N) T) []T {
	natives := unsafe.Slice(first, count)
	return collect(count, func(i C.size_t) T { return convert(natives[i]) })
}

// collect reads count items by their index. None gives nil.
func collect[T any](count C.size_t, read func(C.size_t) T) []T {
	if count == 0 {
		return nil
	}
	items := make([]T, count)
	for i := range count {
		items[i] = read(i)
	}
	return items
}

// takeText converts a text, and frees it.
func takeText[T any](text *C.sig_text, convert func(C.sig_str) T) T {
	defer C.sig_text_free(text)
	return convert(C.sig_text_str(text))
}

// takeList reads every item of a list, and frees it.
func takeList[T any](list *C.sig_list, read func(C.size_t) T) []T {
	defer C.sig_list_free(list)
	return collect(C.sig_list_count(list), read)
}

func (f *frame) takeNames(list *C.sig_list) []string {
	return takeList(list, func(i C.size_t) string {
		var name C.sig_str
		f.check(C.sig_list_name(list, i, &name, &f.detail))
		return goString(name)
	})
}

// orZero reads what may be nil.
func orZero[T any](pointer *T) (value T) {
	if pointer != nil {
		value = *pointer
	}
	return value
}

// optional is the Go form of a field with a presence flag.
func optional[T any](value T, present C.bool) *T {
	if !present {
		return nil
	}
	return &value
}

func (f *frame) micros(name string, duration time.Duration) C.uint64_t {
	if duration < 0 {
		f.fail(ErrInvalidArgument, "%s is %v, and must not be negative", name, duration)
	}
	return C.uint64_t(duration.Microseconds())
}

// timeLimit is micros for a duration of which zero means none or the default, so a short one must not round to that.
func (f *frame) timeLimit(name string, limit time.Duration) C.uint64_t {
	if limit > 0 {
		limit = max(limit, time.Microsecond)
	}
	return f.micros(name, limit)
}

func goDuration(micros C.uint64_t) time.Duration {
	return time.Duration(min(micros, math.MaxInt64/1000)) * time.Microsecond
}

// millis converts a time, of which the zero value is none.
func (f *frame) millis(name string, moment time.Time) (_ C.uint64_t, present C.bool) {
	if moment.IsZero() {
		return 0, false
	}
	if moment.UnixMilli() < 0 {
		f.fail(ErrInvalidArgument, "%s is %v, and must not lie before 1970", name, moment)
	}
	return C.uint64_t(moment.UnixMilli()), true
}

func goTime(millis C.uint64_t) time.Time {
	return time.UnixMilli(int64(min(millis, math.MaxInt64)))
}

// names holds the names of an enumeration. A value from a later release prints as its number.
type names[E ~int | ~int32] map[E]string

func (n names[E]) of(value E) string {
	if name, known := n[value]; known {
		return name
	}
	return strconv.Itoa(int(value))
}
