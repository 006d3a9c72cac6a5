//! Text on a picture: shaped, wrapped, and shrunk until it fits.

use std::sync::{Arc, LazyLock};

use cosmic_text::{
    Align, Attrs, Buffer, Color, Family, FontSystem, Metrics, Shaping, SwashCache, Weight, Wrap, fontdb,
};
use image::{Rgba, RgbaImage};
use parking_lot::Mutex;

use super::Job;
use super::codec::Picture;
use super::geometry::Size;
use super::layers::{blend, corner, percent};
use crate::domain::graph::Point;

const MAX_CHARS: usize = 5_000;
const SMALLEST_PIXELS: f32 = 5.0;
const LARGEST_PIXELS: f32 = 1_000.0;
const BOX_OPACITY: u8 = 150;

/// The bundled face comes first, so that Latin text looks the same on every server.
static FONTS: LazyLock<Mutex<FontSystem>> = LazyLock::new(|| {
    let mut faces = fontdb::Database::new();
    faces.load_font_source(fontdb::Source::Binary(Arc::new(dejavu::sans::bold())));
    faces.load_system_fonts();
    Mutex::new(FontSystem::new_with_locale_and_db("en-US".to_owned(), faces))
});

/// Returns the text and the size of its box, padding included.
fn set(fonts: &mut FontSystem, text: &str, pixels: f32, width: f32, align: Align) -> (Buffer, Size) {
    let mut buffer = Buffer::new(fonts, Metrics::new(pixels, pixels * 1.25));
    buffer.set_wrap(Wrap::WordOrGlyph);
    buffer.set_size(Some((width - pixels).max(pixels)), None);
    buffer.set_text(
        text,
        &Attrs::new().family(Family::Name("DejaVu Sans")).weight(Weight::BOLD),
        Shaping::Advanced,
        Some(align),
    );
    buffer.shape_until_scroll(fonts, false);
    let (widest, height) = buffer
        .layout_runs()
        .fold((0.0_f32, 0.0), |(widest, height), line| (widest.max(line.line_w), height + line.line_height));
    (buffer, ((widest + pixels).ceil() as u32, (height + pixels * 0.6).ceil() as u32))
}

pub fn overlay(job: Job) -> Result<Picture, String> {
    let (picture, text, place) =
        (job.picture("image")?, job.call.text_or_setting("text").trim(), job.call.node.choice("place"));
    if text.is_empty() {
        return Ok(picture);
    }
    if text.chars().count() > MAX_CHARS {
        return Err(format!("An overlay has at most {MAX_CHARS} characters."));
    }
    let outer @ (width, height) = picture.size();
    let margin = percent(width.min(height), 4);
    let align = [("left", Align::Left), ("right", Align::Right)].into_iter().find(|(side, _)| place.contains(side));
    let (mut fonts, mut pixels) =
        (FONTS.lock(), (percent(width.min(height), job.number("size").unwrap_or(1)) as f32).max(SMALLEST_PIXELS));
    let (mut buffer, size) = loop {
        let (buffer, size) =
            set(&mut fonts, text, pixels, (width - 2 * margin) as f32, align.map_or(Align::Center, |(_, align)| align));
        if size.1 + 2 * margin <= height {
            break (buffer, size);
        }
        pixels *= 0.9;
        if pixels < SMALLEST_PIXELS {
            return Err(format!("The text does not fit on a picture of {width} × {height} pixels."));
        }
    };
    let glyphs = || buffer.layout_runs().flat_map(|line| line.glyphs.iter().map(move |glyph| (glyph, line.text)));
    if let Some((glyph, line)) =
        glyphs().find(|(glyph, line)| glyph.glyph_id == 0 && !line[glyph.start..glyph.end].trim().is_empty())
    {
        return Err(format!(
            "No font on the server has \"{}\". Install one that does, such as Noto, and restart.",
            &line[glyph.start..glyph.end]
        ));
    }
    let indent = glyphs().map(|(glyph, _)| glyph.x).fold(f32::MAX, f32::min);

    let ((left, top), [red, green, blue]) = (corner(place, outer, size, margin), job.colour());
    let mut image = picture.image.into_rgba8();
    if job.call.node.choice("backing") == "box" {
        let shade = if u32::from(red) + u32::from(green) + u32::from(blue) > 330 { 0 } else { 255 };
        fill(&mut image, (left, top), size, [shade, shade, shade, BOX_OPACITY]);
    }
    let origin = (left + (pixels / 2.0 - indent) as i64, top + (pixels * 0.3) as i64);
    draw(&mut image, &mut buffer, &mut fonts, origin, [red, green, blue]);
    Ok(Picture { image: image.into(), lossy: picture.lossy })
}

/// On one line unless it has breaks, with its top left at `corner`.
pub fn write(image: &mut RgbaImage, text: &str, pixels: f32, corner: Point, colour: [u8; 3]) {
    let mut fonts = FONTS.lock();
    let (mut buffer, _) = set(&mut fonts, text, pixels.min(LARGEST_PIXELS), 1e6, Align::Left);
    draw(image, &mut buffer, &mut fonts, (corner.x as i64, corner.y as i64), colour);
}

fn draw(
    image: &mut RgbaImage,
    buffer: &mut Buffer,
    fonts: &mut FontSystem,
    origin: (i64, i64),
    [red, green, blue]: [u8; 3],
) {
    buffer.draw(fonts, &mut SwashCache::new(), Color::rgb(red, green, blue), |x, y, across, down, colour| {
        fill(image, (origin.0 + i64::from(x), origin.1 + i64::from(y)), (across, down), colour.as_rgba());
    });
}

fn fill(image: &mut RgbaImage, (x, y): (i64, i64), (across, down): Size, colour: [u8; 4]) {
    for row in 0..i64::from(down) {
        (0..i64::from(across)).for_each(|column| blend(image, x + column, y + row, Rgba(colour)));
    }
}
