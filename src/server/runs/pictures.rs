//! Makes one call of an image node, on the server's own cores.

use crate::domain::catalog::Medium;
use crate::domain::graph::Node;
use crate::domain::pixels::Job;
use crate::domain::run::{Call, File, Item, Produced, Row};
use crate::server::cores::compute;
use crate::server::db::Statement;
use crate::server::media::Rendition;
use crate::server::{App, Result};

/// The result, and what has to be committed with it.
pub(super) async fn make(app: &App, node: &Node, row: &Row) -> Result<(Produced, Vec<Statement>)> {
    let (media, runtime) = (app.media.clone(), tokio::runtime::Handle::current());
    let (node, inputs) = (node.clone(), row.inputs.clone());
    compute(move || {
        let fetch = |file: &File| {
            let read = runtime.block_on(media.read(&file.asset, Rendition::Original));
            read.map(|file| file.bytes).map_err(|failure| failure.message)
        };
        let paint = node.spec().paint.ok_or("This kind has no way to paint.")?;
        let pictures = paint(Job { call: Call { node: &node, inputs: &inputs }, fetch: &fetch })?;
        // Stored while the core is held, so that finished pictures do not pile up in memory.
        let store = |picture| {
            runtime.block_on(media.add_made(picture)).map(|(asset, row)| (Item::file(&asset, Medium::Image), row))
        };
        let (items, writes): (Vec<Item>, _) =
            pictures.into_iter().map(store).collect::<Result<_>>().map_err(|failure| failure.message)?;
        let produced =
            if node.outputs().len() > 1 { items.into_iter().map(|item| vec![item]).collect() } else { vec![items] };
        Ok((produced, writes))
    })
    .await
}
