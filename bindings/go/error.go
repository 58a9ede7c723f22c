package sig

// #include <sig.h>
import "C"

// Error is a failure with its cause. Test for its kind with errors.Is, as in errors.Is(err, sig.ErrBusy).
type Error struct {
	Kind    ErrorKind
	Message string
	// Offset is the byte offset of the fault in a call's JSON, or -1.
	Offset int
	// Index is the position of the call at fault in a list of calls, or -1.
	Index int
}

func (e *Error) Error() string { return "sig: " + e.Message }

// Unwrap returns the kind.
func (e *Error) Unwrap() error { return e.Kind }

// ErrorKind is the class of an [Error]. A later release may add kinds.
type ErrorKind int

const (
	// ErrInvalidArgument is an index out of range, an unknown constant, or a value that makes no sense.
	ErrInvalidArgument ErrorKind = C.LIBSIG_ERROR_INVALID_ARGUMENT
	// ErrInvalidJSON is text that had to be JSON and is not.
	ErrInvalidJSON ErrorKind = C.LIBSIG_ERROR_INVALID_JSON
	// ErrLimit is input past a limit.
	ErrLimit ErrorKind = C.LIBSIG_ERROR_LIMIT
	// ErrDuplicate says that the name is already registered.
	ErrDuplicate ErrorKind = C.LIBSIG_ERROR_DUPLICATE
	// ErrNotFound says that nothing has that name.
	ErrNotFound ErrorKind = C.LIBSIG_ERROR_NOT_FOUND
	// ErrOwnedBySource says that the tool belongs to a source, and goes only with it.
	ErrOwnedBySource ErrorKind = C.LIBSIG_ERROR_OWNED_BY_SOURCE
	// ErrBusy says that a round is still open, it is being run already, or the call is held.
	ErrBusy ErrorKind = C.LIBSIG_ERROR_BUSY
	// ErrAnswered says that it is too late for that: the call has its result, is not to run, or is not held.
	ErrAnswered ErrorKind = C.LIBSIG_ERROR_ANSWERED
	// ErrFormat is JSON that is not the provider message, tool list or snapshot it was said to be.
	ErrFormat ErrorKind = C.LIBSIG_ERROR_FORMAT
	// ErrUnsupported says that this build or release of the library cannot do that.
	ErrUnsupported ErrorKind = C.LIBSIG_ERROR_UNSUPPORTED
	// ErrInternal is a defect in libsig. The handle can still be used and closed.
	ErrInternal ErrorKind = C.LIBSIG_ERROR_INTERNAL
	// ErrClosed is the use of a handle that is closed, or was never opened.
	ErrClosed ErrorKind = -1
)

var errorKindNames = names[ErrorKind]{
	ErrInvalidArgument: "invalid argument",
	ErrInvalidJSON:     "invalid JSON",
	ErrLimit:           "limit",
	ErrDuplicate:       "duplicate",
	ErrNotFound:        "not found",
	ErrOwnedBySource:   "owned by source",
	ErrBusy:            "busy",
	ErrAnswered:        "answered",
	ErrFormat:          "format",
	ErrUnsupported:     "unsupported",
	ErrInternal:        "internal",
	ErrClosed:          "closed",
}

func (k ErrorKind) Error() string { return "sig: " + errorKindNames.of(k) }

func newError(kind ErrorKind, message string) error {
	return &Error{Kind: kind, Message: message, Offset: -1, Index: -1}
}

// takeError converts a native failure, and frees it.
func takeError(status C.sig_status, detail *C.sig_error) error {
	defer C.sig_error_free(detail)
	return &Error{
		Kind:    ErrorKind(status),
		Message: C.GoString(C.sig_error_message(detail)),
		Offset:  int(C.sig_error_offset(detail)),
		Index:   int(C.sig_error_index(detail)),
	}
}
