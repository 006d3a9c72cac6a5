//! JavaScript writes an emoji that was cut in two as `\ud83d`, which serde_json refuses with the whole file.

use std::io::{Read, Result};

const ESCAPE_BYTES: usize = "\\ud83d".len();

/// Reads JSON with each such half as `\ufffd`, which keeps every line and column.
pub struct Mended<R> {
    json: R,
    /// The start of an escape that the last read cut off.
    held: Vec<u8>,
}

impl<R: Read> Mended<R> {
    pub fn new(json: R) -> Self {
        Self { json, held: Vec::new() }
    }
}

fn unit(escape: &[u8]) -> Option<u16> {
    u16::from_str_radix(str::from_utf8(escape.get(..ESCAPE_BYTES)?.strip_prefix(b"\\u")?).ok()?, 16).ok()
}

impl<R: Read> Read for Mended<R> {
    /// Needs a buffer longer than two escapes.
    fn read(&mut self, buffer: &mut [u8]) -> Result<usize> {
        loop {
            let start = self.held.len();
            buffer[..start].copy_from_slice(&self.held);
            let end = start + self.json.read(&mut buffer[start..])?;
            let (mut at, mut ready) = (0, end);
            while let Some(escape) = memchr::memchr(b'\\', &buffer[at.min(end)..end]).map(|found| at + found) {
                if end > start && escape + 2 * ESCAPE_BYTES > end {
                    ready = escape;
                    break;
                }
                let next = buffer.get(escape + ESCAPE_BYTES..end).and_then(unit);
                at = match (unit(&buffer[escape..end]), next) {
                    (Some(0xd800..0xdc00), Some(0xdc00..0xe000)) => escape + 2 * ESCAPE_BYTES,
                    (Some(0xd800..0xe000), _) => {
                        buffer[escape..][..ESCAPE_BYTES].copy_from_slice(b"\\ufffd");
                        escape + ESCAPE_BYTES
                    }
                    _ => escape + 2,
                };
            }
            self.held = buffer[ready..end].to_vec();
            if ready > 0 || end == start {
                return Ok(ready);
            }
        }
    }
}
