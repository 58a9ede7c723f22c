//! Text that waits to be printed. However many texts wait, they share one temporary file.

use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::sync::{Arc, Mutex};

use tempfile::SpooledTempFile;

use crate::sync::lock;

/// A spool stays in memory up to this size, so most audits write no file.
const SPOOL_BYTES: usize = 2 << 20;
/// A text moves to its spool in pieces of about this size.
const PIECE_BYTES: usize = 16 << 10;

/// Where the pieces of many texts lie, in any order. Clones are the same spool.
#[derive(Clone)]
pub struct Spool(Arc<Mutex<SpooledTempFile>>);

impl Spool {
    pub fn new() -> Self {
        Self(Arc::new(Mutex::new(SpooledTempFile::new(SPOOL_BYTES))))
    }

    pub fn text(&self) -> Spooled {
        Spooled { spool: self.clone(), pieces: Vec::new(), tail: Vec::new() }
    }

    fn store(&self, piece: &[u8]) -> io::Result<Range<u64>> {
        let mut file = lock(&self.0);
        let start = file.seek(SeekFrom::End(0))?;
        file.write_all(piece)?;
        Ok(start..start + piece.len() as u64)
    }
}

/// One text: its pieces in the spool, and then its tail in memory.
pub struct Spooled {
    spool: Spool,
    pieces: Vec<Range<u64>>,
    tail: Vec<u8>,
}

impl Spooled {
    pub fn is_empty(&self) -> bool {
        self.pieces.is_empty() && self.tail.is_empty()
    }

    pub fn push(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.tail.extend_from_slice(bytes);
        if self.tail.len() < PIECE_BYTES { Ok(()) } else { self.store_tail() }
    }

    /// Adds another text of the same spool, whose pieces stay where they are.
    pub fn append(&mut self, other: Self) -> io::Result<()> {
        if !other.pieces.is_empty() {
            self.store_tail()?;
            self.pieces.extend(other.pieces);
        }
        self.push(&other.tail)
    }

    pub fn copy_to(&self, out: &mut impl Write) -> io::Result<()> {
        let mut file = lock(&self.spool.0);
        for piece in &self.pieces {
            file.seek(SeekFrom::Start(piece.start))?;
            io::copy(&mut Read::by_ref(&mut *file).take(piece.end - piece.start), out)?;
        }
        out.write_all(&self.tail)
    }

    fn store_tail(&mut self) -> io::Result<()> {
        let stored = self.spool.store(&self.tail);
        self.tail.clear();
        let explain = |error| io::Error::other(format!("cannot keep the output in a temporary file: {error}"));
        self.pieces.push(stored.map_err(explain)?);
        Ok(())
    }
}
