package sig

// #include <stdlib.h>
// #include <sig.h>
import "C"

import (
	"fmt"
	"unsafe"
)

// frame is one visit to the library. It owns the C copies of the inputs and the loans of handles, and keeps the first
// error.
//
// Code in a frame runs straight on after a failure: handles are then lent as NULL, which the library refuses, and
// outputs stay zero, which reads as empty. So convert whatever can fail before borrowing the handle that it is for.
type frame struct {
	err      error
	detail   *C.sig_error // the `error` argument of every call
	spare    []byte       // the unused end of the latest block of C memory
	cleanups []func()
}

// get runs body in a frame, and returns its value or the frame's first error.
func get[T any](body func(f *frame) T) (zero T, _ error) {
	if errABI != nil {
		return zero, errABI
	}
	f := new(frame)
	defer f.end()
	value := body(f)
	if f.failed() {
		return zero, f.err
	}
	return value, nil
}

// do is get for a call that yields only a status.
func do(body func(f *frame) C.sig_status) error {
	_, err := get(func(f *frame) bool { return f.check(body(f)) })
	return err
}

// check takes the status of a call, and reports whether the frame is still sound.
func (f *frame) check(status C.sig_status) bool {
	if status != C.LIBSIG_OK {
		if err := takeError(status, f.detail); !f.failed() {
			f.err = err
		}
		f.detail = nil
	}
	return !f.failed()
}

func (f *frame) fail(kind ErrorKind, format string, args ...any) {
	if !f.failed() {
		f.err = newError(kind, fmt.Sprintf(format, args...))
	}
}

func (f *frame) failed() bool { return f.err != nil }

func (f *frame) atEnd(cleanup func()) { f.cleanups = append(f.cleanups, cleanup) }

func (f *frame) end() {
	for _, cleanup := range f.cleanups {
		cleanup()
	}
}

const (
	blockSize = 1024
	alignment = 8
)

// alloc returns zeroed C memory. Packing the inputs into a few blocks costs far less than pinning each of them.
func (f *frame) alloc(size int) unsafe.Pointer {
	size = (size + alignment - 1) &^ (alignment - 1)
	if size > len(f.spare) {
		length := max(size, blockSize)
		block := C.malloc(C.size_t(length))
		f.atEnd(func() { C.free(block) })
		f.spare = unsafe.Slice((*byte)(block), length)
	}
	memory := f.spare[:size]
	f.spare = f.spare[size:]
	clear(memory)
	return unsafe.Pointer(&memory[0])
}

// place copies a C struct into the frame, so that another may point at it.
func place[T any](f *frame, value T) *T {
	pointer := (*T)(f.alloc(int(unsafe.Sizeof(value))))
	*pointer = value
	return pointer
}

// allocSlice returns count zeroed items in C memory. None gives nil.
func allocSlice[N any](f *frame, count int) []N {
	if count == 0 {
		return nil
	}
	var item N
	return unsafe.Slice((*N)(f.alloc(count*int(unsafe.Sizeof(item)))), count)
}

// array converts items into a C array in the frame.
func array[T, N any](f *frame, items []T, convert func(T, *frame) N) (*N, C.size_t) {
	natives := allocSlice[N](f, len(items))
	for i := range items {
		natives[i] = convert(items[i], f)
	}
	return unsafe.SliceData(natives), C.size_t(len(items))
}

// str copies text into the frame.
func str[T string | []byte](text T, f *frame) C.sig_str {
	if len(text) == 0 {
		return C.sig_str{}
	}
	memory := f.alloc(len(text))
	copy(unsafe.Slice((*byte)(memory), len(text)), text)
	return C.sig_str{ptr: (*C.char)(memory), len: C.size_t(len(text))}
}

// size converts an index or a count.
func (f *frame) size(name string, n int) C.size_t {
	if n < 0 {
		f.fail(ErrInvalidArgument, "%s is %d, and must not be negative", name, n)
	}
	return C.size_t(n)
}
