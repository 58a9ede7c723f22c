package guard

import "time"

// Result is the result of one call. The usual one is Result{Text: "..."}.
type Result struct {
	Status Status
	// Text is the content of a result that has no Parts. It is an error to set both.
	Text  string
	Parts []Part
	// State is a digest of outside state, such as a page. When it moves, a constant result is still progress.
	State []byte
	// Duration is how long the call took, to the microsecond. Zero says that it is not known.
	Duration time.Duration
}

// Part is one piece of a result.
type Part struct {
	Data []byte
	// MediaType is such as "image/png". Empty is "text/plain".
	MediaType string
}

func (r *Result) validate() error {
	switch {
	case r.Duration < 0:
		return newError(ErrInvalidArgument, "Duration is %v, and must not be negative", r.Duration)
	case r.Text != "" && len(r.Parts) > 0:
		return newError(ErrInvalidArgument, "the result has both Text and Parts")
	}
	return nil
}

func (r *Result) micros() int64 {
	if micros := r.Duration.Microseconds(); micros > 0 {
		return micros
	}
	return absent
}

func (r *Result) appendTo(texts [][]byte) [][]byte {
	texts = append(texts, r.State)
	if len(r.Parts) == 0 {
		return append(texts, nil, lend(r.Text))
	}
	for _, part := range r.Parts {
		texts = append(texts, lend(part.MediaType), part.Data)
	}
	return texts
}

// Status says how a call ended.
type Status int32

const (
	// StatusOK is a success.
	StatusOK Status = iota
	// StatusError says that it ran and failed.
	StatusError
	// StatusTransientError says that it failed in a way that may pass, such as a rate limit.
	StatusTransientError
	// StatusCancelled says that it was given up, and changed nothing.
	StatusCancelled
	// StatusOutcomeUnknown says that it started and never answered, so it may have taken effect.
	StatusOutcomeUnknown
	// StatusRefused says that it was not allowed to run.
	StatusRefused
)

var statusNames = names[Status]{
	StatusOK: "ok", StatusError: "error", StatusTransientError: "transient_error", StatusCancelled: "cancelled",
	StatusOutcomeUnknown: "outcome_unknown", StatusRefused: "refused",
}

func (s Status) String() string { return statusNames.of(s) }
