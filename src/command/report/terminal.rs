//! The default report.

use std::io::{self, Write};

use anstyle::{AnsiColor, Style};
use textwrap::core::display_width;

use super::{Summary, caption, counted, grouped, mark, title};
use crate::command::printable;
use crate::command::run::{Cell, Evidence, Mark, Run};

const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();
/// The rows of one strip. A longer run shows those around its strongest verdict.
const MAX_ROWS: usize = 8;
const INDENT: &str = "    ";

pub fn write(out: &mut impl Write, summary: &Summary, top: usize) -> io::Result<()> {
    let width = textwrap::termwidth().clamp(40, 120);
    let figures = summary.figures();
    let digits = figures[0].count.len();
    for figure in &figures {
        let style = if figure.mark < Mark::Warned || figure.count == "0" { BOLD } else { style(figure.mark).bold() };
        let (count, label, remark) = (&figure.count, figure.label, &figure.remark);
        writeln!(out, "{style}{count:>digits$}{style:#} {label:<12} {DIM}{remark}{DIM:#}")?;
    }

    // Among many runs, those without a loop are not worth the space.
    let is_worth_showing = |run: &&Run| run.counts.loops > 0 || (summary.runs == 1 && run.counts.calls > 0);
    let shown: Vec<_> = summary.worst.iter().filter(is_worth_showing).take(top).collect();
    for run in &shown {
        writeln!(out)?;
        write_run(out, run, width)?;
    }

    writeln!(out)?;
    if !shown.is_empty() {
        let legend = Mark::ALL.map(|mark| format!("{} {DIM}{}{DIM:#}", painted(mark, 1), mark.name()));
        writeln!(out, "{}", legend.join("  "))?;
    }
    if summary.looping_runs == 0 {
        writeln!(out, "No loops found.")?;
    } else if summary.looping_runs > shown.len() {
        let (shown, all) = (shown.len(), counted(summary.looping_runs, "run"));
        writeln!(out, "These are the worst {shown} of {all} with a loop. For more: --top N, --html FILE.")?;
    }
    if summary.counts.results * 2 < summary.counts.calls {
        writeln!(out, "Most calls have no recorded result, and the guard cannot judge those.")?;
    }
    if let Some(files) = summary.skipped_files() {
        writeln!(out, "Skipped: {files}. To list them: --show-skipped.")?;
    }
    if !summary.errors.is_empty() {
        writeln!(out, "Left out: {} that could not be read.", counted(summary.errors.len(), "input"))?;
    }
    Ok(())
}

fn write_run(out: &mut impl Write, run: &Run, width: usize) -> io::Result<()> {
    let (title, caption) = (title(run), caption(run));
    let title = printable::line(&title);
    let gap = if display_width(&title) + 2 + caption.len() <= width { "  " } else { "\n  " };
    writeln!(out, "{BOLD}{title}{BOLD:#}{gap}{DIM}{caption}{DIM:#}")?;
    write_strip(out, run, width)?;

    write_evidence(out, &run.evidence, width)
}

fn write_strip(out: &mut impl Write, run: &Run, width: usize) -> io::Result<()> {
    let timeline = &run.timeline;
    let digits = run.counts.calls.to_string().len();
    let per_row = (width.saturating_sub(digits + 4) / 10).max(1) * 10;
    let rows: Vec<&[Cell]> = timeline.cells.chunks(per_row).collect();
    let focus_row = (timeline.focus - timeline.start) / per_row;
    let first_row = focus_row.saturating_sub(MAX_ROWS / 2).min(rows.len().saturating_sub(MAX_ROWS));

    let mut index = timeline.start + first_row * per_row;
    if index > 0 {
        writeln!(out, "  {DIM}… {} before{DIM:#}", counted(index, "call"))?;
    }
    for row in rows.iter().skip(first_row).take(MAX_ROWS) {
        let stretches = row.chunk_by(|a, b| a.mark == b.mark);
        let marks: String = stretches.map(|stretch| painted(stretch[0].mark, stretch.len())).collect();
        let gutter = if rows.len() > 1 { format!("{DIM}{index:>digits$}{DIM:#} ") } else { String::new() };
        writeln!(out, "  {gutter}{marks}")?;
        index += row.len();
    }
    if index < run.counts.calls {
        writeln!(out, "  {DIM}… {} after{DIM:#}", counted(run.counts.calls - index, "call"))?;
    }
    Ok(())
}

fn write_evidence(out: &mut impl Write, evidence: &[Evidence], width: usize) -> io::Result<()> {
    let place = |it: &Evidence| format!("at call {} ({})", grouped(it.call), it.ruling.rule);
    let column = evidence.iter().map(|it| place(it).len()).max().unwrap_or(0);
    for (rung, it) in evidence.iter().enumerate() {
        let (mark, place) = (mark(it.ruling.verdict), place(it));
        let (action, style) = (format!("{} {:<7}", glyph(mark), mark.name()), style(mark));
        let room = width.saturating_sub(display_width(&action) + column + 5);
        let call = shortened(&printable::line(&format!("{} {}", it.tool, it.args)), room);
        writeln!(out, "  {style}{action}{style:#} {place:<column$}  {call}")?;
        // The first message names what was repeated. Later ones only say it more firmly.
        if rung == 0 {
            for line in textwrap::wrap(&printable::line(&it.ruling.message), width - INDENT.len()) {
                writeln!(out, "{INDENT}{DIM}{line}{DIM:#}")?;
            }
        }
    }
    Ok(())
}

fn shortened(text: &str, columns: usize) -> String {
    if display_width(text) <= columns {
        return text.to_owned();
    }
    let ends = text.char_indices().map(|(end, _)| end);
    let end = ends.take_while(|&end| display_width(&text[..end]) < columns).last().unwrap_or(0);
    format!("{}…", &text[..end])
}

fn painted(mark: Mark, count: usize) -> String {
    let style = style(mark);
    format!("{style}{}{style:#}", glyph(mark).repeat(count))
}

/// The marks differ in shape, so that a strip reads without colour too.
fn glyph(mark: Mark) -> &'static str {
    match mark {
        Mark::New => "·",
        Mark::Duplicate => "•",
        Mark::Warned => "▲",
        Mark::Blocked => "×",
        Mark::Stopped => "■",
    }
}

fn style(mark: Mark) -> Style {
    match mark {
        Mark::New => Style::new(),
        Mark::Duplicate => AnsiColor::Cyan.on_default(),
        Mark::Warned => AnsiColor::Yellow.on_default(),
        Mark::Blocked => AnsiColor::Red.on_default().bold(),
        Mark::Stopped => AnsiColor::Red.on_default(),
    }
}
