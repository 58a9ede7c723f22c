//! JSON that stays the text that it came as: a lazy reader, and a few passes over the text.

mod scan;
mod string;
#[cfg(test)]
mod tests;
mod text;
mod value;

#[cfg(feature = "transcript")]
pub(crate) use scan::{Extent, Flaw, Span, scan};
pub(crate) use text::clip;
#[cfg(feature = "schema")]
pub(crate) use text::{replace_lone_surrogates, string_tracker};
pub(crate) use value::{Json, Object};
