//! What image kinds paint with. It reads and stores nothing itself, and is left out of the browser's build.

mod codec;
pub mod geometry;
pub mod layers;
pub mod lettering;
pub mod marks;
pub mod tone;

use bytes::Bytes;
use image::codecs::gif::{GifEncoder, Repeat};
use image::{Delay, Frame, GrayImage, ImageFormat, RgbaImage};

pub use codec::{Encoded, Picture, Source};

use crate::domain::run::{Call, File};

const MAX_GIF_PIXELS: u64 = 400_000_000;

/// A picture for each output, or a list for the only one.
pub type Painter = fn(Job) -> Result<Vec<Encoded>, String>;

/// One call, with a way to fetch its files one at a time.
#[derive(Clone, Copy)]
pub struct Job<'a> {
    pub call: Call<'a>,
    pub fetch: &'a dyn Fn(&File) -> Result<Bytes, String>,
}

impl Job<'_> {
    fn bytes(&self, port: &'static str) -> Result<Bytes, String> {
        (self.fetch)(self.call.files(port).next().ok_or_else(|| format!("Connect the {port} input."))?)
    }

    pub fn picture(&self, port: &'static str) -> Result<Picture, String> {
        Source::open(&self.bytes(port)?)?.decode()
    }

    /// For settings that cannot be negative.
    pub fn number(&self, setting: &str) -> Option<u32> {
        self.call.node.number(setting).and_then(|number| number.try_into().ok())
    }

    fn colour(&self) -> [u8; 3] {
        rgb(self.call.node.choice("colour"))
    }
}

fn rgb(colour: &str) -> [u8; 3] {
    let [_, red, green, blue] = u32::from_str_radix(colour.trim_start_matches('#'), 16).unwrap_or(0).to_be_bytes();
    [red, green, blue]
}

pub fn convert(job: Job) -> Result<Encoded, String> {
    match ImageFormat::from_extension(job.call.node.choice("format")).unwrap_or(ImageFormat::Png) {
        ImageFormat::Gif => animate(job),
        format => job.picture("image")?.encode_as(format, job.number("quality").unwrap_or(100) as u8),
    }
}

/// Every frame covers the first one's size.
fn animate(job: Job) -> Result<Encoded, String> {
    let size = Source::open(&job.bytes("image")?)?.size;
    if job.call.files("image").count() as u64 * u64::from(size.0) * u64::from(size.1) > MAX_GIF_PIXELS {
        return Err(format!(
            "A GIF's frames have at most {} megapixels together. Resize them first.",
            MAX_GIF_PIXELS / 1_000_000
        ));
    }
    let (mut bytes, delay) = (Vec::new(), Delay::from_numer_denom_ms(job.number("delay").unwrap_or(0), 1));
    let mut gif = GifEncoder::new_with_speed(&mut bytes, 15);
    gif.set_repeat(Repeat::Infinite).map_err(|error| error.to_string())?;
    for file in job.call.files("image") {
        let frame = geometry::scaled(Source::open(&(job.fetch)(file)?)?.decode()?.image, size, true)?;
        gif.encode_frame(Frame::from_parts(frame.into_rgba8(), 0, 0, delay)).map_err(|error| error.to_string())?;
    }
    drop(gif);
    Ok(Encoded { bytes, format: ImageFormat::Gif, size })
}

/// A person's mask marks what to repaint in white, or by transparency if it has any. This gives it
/// the size of `image`, and the marking that a provider wants.
pub fn mask(mask: &[u8], image: &[u8], by_transparency: bool) -> Result<Vec<u8>, String> {
    let mask = Source::open(mask)?.decode()?;
    let opaque = mask.is_opaque();
    let size @ (width, height) = Source::open(image)?.size;
    let pixels = geometry::scaled(mask.image, size, false)?.into_luma_alpha8();
    let repaint = |x, y| if opaque { pixels[(x, y)][0] >= 128 } else { pixels[(x, y)][1] < 128 };
    let image = match by_transparency {
        true => RgbaImage::from_fn(width, height, |x, y| [0, 0, 0, if repaint(x, y) { 0 } else { 255 }].into()).into(),
        false => GrayImage::from_fn(width, height, |x, y| [if repaint(x, y) { 255 } else { 0 }].into()).into(),
    };
    Ok(Picture { image, lossy: false }.encode()?.bytes)
}
