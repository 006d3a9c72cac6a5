//! Putting pictures on each other.

use image::{Rgba, RgbaImage};

use super::Job;
use super::codec::{Picture, Source, check_size};
use super::geometry::{Size, fitted_within, scaled};

/// The top left corner of something of size `inner`, at a named place in `outer`.
pub fn corner(place: &str, outer: Size, inner: Size, margin: u32) -> (i64, i64) {
    let along = |start: &str, end: &str, outer: u32, inner: u32| {
        let (slack, margin) = (i64::from(outer) - i64::from(inner), i64::from(margin));
        match () {
            () if place.contains(start) => margin,
            () if place.contains(end) => slack - margin,
            () => slack / 2,
        }
    };
    (along("left", "right", outer.0, inner.0), along("top", "bottom", outer.1, inner.1))
}

/// In whole numbers, so that an opaque picture stays exactly opaque.
pub fn blend(base: &mut RgbaImage, x: i64, y: i64, Rgba(top): Rgba<u8>) {
    let place = u32::try_from(x).ok().zip(u32::try_from(y).ok());
    let Some(Rgba(under)) = place.filter(|_| top[3] > 0).and_then(|(x, y)| base.get_pixel_mut_checked(x, y)) else {
        return;
    };
    let (above, below) = (u32::from(top[3]) * 255, u32::from(under[3]) * u32::from(255 - top[3]));
    for channel in 0..3 {
        under[channel] = ((u32::from(top[channel]) * above + u32::from(under[channel]) * below + (above + below) / 2)
            / (above + below)) as u8;
    }
    under[3] = ((above + below + 127) / 255) as u8;
}

fn lay(base: &mut RgbaImage, top: &RgbaImage, (left, down): (i64, i64), opacity: u32) {
    for (x, y, Rgba([red, green, blue, alpha])) in top.enumerate_pixels() {
        let alpha = ((u32::from(*alpha) * opacity + 50) / 100) as u8;
        blend(base, left + i64::from(x), down + i64::from(y), Rgba([*red, *green, *blue, alpha]));
    }
}

pub fn percent(whole: u32, share: u32) -> u32 {
    (u64::from(whole) * u64::from(share) / 100) as u32
}

pub fn composite(job: Job) -> Result<Picture, String> {
    let (base, overlay) = (job.picture("base")?, job.picture("overlay")?);
    let outer @ (width, height) = base.size();
    let size = job
        .number("size")
        .map_or(overlay.size(), |share| fitted_within(overlay.size(), (percent(width, share), percent(height, share))));
    let at = corner(
        job.call.node.choice("place"),
        outer,
        size,
        percent(width.min(height), job.number("margin").unwrap_or(0)),
    );
    let mut pixels = base.image.into_rgba8();
    lay(&mut pixels, &scaled(overlay.image, size, false)?.into_rgba8(), at, job.number("opacity").unwrap_or(100));
    Ok(Picture { image: pixels.into(), lossy: base.lossy })
}

/// The cells have the first picture's proportions.
pub fn contact_sheet(job: Job) -> Result<Picture, String> {
    let total = job.call.files("images").count() as u32;
    let columns = job.number("columns").unwrap_or(f64::from(total).sqrt().ceil() as u32).clamp(1, total.max(1));
    let (side, gap) = (job.number("cell").unwrap_or(1), job.number("gap").unwrap_or(0));
    let cell = fitted_within(Source::open(&job.bytes("images")?)?.size, (side, side));
    let size = (columns * (cell.0 + gap) + gap, total.div_ceil(columns) * (cell.1 + gap) + gap);
    check_size(size).map_err(|limit| format!("{limit} Make the cells smaller."))?;
    let [red, green, blue] = job.colour();
    let (mut sheet, mut lossy) = (RgbaImage::from_pixel(size.0, size.1, Rgba([red, green, blue, 255])), true);
    for (index, file) in (0..).zip(job.call.files("images")) {
        let bytes = (job.fetch)(file)?;
        let source = Source::open(&bytes)?;
        let fitted = fitted_within(source.size, cell);
        let (picture, (x, y)) = (source.decode_at_least(fitted)?, corner("centre", cell, fitted, 0));
        let at = (
            x + i64::from(gap + index % columns * (cell.0 + gap)),
            y + i64::from(gap + index / columns * (cell.1 + gap)),
        );
        lossy &= picture.lossy;
        lay(&mut sheet, &scaled(picture.image, fitted, false)?.into_rgba8(), at, 100);
    }
    Ok(Picture { image: sheet.into(), lossy })
}
