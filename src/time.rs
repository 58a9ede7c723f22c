//! Times are milliseconds since the Unix epoch, and stored durations are whole microseconds.

use std::time::Duration;

/// The time that lies `duration` after `time_ms`.
pub(crate) fn after(time_ms: u64, duration: Duration) -> u64 {
    time_ms.saturating_add(duration.as_millis().try_into().unwrap_or(u64::MAX))
}

pub(crate) fn micros(duration: Duration) -> u64 {
    duration.as_micros().try_into().unwrap_or(u64::MAX)
}

/// `duration` as a snapshot would give it back.
pub(crate) fn whole_micros(duration: Duration) -> Duration {
    Duration::from_micros(micros(duration))
}
