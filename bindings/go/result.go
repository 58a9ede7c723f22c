package sig

// #include <sig.h>
import "C"

import (
	"math"
	"time"
)

// Result is the result of one call. The usual one is Result{Text: "..."}.
type Result struct {
	Status Status
	// Text is, going in, the content of a result that has no Parts. Coming out it is all text parts, a line apart.
	// To change a result that came out, set one of the two and clear the other: it is an error if they disagree.
	// On a result of [ParseMCPResult] it is enough to edit Text, or to edit Parts in place.
	Text string
	// Parts is the content. Coming out, there is always at least one part.
	Parts []Part
	// Metadata is the tool's own rating, if any.
	Metadata *Metadata
	// State is a digest of outside state, such as a page. When it moves, a constant result is still progress.
	State []byte
	// Duration is how long the call took, to the microsecond. A round measures it when it is zero.
	Duration time.Duration
	// FromCache says that the tool did not run: the result came from a cache, or from an equal call of the round.
	FromCache bool
}

func (r Result) native(f *frame) C.sig_result {
	out := C.sig_result{
		struct_size:     C.sizeof_sig_result,
		status:          C.sig_result_status(r.Status),
		text:            str(r.Text, f),
		from_cache:      C.bool(r.FromCache),
		metadata:        r.Metadata.native(f),
		state:           str(r.State, f),
		duration_us:     f.micros("Duration", r.Duration),
		has_duration_us: r.Duration != 0,
		text_hash:       parsedTextHash(r.Parts),
	}
	out.parts, out.part_count = array(f, r.Parts, Part.native)
	return out
}

// nativeAnswer is native for a round. It passes a negative duration on, for the round to report it and keep the rest.
func (r Result) nativeAnswer(f *frame) C.sig_result {
	if r.Duration >= 0 {
		return r.native(f)
	}
	r.Duration = 0
	out := r.native(f)
	out.duration_us = math.MaxUint64
	return out
}

func goResult(r C.sig_result) Result {
	return Result{
		Status:    Status(r.status),
		Text:      goString(r.text),
		Parts:     goSlice(r.parts, r.part_count, goPart),
		Metadata:  goMetadata(r.metadata),
		State:     goBytes(r.state),
		Duration:  goDuration(r.duration_us),
		FromCache: bool(r.from_cache),
	}
}

// Status says how a call ended.
type Status int32

const (
	// StatusOK is a success.
	StatusOK Status = C.LIBSIG_RESULT_OK
	// StatusError says that it ran and failed.
	StatusError Status = C.LIBSIG_RESULT_ERROR
	// StatusTransientError says that it failed in a way that may pass, such as a rate limit.
	StatusTransientError Status = C.LIBSIG_RESULT_TRANSIENT_ERROR
	// StatusCancelled says that it was given up, and changed nothing.
	StatusCancelled Status = C.LIBSIG_RESULT_CANCELLED
	// StatusOutcomeUnknown says that it started and never answered, so it may have taken effect.
	StatusOutcomeUnknown Status = C.LIBSIG_RESULT_OUTCOME_UNKNOWN
	// StatusRefused says that it was not allowed to run.
	StatusRefused Status = C.LIBSIG_RESULT_REFUSED
)

var statusNames = names[Status]{
	StatusOK: "ok", StatusError: "error", StatusTransientError: "transient_error", StatusCancelled: "cancelled",
	StatusOutcomeUnknown: "outcome_unknown", StatusRefused: "refused",
}

func (s Status) String() string { return statusNames.of(s) }

// Part is one piece of a result.
type Part struct {
	Data []byte
	// MediaType is such as "image/png". Empty is "text/plain".
	MediaType string
}

func (p Part) native(f *frame) C.sig_part {
	return C.sig_part{data: str(p.Data, f), media_type: str(p.MediaType, f)}
}

func goPart(p C.sig_part) Part {
	return Part{Data: goBytes(p.data), MediaType: goString(p.media_type)}
}

// Metadata is what a tool says about the worth of its own result. Every field is optional, and scores run from 0 to 1.
type Metadata struct {
	Confidence *float64
	Relevance  *float64
	// FalsePositive is how likely the result is to be a false positive.
	FalsePositive *float64
	// ResultCount is how many items were found.
	ResultCount  *uint64
	Completeness Completeness
	// Finding is a label for the conclusion, so that tools that agree can be noticed.
	Finding string
}

func (m *Metadata) native(f *frame) *C.sig_metadata {
	if m == nil {
		return nil
	}
	return place(f, C.sig_metadata{
		struct_size:        C.sizeof_sig_metadata,
		confidence:         C.double(orZero(m.Confidence)),
		has_confidence:     m.Confidence != nil,
		relevance:          C.double(orZero(m.Relevance)),
		has_relevance:      m.Relevance != nil,
		false_positive:     C.double(orZero(m.FalsePositive)),
		has_false_positive: m.FalsePositive != nil,
		result_count:       C.uint64_t(orZero(m.ResultCount)),
		has_result_count:   m.ResultCount != nil,
		completeness:       C.sig_completeness(m.Completeness),
		finding:            str(m.Finding, f),
	})
}

func goMetadata(m *C.sig_metadata) *Metadata {
	if m == nil {
		return nil
	}
	return &Metadata{
		Confidence:    optional(float64(m.confidence), m.has_confidence),
		Relevance:     optional(float64(m.relevance), m.has_relevance),
		FalsePositive: optional(float64(m.false_positive), m.has_false_positive),
		ResultCount:   optional(uint64(m.result_count), m.has_result_count),
		Completeness:  Completeness(m.completeness),
		Finding:       goString(m.finding),
	}
}

// Completeness says how much of what was asked for a result holds.
type Completeness int32

// The degrees of completeness.
const (
	CompletenessUnstated  Completeness = C.LIBSIG_COMPLETENESS_UNSTATED
	CompletenessComplete  Completeness = C.LIBSIG_COMPLETENESS_COMPLETE
	CompletenessPartial   Completeness = C.LIBSIG_COMPLETENESS_PARTIAL
	CompletenessTruncated Completeness = C.LIBSIG_COMPLETENESS_TRUNCATED
	CompletenessEmpty     Completeness = C.LIBSIG_COMPLETENESS_EMPTY
)

var completenessNames = names[Completeness]{
	CompletenessUnstated: "unstated", CompletenessComplete: "complete", CompletenessPartial: "partial",
	CompletenessTruncated: "truncated", CompletenessEmpty: "empty",
}

func (c Completeness) String() string { return completenessNames.of(c) }
