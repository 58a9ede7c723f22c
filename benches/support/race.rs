//! Times contenders in turns, so that a busy machine slows them all alike.

use std::time::{Duration, Instant};

/// The time that each contender takes over all `items`.
///
/// Each pass gives every contender all the items in order, so a branch predictor cannot learn them. It is timed in short
/// laps, and each lap counts at its best over the passes, which leaves out the moments when another program ran.
pub fn race<T>(items: &[T], passes: usize, contenders: &mut [impl FnMut(&T)]) -> Vec<Duration> {
    const LAP: usize = 512;
    let mut best_laps = vec![vec![Duration::MAX; items.len().div_ceil(LAP)]; contenders.len()];
    for _ in 0..passes {
        for (contender, best_laps) in contenders.iter_mut().zip(&mut best_laps) {
            for (lap, best) in items.chunks(LAP).zip(best_laps) {
                let start = Instant::now();
                lap.iter().for_each(&mut *contender);
                *best = start.elapsed().min(*best);
            }
        }
    }
    best_laps.iter().map(|laps| laps.iter().sum()).collect()
}
