//! Finds out what a file really is, from its content alone.

use super::table;
use crate::domain::catalog::Medium;
use crate::domain::pixels::Source;

const XLSX: &str = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet";
const PLAYABLE: &[&str] = &["mp4", "m4v", "webm", "mov", "mp3", "wav", "ogg", "opus", "flac", "m4a", "aac"];

#[derive(Default)]
pub struct Findings {
    pub mime: &'static str,
    pub size: (u32, u32),
    pub columns: Vec<String>,
}

/// Accepts only what really decodes. The error names what the file is, and what would do.
pub fn inspect(bytes: &[u8], expected: Medium) -> Result<Findings, String> {
    let head = String::from_utf8_lossy(&bytes[..bytes.len().min(1_024)]).to_lowercase();
    let is_markup = head.trim_start_matches(['\u{feff}', ' ', '\n', '\r', '\t']).starts_with('<');
    // Short signatures, such as BMP's two letters, also begin plain text.
    let is_text = !head.contains(|letter: char| letter < '\t')
        || bytes.starts_with(&[0xff, 0xfe])
        || bytes.starts_with(&[0xfe, 0xff]);
    let kind = infer::get(bytes).filter(|kind| !is_text || kind.extension() == "pdf");
    let refusal = |name: &str| {
        let wanted = match expected {
            Medium::Image => "a PNG, JPEG, WebP or GIF image",
            Medium::Video => "an MP4, WebM or QuickTime video",
            Medium::Audio => "MP3, WAV, Ogg, FLAC or M4A",
            Medium::Table => "CSV or xlsx",
            _ => "a PNG, JPEG, WebP or GIF image, an MP4 or WebM video, MP3 or WAV sound, or a CSV or xlsx spreadsheet",
        };
        Err(format!("This file is {name}, which cannot be used here. Save it as {wanted}."))
    };
    let medium = match kind.map(|kind| (kind.extension(), kind.mime_type())) {
        _ if bytes.is_empty() => return refusal("empty"),
        _ if is_markup => return refusal(if head.contains("<svg") { "SVG" } else { "HTML or XML" }),
        Some(("png" | "jpg" | "webp" | "gif", _)) => Medium::Image,
        Some((extension, mime)) if PLAYABLE.contains(&extension) => Medium::of_mime(mime),
        Some(("xlsx" | "zip", _)) | None => Medium::Table,
        Some(("heif", _)) => return refusal("HEIC"),
        Some((extension, _)) => return refusal(&extension.to_uppercase()),
    };
    if !expected.fits(medium) {
        return refusal(&kind.map_or("text, or of an unknown kind".to_owned(), |kind| kind.extension().to_uppercase()));
    }
    Ok(match medium {
        Medium::Image => {
            let source = Source::open(bytes)?;
            source.verify()?;
            Findings { mime: source.format.to_mime_type(), size: source.size, ..Findings::default() }
        }
        Medium::Table => Findings {
            mime: if kind.is_some() { XLSX } else { "text/csv" },
            columns: table::read(bytes)?.columns,
            ..Findings::default()
        },
        _ => Findings { mime: kind.map(|kind| kind.mime_type()).unwrap_or_default(), ..Findings::default() },
    })
}

pub fn extension(bytes: &[u8]) -> &'static str {
    infer::get(bytes).map_or("bin", |kind| kind.extension())
}
