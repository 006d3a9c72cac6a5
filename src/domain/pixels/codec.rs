//! Decoding pictures safely, and encoding them.

use std::io::Cursor;

use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader, RgbImage};
use libjpeg_turbo_rs::{PixelFormat, ScalingFactor, Subsampling};

use super::geometry::{Size, fitted_within, scaled};

const MAX_PIXELS: u64 = 120_000_000;
const MAX_BYTES: u64 = 4 * MAX_PIXELS;
const JPEG_QUALITY: u8 = 92;

/// Upright, in sRGB, with 8 bits a channel.
pub struct Picture {
    pub image: DynamicImage,
    /// It came from a JPEG, so it may leave as one.
    pub lossy: bool,
}

pub struct Encoded {
    pub bytes: Vec<u8>,
    pub format: ImageFormat,
    pub size: Size,
}

/// A file whose header has been read.
pub struct Source<'a> {
    bytes: &'a [u8],
    pub format: ImageFormat,
    /// When upright.
    pub size: Size,
}

pub fn check_size((width, height): Size) -> Result<(), String> {
    if (1..=MAX_PIXELS).contains(&(u64::from(width) * u64::from(height))) {
        return Ok(());
    }
    Err(format!("The image would be {width} × {height} pixels. The limit is {} megapixels.", MAX_PIXELS / 1_000_000))
}

fn damaged(error: impl std::fmt::Display) -> String {
    format!("The image is damaged: {error}")
}

fn decoder(bytes: &[u8], format: ImageFormat) -> Result<impl ImageDecoder, String> {
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
    let mut limits = image::Limits::default();
    // For a PNG this bounds only its rows and its metadata, which may be packed a thousand to one.
    limits.max_alloc = Some(if format == ImageFormat::Png { 32 << 20 } else { MAX_BYTES });
    reader.limits(limits);
    reader.into_decoder().map_err(damaged)
}

fn jpeg_orientation(jpeg: &libjpeg_turbo_rs::Decoder) -> Orientation {
    jpeg.exif_orientation().and_then(Orientation::from_exif).unwrap_or(Orientation::NoTransforms)
}

impl<'a> Source<'a> {
    /// The error names the cause.
    pub fn open(bytes: &'a [u8]) -> Result<Self, String> {
        let format = image::guess_format(bytes).ok().filter(ImageFormat::reading_enabled);
        let format = format.ok_or("This is not a PNG, JPEG, WebP or GIF image.")?;
        let ((width, height), orientation) = if format == ImageFormat::Jpeg {
            let jpeg = libjpeg_turbo_rs::Decoder::new(bytes).map_err(damaged)?;
            ((jpeg.output_width() as u32, jpeg.output_height() as u32), jpeg_orientation(&jpeg))
        } else {
            let mut decoder = decoder(bytes, format)?;
            check_size(decoder.dimensions())?;
            if decoder.total_bytes() > MAX_BYTES {
                return Err(format!(
                    "With 16 bits a channel, the limit is {} megapixels.",
                    MAX_BYTES / u64::from(decoder.color_type().bytes_per_pixel()) / 1_000_000
                ));
            }
            (decoder.dimensions(), decoder.orientation().map_err(damaged)?)
        };
        check_size((width, height))?;
        let sideways = orientation.to_exif() > 4;
        Ok(Self { bytes, format, size: if sideways { (height, width) } else { (width, height) } })
    }

    /// Whether it decodes to its end.
    pub fn verify(&self) -> Result<(), String> {
        match self.format {
            ImageFormat::Jpeg => self.decode_at_least((1, 1)).map(drop),
            format => DynamicImage::from_decoder(decoder(self.bytes, format)?).map(drop).map_err(damaged),
        }
    }

    pub fn decode(&self) -> Result<Picture, String> {
        self.decode_at_least(self.size)
    }

    /// A JPEG is shrunk while it is decoded, which is several times quicker.
    pub fn decode_at_least(&self, (width, height): Size) -> Result<Picture, String> {
        let lossy = self.format == ImageFormat::Jpeg;
        let jpeg = lossy.then(|| libjpeg_turbo_rs::Decoder::new(self.bytes)).transpose().map_err(damaged)?;
        let (image, orientation, profile) = match jpeg.filter(|jpeg| jpeg.header().components.len() < 4) {
            Some(mut jpeg) => {
                let is_enough =
                    |eighths: &u32| self.size.0 * eighths / 8 >= width && self.size.1 * eighths / 8 >= height;
                let (numerator, denominator) = match (1..=4).find(is_enough) {
                    Some(3) => (3, 8),
                    Some(eighths) => (1, 8 / eighths),
                    None => (1, 1),
                };
                jpeg.set_scale(ScalingFactor::try_new(numerator, denominator).map_err(damaged)?);
                jpeg.set_output_format(PixelFormat::Rgb);
                jpeg.set_scan_limit(500);
                let decoded = jpeg.decode_image().map_err(damaged)?;
                let pixels = RgbImage::from_raw(decoded.width as u32, decoded.height as u32, decoded.data);
                (
                    pixels.ok_or_else(|| damaged("its pixels are missing"))?.into(),
                    jpeg_orientation(&jpeg),
                    decoded.icc_profile,
                )
            }
            None => {
                let mut decoder = decoder(self.bytes, self.format)?;
                let (orientation, profile) =
                    (decoder.orientation().map_err(damaged)?, decoder.icc_profile().ok().flatten());
                (DynamicImage::from_decoder(decoder).map_err(damaged)?, orientation, profile)
            }
        };
        let mut image: DynamicImage =
            if image.has_alpha() { image.into_rgba8().into() } else { image.into_rgb8().into() };
        image.apply_orientation(orientation);
        let image = profile.and_then(|profile| in_srgb(&image, &profile)).unwrap_or(image);
        Ok(Picture { image, lossy })
    }

    /// At most `side` pixels long, and without metadata: a PNG if it has transparency, otherwise a JPEG.
    pub fn reduced(&self, side: u32) -> Result<Encoded, String> {
        let size = fitted_within(self.size, (side.min(self.size.0), side.min(self.size.1)));
        Picture { image: scaled(self.decode_at_least(size)?.image, size, false)?, lossy: true }.encode()
    }
}

/// `None` if there is nothing to convert. Phones save in Display P3, which would otherwise look dull.
fn in_srgb(image: &DynamicImage, profile: &[u8]) -> Option<DynamicImage> {
    let (profile, srgb) = (moxcms::ColorProfile::new_from_slice(profile).ok()?, moxcms::ColorProfile::new_srgb());
    if profile.color_space != moxcms::DataColorSpace::Rgb || format!("{:?}", profile.description).contains("sRGB") {
        return None;
    }
    let layout = if image.has_alpha() { moxcms::Layout::Rgba } else { moxcms::Layout::Rgb };
    let transform = profile.create_transform_8bit(layout, &srgb, layout, moxcms::TransformOptions::default()).ok()?;
    let mut converted = image.clone();
    let pixels: &mut [u8] = match &mut converted {
        DynamicImage::ImageRgba8(pixels) => pixels,
        DynamicImage::ImageRgb8(pixels) => pixels,
        _ => return None,
    };
    transform.transform(image.as_bytes(), pixels).ok()?;
    Some(converted)
}

impl Picture {
    pub fn size(&self) -> Size {
        (self.image.width(), self.image.height())
    }

    pub fn is_opaque(&self) -> bool {
        self.image.as_rgba8().is_none_or(|pixels| pixels.pixels().all(|pixel| pixel[3] == u8::MAX))
    }

    pub fn encode(self) -> Result<Encoded, String> {
        let format = if self.lossy && self.is_opaque() { ImageFormat::Jpeg } else { ImageFormat::Png };
        self.encode_as(format, JPEG_QUALITY)
    }

    /// As a kind's whole result.
    pub fn alone(self) -> Result<Vec<Encoded>, String> {
        Ok(vec![self.encode()?])
    }

    pub fn encode_as(self, format: ImageFormat, quality: u8) -> Result<Encoded, String> {
        let size @ (width, height) = self.size();
        let bytes = match format {
            ImageFormat::Jpeg => {
                let subsampling = if quality >= 90 { Subsampling::S444 } else { Subsampling::S420 };
                let pixels = on_white(self.image);
                libjpeg_turbo_rs::compress(
                    &pixels,
                    width as usize,
                    height as usize,
                    PixelFormat::Rgb,
                    quality,
                    subsampling,
                )
                .map_err(|error| format!("It cannot be saved as JPEG: {error}"))?
            }
            ImageFormat::WebP => {
                let layout = if self.image.has_alpha() { webp::PixelLayout::Rgba } else { webp::PixelLayout::Rgb };
                let mut config = webp::WebPConfig::new().map_err(|()| "WebP is not available.")?;
                config.thread_level = 1;
                (config.lossless, config.quality) = if quality == 100 { (1, 50.0) } else { (0, quality.into()) };
                let encoded = webp::Encoder::new(self.image.as_bytes(), layout, width, height).encode_advanced(&config);
                encoded.map_err(|_| "A WebP is at most 16,383 pixels long. Resize it first.")?.to_vec()
            }
            _ => {
                let mut bytes = Vec::new();
                let encoder = PngEncoder::new_with_quality(&mut bytes, CompressionType::Fast, FilterType::Adaptive);
                self.image.write_with_encoder(encoder).map_err(|error| error.to_string())?;
                bytes
            }
        };
        Ok(Encoded { bytes, format, size })
    }
}

fn on_white(image: DynamicImage) -> RgbImage {
    let DynamicImage::ImageRgba8(pixels) = image else { return image.into_rgb8() };
    RgbImage::from_fn(pixels.width(), pixels.height(), |x, y| {
        let [red, green, blue, alpha] = pixels[(x, y)].0.map(u32::from);
        [red, green, blue].map(|channel| ((channel * alpha + 255 * (255 - alpha) + 127) / 255) as u8).into()
    })
}
