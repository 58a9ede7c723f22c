//! What is wrong with a call's arguments. They come from the model or from the host, and each is told in its own words.

/// Why arguments do not go to their tool.
pub(crate) struct ArgumentFault {
    /// The call's result, which also says what to do next.
    pub(crate) for_model: String,
    /// Only the fault, in words that follow "the arguments".
    pub(crate) for_host: String,
}
