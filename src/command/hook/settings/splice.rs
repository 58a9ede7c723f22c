//! Adds an item to a JSON list or takes one out, and leaves every other byte as the user wrote it.
//!
//! Taking out what was added gives back the same text. A library's editor would lay out the list anew.

use std::ops::Range;

use jsonc_parser::ast::{Array, Object, Value};
use jsonc_parser::common::Ranged;
use jsonc_parser::errors::ParseError;
use jsonc_parser::tokens::Token;
use jsonc_parser::{CollectOptions, ParseOptions, Scanner, ScannerOptions};
use serde::Serialize;
use serde_json::ser::{PrettyFormatter, Serializer};

/// Replacements, in the order of the text.
pub struct Edit(Vec<(Range<usize>, String)>);

/// The members of an object, or the elements of an array.
pub struct List<'a> {
    text: &'a str,
    /// What lies between the brackets.
    inside: Range<usize>,
    items: Vec<Range<usize>>,
}

pub fn is_blank(text: &str) -> bool {
    text.trim_start_matches('\u{feff}').trim().is_empty()
}

pub fn parse(text: &str, allow_comments: bool) -> Result<Option<Value<'_>>, ParseError> {
    let strict = ParseOptions {
        allow_comments,
        allow_loose_object_property_names: false,
        allow_trailing_commas: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        allow_hexadecimal_numbers: false,
        allow_unary_plus_numbers: false,
        allow_bare_decimal_point_numbers: false,
        allow_non_finite_numbers: false,
        allow_extended_string_escapes: false,
    };
    Ok(jsonc_parser::parse_to_ast(text, &CollectOptions::default(), &strict)?.value)
}

impl Edit {
    pub fn replace(range: Range<usize>, text: String) -> Self {
        Self(vec![(range, text)])
    }

    pub fn apply_to(self, text: &mut String) {
        self.0.into_iter().rev().for_each(|(range, replacement)| text.replace_range(range, &replacement));
    }
}

impl<'a> List<'a> {
    pub fn of_object(text: &'a str, object: &Object<'_>) -> Self {
        Self::new(text, object, &object.properties)
    }

    pub fn of_array(text: &'a str, array: &Array<'_>) -> Self {
        Self::new(text, array, &array.elements)
    }

    fn new(text: &'a str, whole: &impl Ranged, items: &[impl Ranged]) -> Self {
        let items = items.iter().map(|item| item.start()..item.end()).collect();
        Self { text, inside: whole.start() + 1..whole.end() - 1, items }
    }

    /// It has no other item, and no comment.
    pub fn holds_one_item_alone(&self) -> bool {
        matches!(&self.items[..], [item] if self.text[self.inside.clone()].trim().len() == item.len())
    }

    /// Adds a last item, laid out like the text around it. `name` is for a member of an object.
    pub fn append(&self, name: Option<&str>, value: &impl Serialize) -> anyhow::Result<Edit> {
        let (text, inside) = (self.text, &self.text[self.inside.clone()]);
        let name = name.map(|name| format!("\"{name}\": ")).unwrap_or_default();
        let end = self.inside.start + inside.trim_end().len();
        let mut edits: Vec<_> =
            self.items.last().map(|last| (last.end..last.end, ",".to_owned())).into_iter().collect();
        if !self.items.is_empty() && !inside.contains('\n') {
            edits.push((end..end, format!(" {name}{}", serde_json::to_string(value)?)));
            return Ok(Edit(edits));
        }

        let line_break = if text.contains("\r\n") { "\r\n" } else { "\n" };
        let step = text.lines().map(indentation).find(|indent| !indent.is_empty()).unwrap_or("  ");
        let own_indent = text[..self.inside.start].lines().last().map_or("", indentation);
        let mut pretty = Vec::new();
        value.serialize(&mut Serializer::with_formatter(&mut pretty, PrettyFormatter::with_indent(step.as_bytes())))?;
        let mut item =
            format!("\n{name}{}", String::from_utf8(pretty)?).replace('\n', &[line_break, own_indent, step].concat());
        if inside.is_empty() {
            item.extend([line_break, own_indent]);
        }
        edits.push((end..end, item));
        Ok(Edit(edits))
    }

    /// Takes out an item, with one comma and the space on one side of it. Comments beside it stay.
    pub fn remove(&self, index: usize) -> Edit {
        let (text, item) = (self.text, self.items[index].clone());
        let with_space_before = text[..item.start].trim_end().len()..item.end;
        let ranges = match (self.items.get(index + 1), index.checked_sub(1)) {
            _ if self.holds_one_item_alone() => [self.inside.clone(), self.inside.end..self.inside.end],
            (Some(next), _) => {
                let comma = self.comma_in(item.end..next.start);
                [item, comma.start..text.len() - text[comma.end..].trim_start().len()]
            }
            (None, Some(previous)) => [self.comma_in(self.items[previous].end..item.start), with_space_before],
            (None, None) => [with_space_before, item.end..item.end],
        };
        Edit(ranges.map(|range| (range, String::new())).into())
    }

    /// The comma between two items. A comment there may have others.
    fn comma_in(&self, gap: Range<usize>) -> Range<usize> {
        let mut scanner = Scanner::new(&self.text[gap.clone()], &ScannerOptions::default());
        while matches!(scanner.scan(), Ok(Some(token)) if token != Token::Comma) {}
        gap.start + scanner.token_start()..gap.start + scanner.token_end()
    }
}

fn indentation(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}
