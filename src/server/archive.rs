//! Writes a ZIP as a stream.

use std::io::Write;

use axum::body::Bytes;
use futures::{Stream, StreamExt};
use tokio_util::io::{ReaderStream, SyncIoBridge};
use zip::write::SimpleFileOptions;

use super::Result;

/// Holds one file at a time. A failure breaks the stream, so it cannot pass for a whole archive.
pub fn zip(
    files: impl Stream<Item = Result<(String, Bytes)>> + Send + 'static,
) -> impl Stream<Item = std::io::Result<Bytes>> {
    let ((writer, reader), runtime) = (tokio::io::duplex(256 << 10), tokio::runtime::Handle::current());
    let writing = tokio::task::spawn_blocking(move || {
        let (mut archive, mut files) = (zip::ZipWriter::new_stream(SyncIoBridge::new(writer)), Box::pin(files));
        // Deflate, because some readers refuse a stored entry whose size follows it; the level spares the work.
        let options = SimpleFileOptions::default()
            .compression_method(zip::CompressionMethod::Deflated)
            .compression_level(Some(1));
        while let Some((path, bytes)) = runtime.block_on(files.next()).transpose().map_err(std::io::Error::other)? {
            archive.start_file(path, options)?;
            archive.write_all(&bytes)?;
        }
        Ok(archive.finish().map(|_| Bytes::new())?)
    });
    ReaderStream::with_capacity(reader, 64 << 10).chain(futures::stream::once(async { writing.await? }))
}
