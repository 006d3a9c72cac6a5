//! Decoding pictures safely, and making smaller copies.

use std::io::Cursor;

use image::codecs::jpeg::JpegEncoder;
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader};

pub const THUMBNAIL_SIDE: u32 = 480;
pub const MODEL_SIDE: u32 = 1_568;
const MAX_PIXELS: u64 = 120_000_000;

/// Upright, as the camera meant it. The error names the cause.
pub fn decode(bytes: &[u8]) -> Result<(DynamicImage, ImageFormat), String> {
    let format = image::guess_format(bytes).ok().filter(ImageFormat::reading_enabled);
    let format = format.ok_or("This file is not a PNG, JPEG, WebP or GIF image. Save it as one of those.")?;
    let damaged = |error: image::ImageError| format!("The image is damaged: {error}");
    let mut decoder = ImageReader::with_format(Cursor::new(bytes), format).into_decoder().map_err(damaged)?;
    let (width, height) = decoder.dimensions();
    if u64::from(width) * u64::from(height) > MAX_PIXELS {
        return Err(format!(
            "The image is {width} × {height} pixels, over the limit of {} megapixels.",
            MAX_PIXELS / 1_000_000
        ));
    }
    let orientation = decoder.orientation().map_err(damaged)?;
    let mut image = DynamicImage::from_decoder(decoder).map_err(damaged)?;
    image.apply_orientation(orientation);
    Ok((image, format))
}

/// At most `side` pixels long: a PNG if it has transparency, otherwise a JPEG.
pub fn reduced(image: DynamicImage, side: u32) -> Result<Vec<u8>, String> {
    let image = if image.width().max(image.height()) > side { image.thumbnail(side, side) } else { image };
    let pixels = image.to_rgba8();
    let mut bytes = Cursor::new(Vec::new());
    if pixels.pixels().any(|pixel| pixel[3] < u8::MAX) {
        pixels.write_to(&mut bytes, ImageFormat::Png)
    } else {
        image.into_rgb8().write_with_encoder(JpegEncoder::new_with_quality(&mut bytes, 88))
    }
    .map_err(|error| error.to_string())?;
    Ok(bytes.into_inner())
}
