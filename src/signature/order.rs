//! Sorts the members of objects without moving them until the end.
//!
//! The draft is cut into pieces before each member and each closing brace. The pieces form a linked list, so sorting an
//! object only changes links, and each byte is copied once however many unsorted objects surround it.
//!
//! ```text
//! draft    {"b":1   ,"a":2   }
//! relinked ,"b":1   {"a":2   }     read as second, first, third
//! ```

use std::cmp::Ordering;
use std::ops::Range;

use super::kernel::BLOCK;
use super::key;
use super::scratch::at_least;

/// A stretch of the draft. It ends where the piece after it in `Order::pieces` starts.
#[derive(Clone, Copy)]
struct Piece {
    start: u32,
    /// The piece that follows it in the canonical text.
    next: u32,
}

/// A separator (`{` or `,`), a key and a value.
#[derive(Clone, Copy)]
struct Member {
    rank: u64,
    key_start: u32,
    key_end: u32,
    first_piece: u32,
    /// Set only when the object has to be sorted.
    last_piece: u32,
}

impl Member {
    #[inline(always)]
    fn compare_keys(&self, other: &Self, draft: &[u8]) -> Ordering {
        let key = |member: &Self| &draft[member.key_start as usize..member.key_end as usize];
        self.rank.cmp(&other.rank).then_with(|| key::compare(key(self), key(other)))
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
        self.cut(0);
    }

    /// How many members the open objects have.
    #[inline(always)]
    pub fn open_members(&self) -> u32 {
        self.members.len() as u32
    }

    /// Adds a member to the innermost object. Its key is at `quoted` in the draft, just after its separator.
    #[inline(always)]
    pub fn add_member(&mut self, draft: &[u8], quoted: Range<usize>) {
        let (start, end) = (quoted.start + 1, quoted.end - 1);
        let first_piece = self.cut(quoted.start - 1);
        let rank = key::rank(&draft[start..], end - start);
        self.members.push(Member { rank, key_start: start as u32, key_end: end as u32, first_piece, last_piece: 0 });
    }

    /// Ends the innermost object, whose closing brace goes at `brace` in the draft.
    #[inline(always)]
    pub fn close_object(&mut self, first_member: u32, draft: &mut [u8], brace: usize) {
        let first_member = first_member as usize;
        if !self.members[first_member..].is_sorted_by(|a, b| a.compare_keys(b, draft).is_lt()) {
            self.relink(first_member, draft, brace);
        }
        self.members.truncate(first_member);
    }

    fn relink(&mut self, first_member: usize, draft: &mut [u8], brace: usize) {
        let closing_piece = self.cut(brace);
        let members = &mut self.members[first_member..];
        let mut following = closing_piece;
        for member in members.iter_mut().rev() {
            member.last_piece = following - 1;
            following = member.first_piece;
        }
        let mut previous = following - 1;

        // Ties go by position, which is as good as a stable sort and allocates nothing.
        members.sort_unstable_by(|a, b| a.compare_keys(b, draft).then(a.first_piece.cmp(&b.first_piece)));
        let mut separator = b'{';
        for (index, member) in members.iter().enumerate() {
            let overridden = members.get(index + 1).is_some_and(|later| member.compare_keys(later, draft).is_eq());
            if !overridden {
                draft[member.key_start as usize - 2] = separator;
                separator = b',';
                self.pieces[previous as usize].next = member.first_piece;
                previous = member.last_piece;
            }
        }
        self.pieces[previous as usize].next = closing_piece;
        self.relinked = true;
    }

    /// The canonical text: the first `length` bytes of `draft` if they are in order, or else their copy in `sorted`.
    #[inline]
    pub fn apply<'a>(&mut self, draft: &'a [u8], length: usize, sorted: &'a mut Vec<u8>) -> &'a [u8] {
        if !self.relinked {
            return &draft[..length];
        }
        let end = self.cut(length) as usize;
        let sorted = at_least(sorted, length + BLOCK);
        let (mut index, mut written) = (0, 0);
        while index != end {
            let piece = self.pieces[index];
            let (start, length) = (piece.start as usize, (self.pieces[index + 1].start - piece.start) as usize);
            sorted[written..][..length].copy_from_slice(&draft[start..][..length]);
            written += length;
            index = piece.next as usize;
        }
        &sorted[..written]
    }

    /// Starts a piece at `start` in the draft, and gives its index.
    #[inline(always)]
    fn cut(&mut self, start: usize) -> u32 {
        let index = self.pieces.len() as u32;
        self.pieces.push(Piece { start: start as u32, next: index + 1 });
        index
    }
}
