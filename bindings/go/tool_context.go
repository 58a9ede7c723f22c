//go:build cgo

package sig

import (
	"context"
	"sync"
	"time"
)

// toolContext is the context of a running batch. The library decides when time is up, and no standard context can be
// ended from outside with the error DeadlineExceeded. This one can.
type toolContext struct {
	context.Context
	// above is the next context on the way to that of the outermost round. This one ends with it.
	above context.Context
	// end ends it. The cause DeadlineExceeded is its error too.
	end context.CancelCauseFunc
	// done is its own, or else contexts that derive from it would take their error from the one inside.
	done      chan struct{}
	closeDone func()
}

// newToolContext takes a deadline, of which the zero value is none.
func newToolContext(parent context.Context, deadline time.Time) *toolContext {
	inner, cancel := context.WithCancelCause(parent)
	stopTimer := func() {}
	if !deadline.IsZero() {
		inner, stopTimer = context.WithDeadline(inner, deadline)
	}
	c := &toolContext{Context: inner, above: parent, done: make(chan struct{})}
	c.closeDone = sync.OnceFunc(func() { close(c.done) })
	stopWatching := context.AfterFunc(inner, c.closeDone)
	c.end = func(cause error) {
		stopWatching()
		cancel(cause)
		stopTimer()
		c.closeDone()
	}
	return c
}

// newChildrenContext is the context of a round of child calls. It derives from ctx, and ends with parentCall too.
func newChildrenContext(ctx, parentCall context.Context) (_ context.Context, release func()) {
	c := newToolContext(ctx, time.Time{})
	c.above = parentCall
	stopWatching := context.AfterFunc(parentCall, func() { c.end(context.Cause(parentCall)) })
	return c, func() {
		stopWatching()
		c.end(nil)
	}
}

func (c *toolContext) Done() <-chan struct{} {
	_ = c.Err() // It closes the channel as soon as the parent has ended, as a standard context would have.
	return c.done
}

func (c *toolContext) Err() error {
	// The end of the one above may be on its way on another goroutine, and no call may start or fail unnoticed meanwhile.
	if c.above.Err() != nil {
		<-c.Context.Done()
	}
	err := c.Context.Err()
	if err == nil {
		return nil
	}
	c.closeDone()
	if context.Cause(c.Context) == context.DeadlineExceeded {
		return context.DeadlineExceeded
	}
	return err
}

// hasEnded reports whether ctx has ended. A socket that was given its deadline may fail just before it does, so from the
// deadline on this waits for the end.
func hasEnded(ctx context.Context) bool {
	if deadline, isSet := ctx.Deadline(); isSet && ctx.Done() != nil && !time.Now().Before(deadline) {
		<-ctx.Done()
	}
	return ctx.Err() != nil
}
