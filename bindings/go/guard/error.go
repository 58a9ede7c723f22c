package guard

import "fmt"

// Error is a failure with its cause. Test for its kind with errors.Is, as in errors.Is(err, guard.ErrInvalidJSON).
type Error struct {
	Kind    ErrorKind
	Message string
	// Offset is the byte offset of the fault in a call's JSON, or -1.
	Offset int
}

func (e *Error) Error() string { return "sig: " + e.Message }

// Unwrap returns the kind.
func (e *Error) Unwrap() error { return e.Kind }

// ErrorKind is the class of an [Error]. A later release may add kinds.
type ErrorKind int

const (
	// ErrInvalidArgument is an unknown constant, or a value that makes no sense.
	ErrInvalidArgument ErrorKind = 1
	// ErrInvalidJSON is text that had to be JSON and is not.
	ErrInvalidJSON ErrorKind = 2
	// ErrLimit is input past a limit.
	ErrLimit ErrorKind = 3
	// ErrFormat is text that is not the snapshot it was said to be.
	ErrFormat ErrorKind = 9
	// ErrUnsupported says that this release cannot do that.
	ErrUnsupported ErrorKind = 10
	// ErrInternal is a defect in libsig, or a guard that ran out of memory. That guard fails from then on, and no other does.
	ErrInternal ErrorKind = 11
	// ErrClosed is the use of a guard that is closed, or was never opened.
	ErrClosed ErrorKind = -1
)

var errorKindNames = names[ErrorKind]{
	ErrInvalidArgument: "invalid argument", ErrInvalidJSON: "invalid JSON", ErrLimit: "limit", ErrFormat: "format",
	ErrUnsupported: "unsupported", ErrInternal: "internal", ErrClosed: "closed",
}

func (k ErrorKind) Error() string { return "sig: " + errorKindNames.of(k) }

func newError(kind ErrorKind, format string, values ...any) error {
	return &Error{Kind: kind, Message: fmt.Sprintf(format, values...), Offset: -1}
}
