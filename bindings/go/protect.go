//go:build cgo

package sig

import (
	"errors"
	"fmt"
)

// protect runs the host's code, and then calls ended, however it ends. After a runtime.Goexit it does not return.
func protect(who string, run func() error, ended func(error)) {
	err := errors.New(who + " exited its goroutine")
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%s panicked: %v", who, cause)
		}
		ended(err)
	}()
	err = run()
}

// describe is err.Error, for an error of the host's whose method may panic, as that of a nil pointer does.
func describe(err error) string { return fmt.Sprint(err) }
