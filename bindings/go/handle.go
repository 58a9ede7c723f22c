//go:build cgo

package sig

import "sync"

// handle guards a native pointer. Closing waits for nobody: the last user frees it. No lock is held while native or
// user code runs, so a tool or a Close method may use or close any handle.
type handle[P any] struct {
	mu     sync.Mutex
	isOpen bool
	users  int // the owner counts as one until it closes
	native P
	free   func(P)
}

func (h *handle[P]) open(native P, free func(P)) {
	h.isOpen, h.users, h.native, h.free = true, 1, native, free
}

// borrow lends the pointer until the frame ends. If the handle is closed, it fails the frame and returns nil.
func (h *handle[P]) borrow(f *frame, name string) P {
	native := h.acquire(f, name)
	if !f.failed() {
		f.atEnd(h.release)
	}
	return native
}

// acquire is borrow for a caller that must not allocate. Unless the frame has failed, that caller has to call release.
func (h *handle[P]) acquire(f *frame, name string) (native P) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if !h.isOpen {
		f.fail(ErrClosed, "the %s is closed", name)
	}
	if f.failed() {
		return native
	}
	h.users++
	return h.native
}

func (h *handle[P]) release() {
	h.mu.Lock()
	h.users--
	last := h.users == 0
	h.mu.Unlock()
	if last {
		h.free(h.native)
	}
}

func (h *handle[P]) close() {
	h.mu.Lock()
	wasOpen := h.isOpen
	h.isOpen = false
	h.mu.Unlock()
	if wasOpen {
		h.release()
	}
}
