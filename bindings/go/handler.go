package sig

// #include <sig.h>
//
// extern void libsigGoDeinit(void *user);
import "C"

import (
	"fmt"
	"io"
	"reflect"
	"sync"
	"unsafe"
)

// handler is one registration of a tool or source. The library never invokes it: a step finds it through a batch's
// user pointer, and it runs on a goroutine.
type handler struct {
	source Source        // nil if it was registered without code
	closer *sharedCloser // nil if there is nothing to close
}

// register offers the library a user pointer for h, which the library owns if offer succeeds.
func (h *handler) register(offer func(f *frame, user unsafe.Pointer) C.sig_status) error {
	user := newUser(h)
	h.closer.retain() // The library may let go before it is known to have accepted.
	defer h.closer.release()

	err := do(func(f *frame) C.sig_status { return offer(f, user) })
	if err != nil {
		libsigGoDeinit(user)
		return err
	}
	h.closer.adopt()
	return nil
}

var deinit = (*[0]byte)(C.libsigGoDeinit)

//export libsigGoDeinit
func libsigGoDeinit(user unsafe.Pointer) {
	h := userValue[*handler](user)
	freeUser(user)
	h.closer.release()
}

// sharedCloser counts the registrations and the running calls of one io.Closer, and closes it after the last.
type sharedCloser struct {
	closer  io.Closer
	name    string
	onError func(error)
	users   int
	adopted bool // a registration succeeded, so it is ours to close
}

// closers lets the registrations of one value share a count, as when a source is replaced by itself with new tools.
// Its lock also guards the counts.
var closers = struct {
	sync.Mutex
	byValue map[io.Closer]*sharedCloser
}{byValue: map[io.Closer]*sharedCloser{}}

// shareCloser retains code if it is an io.Closer, and otherwise returns nil.
func shareCloser(code any, name string, onError func(error)) *sharedCloser {
	closer, ok := code.(io.Closer)
	if !ok {
		return nil
	}
	fresh := &sharedCloser{closer: closer, name: name, onError: onError, users: 1}
	if !hasIdentity(closer) {
		return fresh
	}
	closers.Lock()
	defer closers.Unlock()
	if known := closers.byValue[closer]; known != nil {
		known.users++
		return known
	}
	closers.byValue[closer] = fresh
	return fresh
}

func hasIdentity(closer io.Closer) bool { return reflect.ValueOf(closer).Comparable() }

func (s *sharedCloser) retain() {
	if s != nil {
		closers.Lock()
		defer closers.Unlock()
		s.users++
	}
}

func (s *sharedCloser) adopt() {
	if s != nil {
		closers.Lock()
		defer closers.Unlock()
		s.adopted = true
	}
}

func (s *sharedCloser) release() {
	if s == nil {
		return
	}
	closers.Lock()
	s.users--
	last := s.users == 0
	if last && hasIdentity(s.closer) {
		delete(closers.byValue, s.closer)
	}
	closers.Unlock()
	if last && s.adopted {
		s.close()
	}
}

// close runs the host's code on a goroutine of its own, so that no panic or runtime.Goexit crosses native frames.
func (s *sharedCloser) close() {
	done := make(chan struct{})
	go protect("Close", s.closer.Close, func(err error) {
		defer close(done)
		if err != nil && s.onError != nil {
			s.onError(fmt.Errorf("sig: closing %q: %w", s.name, err))
		}
	})
	<-done
}
