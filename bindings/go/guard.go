package sig

// #include <sig.h>
import "C"

// Off turns a threshold or a limit off.
const Off = C.LIBSIG_OFF

// Verdict is a step of the guard's ladder, which counts rounds that showed the model nothing new.
type Verdict int32

const (
	// VerdictProceed says that all is well.
	VerdictProceed Verdict = C.LIBSIG_VERDICT_PROCEED
	// VerdictWarn says that nothing was refused, and that the round's notice should go to the model.
	VerdictWarn Verdict = C.LIBSIG_VERDICT_WARN
	// VerdictBlock says that a call was refused.
	VerdictBlock Verdict = C.LIBSIG_VERDICT_BLOCK
	// VerdictStop says that the call was refused, as every call will be until a user message. A round is refused whole.
	// End the run.
	VerdictStop Verdict = C.LIBSIG_VERDICT_STOP
)

var verdictNames = names[Verdict]{
	VerdictProceed: "proceed", VerdictWarn: "warn", VerdictBlock: "block", VerdictStop: "stop",
}

func (v Verdict) String() string { return verdictNames.of(v) }

// Ruling is a verdict on one call, with its rule and its evidence.
type Ruling struct {
	// Call is the call's index in its round. It is 0 from [Guard.Check].
	Call    int
	Verdict Verdict
	// Rule is one of [GuardRules].
	Rule string
	// Count is how often the evidence was seen.
	Count int
	// Message tells the model what it repeated, and what to try.
	Message string
	// MessageForUser is what to show the user after a stop. It is empty for any other verdict.
	MessageForUser string
}

func goRuling(r C.sig_ruling) Ruling {
	return Ruling{
		Call:           int(r.call),
		Verdict:        Verdict(r.verdict),
		Rule:           goString(r.rule),
		Count:          int(r.count),
		Message:        goString(r.message),
		MessageForUser: goString(r.message_for_user),
	}
}

// GuardRules returns the names of the guard's rules. A later release may add rules.
func GuardRules() ([]string, error) {
	return get(func(f *frame) []string {
		var out *C.sig_list
		f.check(C.sig_guard_rules(&out, &f.detail))
		return f.takeNames(out)
	})
}

// GuardOptions tune the loop guard.
type GuardOptions struct {
	// StopAfter is the number of blocked rounds after which the run is stopped (2, or 4 once it has had much new
	// content), or [Off].
	StopAfter uint32
	// MaxRounds is the number of rounds since the last user message after which the run is stopped. It is off by default.
	MaxRounds uint32
	// WarnOnly never refuses a call.
	WarnOnly   bool
	Thresholds []Thresholds
	// Exempt holds name patterns of tools that the guard leaves alone.
	Exempt []string
	// Masks are regular expressions for the volatile parts of results, beside those that are built in.
	Masks []string
}

func (o GuardOptions) native(f *frame) *C.sig_guard_options {
	out := C.sig_guard_options{
		struct_size: C.sizeof_sig_guard_options,
		stop_after:  C.uint32_t(o.StopAfter),
		max_rounds:  C.uint32_t(o.MaxRounds),
		warn_only:   C.bool(o.WarnOnly),
	}
	out.thresholds, out.threshold_count = array(f, o.Thresholds, Thresholds.native)
	out.exempt, out.exempt_count = array(f, o.Exempt, str)
	out.masks, out.mask_count = array(f, o.Masks, str)
	return place(f, out)
}

func goGuardOptions(o C.sig_guard_options) GuardOptions {
	return GuardOptions{
		StopAfter:  uint32(o.stop_after),
		MaxRounds:  uint32(o.max_rounds),
		WarnOnly:   bool(o.warn_only),
		Thresholds: goSlice(o.thresholds, o.threshold_count, goThresholds),
		Exempt:     goSlice(o.exempt, o.exempt_count, goString),
		Masks:      goSlice(o.masks, o.mask_count, goString),
	}
}

// Thresholds say when one rule warns and blocks: 0 is its default, and [Off] is never.
type Thresholds struct {
	// Rule is one of [GuardRules], but not ignored_blocks or max_rounds, which have options of their own.
	Rule        string
	Warn, Block uint32
}

func (t Thresholds) native(f *frame) C.sig_thresholds {
	return C.sig_thresholds{rule: str(t.Rule, f), warn: C.uint32_t(t.Warn), block: C.uint32_t(t.Block)}
}

func goThresholds(t C.sig_thresholds) Thresholds {
	return Thresholds{Rule: goString(t.rule), Warn: uint32(t.warn), Block: uint32(t.block)}
}
