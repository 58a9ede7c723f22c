package guard

import "encoding/json"

// Verdict is a step of the guard's ladder, which counts responses that showed the model nothing new.
type Verdict int32

const (
	// VerdictProceed says that all is well.
	VerdictProceed Verdict = iota
	// VerdictWarn says that nothing was refused, and that a notice should go to the model.
	VerdictWarn
	// VerdictBlock says that a call was refused.
	VerdictBlock
	// VerdictStop says that the call was refused, as every call will be until a user message. End the run.
	VerdictStop
)

var verdictNames = names[Verdict]{
	VerdictProceed: "proceed", VerdictWarn: "warn", VerdictBlock: "block", VerdictStop: "stop",
}

func (v Verdict) String() string { return verdictNames.of(v) }

// Ruling is a block or a stop of one call, with its rule and its evidence.
type Ruling struct {
	Verdict Verdict
	// Rule is the name of the rule, such as "repeat".
	Rule string
	// Count is how often the evidence was seen.
	Count int
	// Message tells the model what it repeated, and what to try.
	Message string
	// MessageForUser is what to show the user after a stop. It is empty for a block.
	MessageForUser string
}

func parseRuling(text []byte) (*Ruling, error) {
	var shown struct {
		Verdict, Rule, Message string
		Count                  int
		MessageForUser         string `json:"message_for_user"`
	}
	if json.Unmarshal(text, &shown) == nil {
		for verdict, name := range verdictNames {
			if name == shown.Verdict {
				return &Ruling{verdict, shown.Rule, shown.Count, shown.Message, shown.MessageForUser}, nil
			}
		}
	}
	return nil, newError(ErrInternal, "the ruling %s cannot be read", text)
}
