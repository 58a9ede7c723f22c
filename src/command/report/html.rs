//! One self-contained page. It has no script: a mark is a radio button, and a style rule shows the checked one's call.

use std::collections::BTreeMap;
use std::io::{self, Write};

use askama::Template;
use serde_json::value::RawValue;

use super::{Summary, caption, counted, grouped, mark, title};
use crate::command::printable::{line, lines};
use crate::command::run::{Mark, Run};
use crate::transcript::for_command::text_of;

#[derive(Template)]
#[template(path = "page.html", config = "src/command/report/askama.toml")]
struct Page<'a> {
    summary: &'a Summary,
    runs: &'a [Run],
}

pub fn write(out: &mut impl Write, summary: &Summary, top: usize) -> io::Result<()> {
    Page { summary, runs: &summary.worst[..summary.worst.len().min(top)] }.write_into(out)
}

/// An object's members by name, with strings unescaped so that code reads as code. Other text has no name.
fn arguments(args: &str) -> Vec<(String, String)> {
    match serde_json::from_str::<BTreeMap<String, &RawValue>>(args) {
        Ok(members) if !members.is_empty() => members.into_iter().map(|(name, it)| (name, text_of(it))).collect(),
        _ => vec![(String::new(), args.to_owned())],
    }
}
