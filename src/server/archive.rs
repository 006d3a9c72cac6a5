//! Writes a ZIP as a stream.

use std::io::Write;
use std::sync::mpsc;

use axum::body::Bytes;
use futures::{Stream, StreamExt};
use zip::write::SimpleFileOptions;

use super::Result;

struct Pieces(mpsc::Sender<Vec<u8>>);

impl Write for Pieces {
    fn write(&mut self, piece: &[u8]) -> std::io::Result<usize> {
        self.0.send(piece.to_vec()).map(|()| piece.len()).map_err(std::io::Error::other)
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

/// Holds one file at a time, and no thread while the client is not reading. A failure breaks the
/// stream, so it cannot pass for a whole archive.
pub fn zip(files: impl Stream<Item = Result<(String, Bytes)>> + Send + 'static) -> impl Stream<Item = Result<Bytes>> {
    let (sender, pieces) = mpsc::channel();
    let start = (Some(zip::ZipWriter::new_stream(Pieces(sender))), pieces, Box::pin(files));
    futures::stream::try_unfold(start, |(archive, pieces, mut files)| async move {
        let Some(mut archive) = archive else { return Ok(None) };
        let file = files.next().await.transpose()?;
        let archive = tokio::task::spawn_blocking(move || {
            let Some((path, bytes)) = file else { return Ok(archive.finish().map(|_| None)?) };
            // Deflate, because some readers refuse a stored entry whose size follows it; the level spares the work.
            let options = SimpleFileOptions::default()
                .compression_method(zip::CompressionMethod::Deflated)
                .compression_level(Some(1));
            archive.start_file(path, options)?;
            archive.write_all(&bytes).map(|()| Some(archive))
        });
        let archive = archive.await??;
        Ok(Some((Vec::from_iter(pieces.try_iter()).concat().into(), (archive, pieces, files))))
    })
}
