//! Scaling, cropping and turning.

use fast_image_resize::{ResizeOptions, Resizer};
use image::DynamicImage;

use super::Job;
use super::codec::{Encoded, Picture, Source, check_size};

pub type Size = (u32, u32);

/// The largest size with the same proportions inside `room`.
pub fn fitted_within((width, height): Size, room: Size) -> Size {
    let scale = (f64::from(room.0) / f64::from(width)).min(f64::from(room.1) / f64::from(height));
    let side = |length: u32| (f64::from(length) * scale).round().max(1.0) as u32;
    (side(width), side(height))
}

/// With `crop`, keeps the proportions and cuts off what sticks out. Otherwise stretches.
pub fn scaled(image: DynamicImage, size: Size, crop: bool) -> Result<DynamicImage, String> {
    if (image.width(), image.height()) == size {
        return Ok(image);
    }
    check_size(size)?;
    let mut target = DynamicImage::new(size.0, size.1, image.color());
    let options = if crop { ResizeOptions::new().fit_into_destination(None) } else { ResizeOptions::new() };
    Resizer::new().resize(&image, &mut target, &options).map_err(|error| error.to_string())?;
    Ok(target)
}

pub fn resize(job: Job) -> Result<Picture, String> {
    let (bytes, fit) = (job.bytes("image")?, job.call.node.choice("fit"));
    let source = Source::open(&bytes)?;
    let (size, crop) = match (job.number("width"), job.number("height")) {
        (Some(width), Some(height)) if fit != "contain" => ((width, height), fit == "cover"),
        (None, None) => {
            let side = |length: u32| {
                (f64::from(length) * f64::from(job.number("percent").unwrap_or(100)) / 100.0).round().max(1.0) as u32
            };
            ((side(source.size.0), side(source.size.1)), false)
        }
        (width, height) => (fitted_within(source.size, (width.unwrap_or(u32::MAX), height.unwrap_or(u32::MAX))), false),
    };
    check_size(size)?;
    let picture = source.decode_at_least(size)?;
    Ok(Picture { image: scaled(picture.image, size, crop)?, ..picture })
}

pub fn crop(job: Job) -> Result<Picture, String> {
    let picture = job.picture("image")?;
    let (width, height) = picture.size();
    let span = |start: Option<u32>, length: Option<u32>, whole: u32| {
        let length = length.or_else(|| whole.checked_sub(start.unwrap_or(0))).filter(|length| *length > 0)?;
        let start = start.unwrap_or(whole.saturating_sub(length) / 2);
        (start + length <= whole).then_some((start, length))
    };
    let spans =
        span(job.number("x"), job.number("width"), width).zip(span(job.number("y"), job.number("height"), height));
    let ((x, across), (y, down)) =
        spans.ok_or_else(|| format!("The box does not fit in the picture, which is {width} × {height} pixels."))?;
    Ok(Picture { image: picture.image.crop_imm(x, y, across, down), ..picture })
}

pub fn rotate(job: Job) -> Result<Picture, String> {
    let Picture { image, lossy } = job.picture("image")?;
    let turned = match job.call.node.choice("degrees") {
        "90" => image.rotate90(),
        "180" => image.rotate180(),
        "270" => image.rotate270(),
        _ => image,
    };
    let image = match job.call.node.choice("flip") {
        "horizontal" => turned.fliph(),
        "vertical" => turned.flipv(),
        _ => turned,
    };
    Ok(Picture { image, lossy })
}

/// Tiles differ by at most a pixel, and together are the whole picture.
pub fn split_grid(job: Job) -> Result<Vec<Encoded>, String> {
    let picture = job.picture("image")?;
    let ((width, height), columns, rows) =
        (picture.size(), job.number("columns").unwrap_or(1), job.number("rows").unwrap_or(1));
    if columns > width || rows > height {
        return Err(format!("The picture is only {width} × {height} pixels."));
    }
    let edge = |whole: u32, index: u32, parts: u32| (u64::from(whole) * u64::from(index) / u64::from(parts)) as u32;
    let tile = |index: u32| {
        let (column, row) = (index % columns, index / columns);
        let (x, y) = (edge(width, column, columns), edge(height, row, rows));
        let image = picture.image.crop_imm(x, y, edge(width, column + 1, columns) - x, edge(height, row + 1, rows) - y);
        Picture { image, lossy: picture.lossy }.encode()
    };
    (0..columns * rows).map(tile).collect()
}
