//! The readers of harnesses' sessions and of traced frameworks' spans, by the events that they give.

mod bedrock;
mod detection;
mod opencode;
mod otel;
mod pi;
mod qwen_code;
mod swe_agent;

use sig::Status;
use sig::internal::transcript::{self, Event, Fault, Listener, Origin, ReadOptions, Response};

#[derive(Default)]
struct Log {
    runs: Vec<(Origin, Vec<Event>)>,
    warnings: Vec<String>,
}

impl Listener for Log {
    fn event(&mut self, run: usize, event: Event) -> Result<(), Fault> {
        match event {
            Event::Start(origin) => self.runs.push((origin, Vec::new())),
            Event::End => {}
            event => self.runs[run].1.push(event),
        }
        Ok(())
    }

    fn warning(&mut self, warning: Fault) {
        self.warnings.push(warning.to_string());
    }
}

impl Log {
    #[track_caller]
    fn read(format: &str, text: impl ToString) -> Self {
        let mut log = Self::default();
        transcript::read(text.to_string().as_bytes(), &ReadOptions::default(), &mut log).unwrap();
        log.runs.iter().for_each(|(origin, _)| assert_eq!(origin.format.name(), format));
        log
    }

    /// Each run in a line, such as `helper: user | read=text bash=Error:no | compaction | read=?`.
    fn told(&self) -> Vec<String> {
        let tell = |(origin, events): &(Origin, Vec<Event>)| {
            let agent = origin.agent.as_ref().map(|agent| format!("{agent}: ")).unwrap_or_default();
            agent + &events.iter().map(tell_event).collect::<Vec<_>>().join(" | ")
        };
        self.runs.iter().map(tell).collect()
    }

    fn responses(&self) -> impl Iterator<Item = &Response> {
        let events = self.runs.iter().flat_map(|(_, events)| events);
        events.filter_map(|event| if let Event::Response(response) = event { Some(response) } else { None })
    }

    fn arguments(&self) -> Vec<String> {
        let calls = self.responses().flat_map(|response| &response.calls);
        calls.map(|call| String::from_utf8_lossy(&call.args).into_owned()).collect()
    }

    /// When each round was made, and how long its first call took, in milliseconds.
    fn times(&self) -> Vec<(Option<u64>, Option<u128>)> {
        let took = |response: &Response| Some(response.results[0].as_ref()?.duration?.as_millis());
        self.responses().map(|response| (response.time_ms, took(response))).collect()
    }
}

fn tell_event(event: &Event) -> String {
    let Event::Response(response) = event else {
        return if *event == Event::UserMessage { "user" } else { "compaction" }.to_owned();
    };
    let calls = response.calls.iter().zip(&response.results).map(|(call, result)| match result {
        None => format!("{}=?", call.tool),
        Some(result) if result.status == Status::Ok => format!("{}={}", call.tool, result.text()),
        Some(result) => format!("{}={:?}:{}", call.tool, result.status, result.text()),
    });
    calls.collect::<Vec<_>>().join(" ")
}

/// A time in 2026, as milliseconds since 1970.
const EPOCH_MS: u64 = 1_767_225_600_000;

/// The ISO 8601 time that is less than a minute after [`EPOCH_MS`].
fn iso(seconds: u64) -> String {
    format!("2026-01-01T00:00:{seconds:02}.000Z")
}
