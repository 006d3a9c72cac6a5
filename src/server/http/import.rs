//! Takes an import onto the disk as it arrives, so that its size costs no memory.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use axum::Json;
use axum::body::Bytes;
use axum::extract::{FromRequest, Multipart, Request, State};
use futures::{Stream, TryStreamExt};
use tokio::io::AsyncWriteExt;

use crate::domain::files::Imported;
use crate::domain::protocol::Failure;
use crate::server::files::{self, Parcel};
use crate::server::{App, Caller, Result};

fn broken(cause: impl std::fmt::Display) -> Failure {
    Failure::bad_request(format!("The upload did not arrive whole: {cause}."))
}

async fn spool<E: std::fmt::Display>(
    folder: &Path,
    number: usize,
    body: impl Stream<Item = Result<Bytes, E>>,
) -> Result<PathBuf> {
    let (path, mut body) = (folder.join(number.to_string()), std::pin::pin!(body));
    let mut file = tokio::fs::File::create(&path).await?;
    while let Some(piece) = body.try_next().await.map_err(broken)? {
        file.write_all(&piece).await?;
    }
    Ok(file.flush().await.map(|()| path)?)
}

/// The body is one file, or a form whose files are named by their paths in a folder.
pub async fn import(State(app): State<Arc<App>>, caller: Caller, request: Request) -> Result<Json<Imported>> {
    let (folder, mut files) =
        (std::fs::create_dir_all(&app.scratch).and_then(|()| tempfile::tempdir_in(&app.scratch))?, Vec::new());
    if super::is_multipart(request.headers()) {
        let mut form = Multipart::from_request(request, &()).await.map_err(broken)?;
        while let Some(field) = form.next_field().await.map_err(broken)? {
            Parcel::check_count(files.len() + 1).map_err(Failure::bad_request)?;
            files.push((
                field.file_name().unwrap_or_default().to_owned(),
                spool(folder.path(), files.len(), field).await?,
            ));
        }
    } else {
        files.push((
            "Imported workflow".to_owned(),
            spool(folder.path(), 0, request.into_body().into_data_stream()).await?,
        ));
    }
    let parcel = Parcel::of(files).map_err(Failure::bad_request)?;
    tokio::spawn(async move { (files::import(&app, &caller, parcel).await, folder).0 }).await?.map(Json)
}
