//! The sieve has no effect that a public interface could show, so it is tested here.

use super::{sieve, sieved_pieces};

/// Every kind of value that is masked, and near misses.
const VALUES: &str = "5|42|981|54321|12345678|1716200000|1716200000.25|0.31|06:00:00|2024-05-20T06:00:00Z|\
    2024/05/20 06:00:00|20240520T060000|0x7f2746fcf950|1h2m3s|2m 30s|1b6d3586|8Hq2vX0aB|\
    12345678-abcd-4000-8000-000000000001|123e4567-e89b-12d3-a456-426614174000";
const NAMES: &str = "|took|PID|process|created_at|request_id|Chunk ID|localhost|sshd|Object|req|x1_msg_id|\n";
const GAPS: &str = "| |  |:|=|: |=  |\": \"|\\\": \\\"|'| \"|[|@|_|\\n|(";
const ENDINGS: &str = "|s| s|ms| ms| ns| minutes|us|µs| µs| μs|]: |.|:|,|-|\n| of";

fn pieces(text: &[u8], lets_through: fn(&[u8], usize) -> bool) -> Vec<std::ops::Range<*const u8>> {
    let mut pieces = Vec::new();
    sieved_pieces(text, &mut |piece| pieces.push(piece.as_ptr_range()), lets_through);
    pieces
}

#[test]
fn the_sieve_changes_no_mask() {
    for name in NAMES.split('|') {
        for gap in GAPS.split('|') {
            for value in VALUES.split('|') {
                for ending in ENDINGS.split('|') {
                    let text = format!("{:>40}{gap}{value}{ending}{:24}", name, "");
                    assert_eq!(
                        pieces(text.as_bytes(), sieve::lets_through),
                        pieces(text.as_bytes(), |_, _| true),
                        "{text:?}"
                    );
                }
            }
        }
    }
}
