//! Rules out most numbers by the two bytes on either side of them.
//!
//! Most numbers in a result are line numbers, counts and the like, and a full look at each would take most of the
//! guard's time. The sieve only saves time, so it must let through all that `shape` or `label` could mask. When you add
//! a mask, add its surroundings here. A test compares the masks with and without the sieve.

const ANY: &[u8] = &[];
const DIGIT: &[u8] = b"0123456789";
const LOWER: &[u8] = b"abcdefghijklmnopqrstuvwxyz";
const UPPER: &[u8] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZ_";
/// The first bytes of the two ways to write the µ of `µs`.
const MICRO: &[u8] = &[0xc2, 0xce];

/// What may stand before a number that is masked: the byte next to it, and the one before that.
static BEFORE: Pairs = Pairs::of(&[
    // It is inside a word, which may be an id.
    (LOWER, ANY),
    (UPPER, ANY),
    // It may have a name, as in `took=5`, `"ms": 5` or `process 981`.
    (b":=", ANY),
    (b" ", b":=\"'\\s"),
    (b"\"'\\", b":=\"'\\s "),
]);

/// What may stand after it: the byte next to it, and the one after that.
static AFTER: Pairs = Pairs::of(&[
    // It has a unit, or begins a word.
    (LOWER, ANY),
    (UPPER, ANY),
    (MICRO, ANY),
    (b" ", b"mns\xc2\xce"),
    // It begins a time of day or a date, or has a fraction.
    (b":./-", DIGIT),
    // It is the process in `sshd[981]:`.
    (b"]", b":"),
]);

/// Pairs of bytes, as two tables. Each kind of pair has a bit, which is set in both tables for the bytes that fit.
struct Pairs([[u8; 256]; 2]);

impl Pairs {
    const fn of(kinds: &[(&[u8], &[u8])]) -> Self {
        let (mut tables, mut kind) = ([[0; 256]; 2], 0);
        while kind < kinds.len() {
            mark(&mut tables[0], kinds[kind].0, 1 << kind);
            mark(&mut tables[1], kinds[kind].1, 1 << kind);
            kind += 1;
        }
        Self(tables)
    }

    fn has(&self, near: u8, far: u8) -> bool {
        self.0[0][usize::from(near)] & self.0[1][usize::from(far)] != 0
    }
}

const fn mark(table: &mut [u8; 256], bytes: &[u8], bit: u8) {
    let mut index = 0;
    while index < if bytes.is_empty() { table.len() } else { bytes.len() } {
        table[if bytes.is_empty() { index } else { bytes[index] as usize }] |= bit;
        index += 1;
    }
}

/// Whether something may be masked at `at`, which is the start of a number or the `d` of `id`.
///
/// It avoids branches, since which way they would go cannot be predicted.
#[inline]
pub(super) fn lets_through(text: &[u8], at: usize) -> bool {
    let Some(around) = text.get(at.wrapping_sub(2)..).and_then(<[u8]>::first_chunk::<12>) else { return true };
    let [far, near, from_start @ .., _, _] = *around;
    let digits = leading_digits(from_start);
    // Eight digits or more may begin a UUID or be a time in seconds.
    let number_passes = BEFORE.has(near, far) | AFTER.has(around[2 + digits], around[3 + digits]) | (digits == 8);
    if digits > 0 { number_passes } else { super::label::is_gap(from_start[1]) }
}

/// How many of eight bytes are digits, from the first on.
#[inline]
fn leading_digits(bytes: [u8; 8]) -> usize {
    let each = |byte: u8| u64::from_le_bytes([byte; 8]);
    let values = u64::from_le_bytes(bytes) ^ each(b'0');
    // A byte gets its high bit set if its value is 10 or more. A carry can only reach bytes after one that is no digit.
    let not_digits = (values.wrapping_add(each(0x80 - 10)) | values) & each(0x80);
    not_digits.trailing_zeros() as usize / 8
}
