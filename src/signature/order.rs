//! Sorts the members of objects without moving them until the end.
//!
//! The draft is cut into pieces before each member and each closing brace. The pieces form a linked list, so sorting an
//! object only changes links, and each byte is copied once however many unsorted objects surround it.
//!
//! ```text
//! draft    {"b":1   ,"a":2   }
//! relinked ,"b":1   {"a":2   }     read as second, first, third
//! ```

use std::ops::Range;

use super::key;
use super::scratch::{Buffer, Padded};
use crate::simd::BLOCK;

/// A stretch of the draft. It ends where the piece after it in `Order::pieces` starts.
#[derive(Clone, Copy)]
struct Piece {
    start: u32,
    /// The piece that follows it in the canonical text.
    next: u32,
    /// In a member's first piece: where its key's closing quote is.
    key_end: u32,
    /// In a member's first piece, once its object is being sorted: its last piece.
    last: u32,
}

impl Piece {
    fn key(self, draft: &[u8]) -> &[u8] {
        &draft[self.start as usize + br#",""#.len()..self.key_end as usize]
    }
}

/// A separator (`{` or `,`), a key and a value. It is one number, which sorts by rank and then by position.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Member(u128);

impl Member {
    fn new(rank: u64, depth: usize, first_piece: usize) -> Self {
        Self(u128::from(rank) << 64 | (depth as u128) << 32 | first_piece as u128)
    }

    fn rank(self) -> u64 {
        (self.0 >> 64) as u64
    }

    fn depth(self) -> usize {
        (self.0 >> 32) as u32 as usize
    }

    fn first_piece(self) -> usize {
        self.0 as u32 as usize
    }
}

/// Offsets and counts fit in `u32` because the size of arguments is limited.
#[derive(Default)]
pub(super) struct Order {
    pieces: Vec<Piece>,
    /// The members of all open objects, the innermost object's last.
    members: Vec<Member>,
    relinked: bool,
}

impl Order {
    #[inline(always)]
    pub fn clear(&mut self) {
        self.pieces.clear();
        self.members.clear();
        self.relinked = false;
        self.cut(0, 0);
    }

    /// Adds a member to the object at `depth`. Its key is at `quoted` in the draft, just after its separator.
    #[inline(always)]
    pub fn add_member(&mut self, depth: usize, rank: u64, quoted: Range<usize>) {
        let first_piece = self.cut(quoted.start - 1, quoted.end - 1);
        self.members.push(Member::new(rank, depth, first_piece));
    }

    /// Ends the object at `depth`, whose closing brace goes at `brace` in the draft.
    #[inline(always)]
    pub fn close_object(&mut self, depth: usize, draft: &mut [u8], brace: usize) {
        let mut first = self.members.len() - 1;
        let mut sorted = true;
        while let Some([earlier, later]) = self.members[..=first].last_chunk()
            && earlier.depth() == depth
        {
            sorted &= earlier.rank() < later.rank();
            first -= 1;
        }
        if !sorted {
            self.relink(first, draft, brace);
        }
        self.members.truncate(first);
    }

    /// Sorts the members from `first` on, and links their pieces in that order.
    #[inline(always)]
    fn relink(&mut self, first: usize, draft: &mut [u8], brace: usize) {
        let closing_piece = self.cut(brace, 0);
        let (pieces, members) = (&mut self.pieces[..], &mut self.members[first..]);
        let mut following = closing_piece;
        for member in members.iter().rev() {
            pieces[member.first_piece()].last = following as u32 - 1;
            following = member.first_piece();
        }

        members.sort_unstable();
        let tied = members.windows(2).any(|pair| pair[0].rank() == pair[1].rank());
        let kept = if tied { break_ties(members, pieces, draft) } else { members.len() };

        let mut previous = following - 1;
        let mut separator = b'{';
        for member in &members[..kept] {
            let piece = pieces[member.first_piece()];
            draft[piece.start as usize] = std::mem::replace(&mut separator, b',');
            pieces[previous].next = member.first_piece() as u32;
            previous = piece.last as usize;
        }
        pieces[previous].next = closing_piece as u32;
        self.relinked = true;
    }

    /// The canonical text: the draft itself if it is in order, or else its pieces gathered in `sorted`.
    #[inline(always)]
    pub fn apply<'a>(&mut self, draft: Padded<'a>, sorted: &'a mut Buffer) -> Padded<'a> {
        if !self.relinked {
            return draft;
        }
        let end = self.cut(draft.length, 0);
        let buffer = sorted.with_room(draft.length + BLOCK);
        let (mut index, mut written) = (0, 0);
        while index != end {
            let Piece { start, next, .. } = self.pieces[index];
            let length = (self.pieces[index + 1].start - start) as usize;
            copy_blocks(&draft.buffer[start as usize..], &mut buffer[written..], length);
            written += length;
            index = next as usize;
        }
        Padded { buffer, length: written }
    }

    /// Starts a piece at `start` in the draft, and gives its index.
    #[inline(always)]
    fn cut(&mut self, start: usize, key_end: usize) -> usize {
        let index = self.pieces.len();
        self.pieces.push(Piece { start: start as u32, next: index as u32 + 1, key_end: key_end as u32, last: 0 });
        index
    }
}

/// Sorts members of equal rank by their whole keys, and keeps the last of equal keys. Gives how many are kept.
fn break_ties(members: &mut [Member], pieces: &[Piece], draft: &[u8]) -> usize {
    let key = |member: Member| pieces[member.first_piece()].key(draft);
    for tie in members.chunk_by_mut(|a, b| a.rank() == b.rank()) {
        // A stable sort would allocate.
        tie.sort_unstable_by(|&a, &b| key::compare(key(a), key(b)).then(a.cmp(&b)));
    }
    let mut kept = 0;
    for index in 0..members.len() {
        if members.get(index + 1).is_none_or(|&later| key(later) != key(members[index])) {
            members[kept] = members[index];
            kept += 1;
        }
    }
    kept
}

/// Copies at least `length` bytes. Most pieces take one block, with none of the jumps on size that `memcpy` makes.
#[inline(always)]
fn copy_blocks(mut from: &[u8], mut to: &mut [u8], mut length: usize) {
    loop {
        to[..BLOCK].copy_from_slice(&from[..BLOCK]);
        if length <= BLOCK {
            return;
        }
        (from, to, length) = (&from[BLOCK..], &mut to[BLOCK..], length - BLOCK);
    }
}
