//! The files that the templates run on. They are part of the binary, and a name never changes
//! its content, since cache keys are made from it.

use axum::body::Bytes;

use super::File;
use crate::domain::catalog::SAMPLE_PREFIX;

macro_rules! samples {
    ($($name:literal as $mime:literal),* $(,)?) => {
        pub fn find(asset: &str) -> Option<File> {
            match asset.strip_prefix(SAMPLE_PREFIX)? {
                $($name => Some(File { mime: $mime.to_owned(), bytes: Bytes::from_static(include_bytes!(concat!("../../../samples/", $name))) }),)*
                _ => None,
            }
        }
    };
}

samples! {
    "bottle.jpg" as "image/jpeg",
    "marble.jpg" as "image/jpeg",
    "forest.jpg" as "image/jpeg",
    "beach.jpg" as "image/jpeg",
    "cutout.png" as "image/png",
    "logo.png" as "image/png",
    "products.csv" as "text/csv",
}
