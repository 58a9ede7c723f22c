package sig

// #include <stdint.h>
// #include <stdlib.h>
import "C"

import (
	"runtime/cgo"
	"unsafe"
)

// newUser returns a user pointer by which the library's callbacks find value, until freeUser.
func newUser(value any) unsafe.Pointer {
	// A cgo.Handle is a small number, which Go's runtime does not tolerate as a pointer. So it gets an address.
	user := C.malloc(C.sizeof_uintptr_t)
	*(*cgo.Handle)(user) = cgo.NewHandle(value)
	return user
}

func userValue[T any](user unsafe.Pointer) T { return (*cgo.Handle)(user).Value().(T) }

func freeUser(user unsafe.Pointer) {
	(*cgo.Handle)(user).Delete()
	C.free(user)
}
