//! Reads gzip and Zstandard as streams. They are known by their first bytes, so a pipe may carry them too.

use std::error::Error;
use std::io::{self, BufRead, BufReader, Cursor, Read};

use flate2::read::MultiGzDecoder;
use ruzstd::decoding::errors::{FrameDecoderError, ReadFrameHeaderError};
use ruzstd::decoding::{BlockDecodingStrategy, FrameDecoder};

/// The mark of a tar archive ends here.
const MARK_BYTES: u64 = 265;
/// How far back Zstandard data may refer. That much is held in memory. The `zstd` command has the same limit.
const MAX_WINDOW_BYTES: u64 = 128 << 20;

/// The content of `stored`. An archive, or another kind of compression, is an [`io::ErrorKind::Unsupported`] error.
pub fn unpacked<'a>(stored: impl Read + 'a) -> io::Result<Box<dyn Read + 'a>> {
    let (packing, stored) = packing_of(stored)?;
    let (name, decoder): (_, Box<dyn Read>) = match packing {
        None => return Ok(Box::new(stored)),
        Some(name @ "gzip") => (name, Box::new(MultiGzDecoder::new(stored))),
        Some(name @ "Zstandard") => (name, Box::new(Frames::new(stored))),
        Some(other) => return Err(unsupported(other)),
    };
    match packing_of(Explained { name, decoder })? {
        (None, content) => Ok(Box::new(content)),
        (Some(inner), _) => Err(unsupported(&format!("{inner} and then {name}"))),
    }
}

fn unsupported(packing: &str) -> io::Error {
    let message = format!("it is packed with {packing}; unpack it first, or compress each log with gzip or zstd");
    io::Error::new(io::ErrorKind::Unsupported, message)
}

/// The name of what `source` is packed with, and the whole of `source` again.
fn packing_of(mut source: impl Read) -> io::Result<(Option<&'static str>, impl Read)> {
    let mut start = Vec::with_capacity(MARK_BYTES as usize);
    source.by_ref().take(MARK_BYTES).read_to_end(&mut start)?;
    let packing = match start[..] {
        [0x1f, 0x8b, ..] | [0x1f] => Some("gzip"),
        [0x28, 0xb5, ..] | [0x28] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => Some("Zstandard"),
        [0xfd, b'7', b'z', b'X', b'Z', ..] => Some("xz"),
        [b'B', b'Z', b'h', b'1'..=b'9', ..] => Some("bzip2"),
        [0x04, 0x22, 0x4d, 0x18, ..] => Some("LZ4"),
        [b'P', b'K', 3, 4, ..] => Some("zip"),
        [b'7', b'z', 0xbc, 0xaf, ..] => Some("7-Zip"),
        [b'R', b'a', b'r', b'!', ..] => Some("RAR"),
        _ => matches!(start.get(257..), Some(b"ustar\x0000" | b"ustar  \0")).then_some("tar"),
    };
    Ok((packing, Cursor::new(start).chain(source)))
}

/// Puts a decoder's errors in a user's words.
struct Explained<R> {
    name: &'static str,
    decoder: R,
}

impl<R: Read> Read for Explained<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.decoder.read(buffer).map_err(|error| match error.kind() {
            io::ErrorKind::Interrupted => error,
            io::ErrorKind::UnexpectedEof => io::Error::other(format!("the {} data is cut off", self.name)),
            _ => io::Error::other(format!("the {} data cannot be read: {error}", self.name)),
        })
    }
}

/// Zstandard data of any number of frames. The library reads one at a time, and leaves its checksum to the caller.
struct Frames<R> {
    source: BufReader<R>,
    frame: FrameDecoder,
}

impl<R: Read> Frames<R> {
    fn new(source: R) -> Self {
        let mut frame = FrameDecoder::new();
        frame.set_max_window_size(MAX_WINDOW_BYTES);
        Self { source: BufReader::new(source), frame }
    }

    /// Starts the next frame, or moves past one that holds no content. Returns false at the end of the data.
    fn next_frame(&mut self) -> io::Result<bool> {
        if self.frame.get_checksum_from_data().is_some_and(|sum| Some(sum) != self.frame.get_calculated_checksum()) {
            return Err(io::Error::other("its checksum is wrong"));
        }
        if self.source.fill_buf()?.is_empty() {
            return Ok(false);
        }
        match self.frame.reset(&mut self.source) {
            Err(FrameDecoderError::ReadFrameHeaderError(ReadFrameHeaderError::SkipFrame { length, .. })) => {
                let skipped = io::copy(&mut self.source.by_ref().take(length.into()), &mut io::sink())?;
                if skipped < length.into() { Err(io::ErrorKind::UnexpectedEof.into()) } else { Ok(true) }
            }
            started => started.map(|()| true).map_err(frame_error),
        }
    }
}

impl<R: Read> Read for Frames<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.frame.can_collect() == 0 {
            if !self.frame.is_finished() {
                self.frame
                    .decode_blocks(&mut self.source, BlockDecodingStrategy::UptoBlocks(1))
                    .map_err(frame_error)?;
            } else if !self.next_frame()? {
                return Ok(0);
            }
        }
        self.frame.read(buffer)
    }
}

fn frame_error(error: FrameDecoderError) -> io::Error {
    if let FrameDecoderError::WindowSizeTooBig { requested, max } = error {
        let (requested, max) = (requested.div_ceil(1 << 20), max >> 20);
        return io::Error::other(format!("its window of {requested} MiB is over the limit of {max} MiB"));
    }
    let mut causes = std::iter::successors(error.source(), |&cause| cause.source());
    let kind = causes.find_map(|cause| cause.downcast_ref()).map_or(io::ErrorKind::InvalidData, io::Error::kind);
    io::Error::new(kind, error)
}
