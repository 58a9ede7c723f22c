//! The library's constants, which in Python are strings. They are spelled as in `sig.h`, without their prefix.

use pyo3::PyResult;
use sig::{Access, Completeness, Effect, EventKind, Format, GateAction, Mode, PatternKind, Refusal, Status, Verdict};

use crate::errors::invalid;

pub trait Named: Copy + PartialEq + 'static {
    const KIND: &str;
    const NAMES: &[(Self, &str)];

    fn name(self) -> &'static str {
        Self::NAMES.iter().find(|(value, _)| *value == self).expect("every constant is listed in names.rs").1
    }

    fn named(name: &str) -> PyResult<Self> {
        Self::NAMES.iter().find(|(_, known)| *known == name).map(|(value, _)| *value).ok_or_else(|| {
            let known: Vec<_> = Self::NAMES.iter().map(|(_, known)| *known).collect();
            invalid(Self::KIND, format_args!("{name:?} is none of {}", known.join(", ")))
        })
    }
}

macro_rules! names {
    ($($kind:literal: $type:ident { $($variant:ident = $name:literal),* })*) => {
        $(impl Named for $type {
            const KIND: &str = $kind;
            const NAMES: &[(Self, &str)] = &[$((Self::$variant, $name)),*];
        })*
    };
}

names! {
    "access": Access { Open = "open", Read = "read", Write = "write", Admin = "admin" }
    "action": GateAction { Allow = "allow", Refuse = "refuse", Hold = "hold", Override = "override" }
    "completeness": Completeness { Complete = "complete", Partial = "partial", Truncated = "truncated", Empty = "empty" }
    "effect": Effect { Unknown = "unknown", Read = "read", Write = "write", External = "external", Poll = "poll" }
    "event": EventKind { Planned = "planned", Started = "started", Ended = "ended", Ruling = "ruling" }
    "format": Format {
        OpenAiChat = "openai_chat", OpenAiResponses = "openai_responses", Anthropic = "anthropic", Gemini = "gemini",
        Mcp = "mcp", BedrockConverse = "bedrock_converse"
    }
    "mode": Mode { None = "none", ReadOnly = "read_only", Full = "full" }
    "pattern": PatternKind {
        RedundantSearch = "redundant_search", LowQualityLoop = "low_quality_loop",
        SequentialRefinement = "sequential_refinement", ConvergentDiagnosis = "convergent_diagnosis"
    }
    "refusal": Refusal {
        UnknownTool = "unknown_tool", InvalidArguments = "invalid_arguments", Loop = "loop", Host = "host"
    }
    "status": Status {
        Ok = "ok", Error = "error", TransientError = "transient_error", Cancelled = "cancelled",
        OutcomeUnknown = "outcome_unknown", Refused = "refused"
    }
    "verdict": Verdict { Proceed = "proceed", Warn = "warn", Block = "block", Stop = "stop" }
}
