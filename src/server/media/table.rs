//! Spreadsheets, as Excel and Sheets save them.

use std::collections::HashMap;
use std::io::Cursor;

use calamine::{DataRef, Reader, SheetType, SheetVisible, Xlsx};
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};

const SEPARATORS: [u8; 4] = [b',', b';', b'\t', b'|'];
const MAX_ROWS: usize = 10_000;
const MAX_COLUMNS: usize = 200;
const MAX_TITLE_ROWS: usize = 10;
const MAX_UNPACKED_BYTES: u128 = 160 << 20;
/// A line's cells are all in memory before they can be counted.
const MAX_SEPARATORS_IN_A_LINE: usize = 200_000;
const MAX_TEXT_BYTES: usize = 64 << 20;

pub struct Table {
    pub columns: Vec<String>,
    /// Each as long as the columns.
    pub rows: Vec<Vec<String>>,
}

/// The rows that are not empty, trimmed, each with its line number.
type Lines = Vec<(u64, Vec<String>)>;

pub fn read(bytes: &[u8]) -> Result<Table, String> {
    let is_workbook = bytes.starts_with(b"PK\x03\x04");
    let lines = if is_workbook { workbook(bytes)? } else { delimited(bytes)? };
    let start = header_index(&lines);
    let Some(((_, header), body)) = lines[start..].split_first().filter(|(_, body)| !body.is_empty()) else {
        return Err("The spreadsheet needs a row of column names, and at least one row under it.".to_owned());
    };
    if body.len() > MAX_ROWS {
        return Err(too_large());
    }
    if let Some((line, _)) =
        body.iter().find(|(_, cells)| !is_workbook && cells.iter().skip(header.len()).any(|cell| !cell.is_empty()))
    {
        return Err(format!(
            "Line {line} has more cells than there are column names. Put quotes around text that holds the separator."
        ));
    }
    let cell = |cells: &[String], index: usize| cells.get(index).cloned().unwrap_or_default();
    let in_use =
        |index: &usize| lines[start..].iter().any(|(_, cells)| cells.get(*index).is_some_and(|cell| !cell.is_empty()));
    let used: Vec<usize> = (0..MAX_COLUMNS).filter(in_use).collect();
    // By name in lower case, the number that it last got.
    let (mut columns, mut taken) = (Vec::new(), HashMap::<String, u32>::new());
    for index in &used {
        let name = match cell(header, *index).replace('`', "'").split_whitespace().collect::<Vec<_>>().join(" ") {
            name if name.is_empty() => format!("column {}", index + 1),
            name => name,
        };
        let (lower, mut free) = (name.to_lowercase(), name.clone());
        while taken.contains_key(&free.to_lowercase()) {
            free = format!("{name} {}", taken.entry(lower.clone()).and_modify(|number| *number += 1).or_default());
        }
        taken.insert(free.to_lowercase(), 1);
        columns.push(free);
    }
    Ok(Table {
        columns,
        rows: body.iter().map(|(_, cells)| used.iter().map(|index| cell(cells, *index)).collect()).collect(),
    })
}

fn too_large() -> String {
    format!("A table has at most {MAX_ROWS} rows, {MAX_COLUMNS} columns and {} MB of text.", MAX_TEXT_BYTES >> 20)
}

fn filled(cells: &[String]) -> usize {
    cells.iter().filter(|cell| !cell.is_empty()).count()
}

/// A title fills far fewer cells than the table under it. One that fills half must also start in
/// the table's first column, or it is a header whose first name is blank.
fn header_index(lines: &[(u64, Vec<String>)]) -> usize {
    let sample = || lines.iter().take(2 * MAX_TITLE_ROWS).map(|(_, cells)| cells);
    let first_filled = |cells: &Vec<String>| cells.iter().position(|cell| !cell.is_empty());
    let (widest, left) =
        (sample().map(|cells| filled(cells)).max().unwrap_or(0), sample().filter_map(first_filled).min());
    let is_title = |cells: &Vec<String>| {
        3 * filled(cells) <= widest || (2 * filled(cells) <= widest && first_filled(cells) == left)
    };
    sample().take(MAX_TITLE_ROWS).position(|cells| !is_title(cells)).unwrap_or(0)
}

fn delimited(bytes: &[u8]) -> Result<Lines, String> {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    let (text, ..) = detector.guess(None, Utf8Detection::Allow).decode(bytes);
    let is_too_wide =
        |line: &str| line.bytes().filter(|byte| SEPARATORS.contains(byte)).count() > MAX_SEPARATORS_IN_A_LINE;
    if text.len() > MAX_TEXT_BYTES || text.split(['\n', '\r']).any(is_too_wide) {
        return Err(too_large());
    }
    if text.contains('\0') || text.trim_start().starts_with(['<', '{']) {
        return Err("This file is not an image, a video, a sound or a spreadsheet that Hopwire reads.".to_owned());
    }
    // Excel's hint at the separator; blanked, so that line numbers hold.
    let text = if text.starts_with("sep=") { &text[text.find('\n').unwrap_or(0)..] } else { &text };
    let split = |separator: u8, most: usize| -> Lines {
        let reader = csv::ReaderBuilder::new()
            .delimiter(separator)
            .has_headers(false)
            .flexible(true)
            .from_reader(text.as_bytes());
        let lines = reader.into_records().flatten().map(|record| {
            let cells =
                record.iter().take(MAX_COLUMNS + 1).map(|cell| cell.trim().replace("\r\n", "\n")).collect::<Vec<_>>();
            (record.position().map_or(0, csv::Position::line), cells)
        });
        lines.filter(|(_, cells)| filled(cells) > 0).take(most).collect()
    };
    // The separator is the one that splits the earliest line as it splits those after it.
    let fit = |separator: u8| {
        let sample = split(separator, 50);
        let start = header_index(&sample);
        let (width, body) = (sample.get(start)?.1.len(), &sample[start + 1..]);
        let even = !body.is_empty() && body.iter().all(|(_, cells)| cells.len() == width);
        // Under a first line that lacks it, a separator with a space after it is punctuation in a
        // single column, unless a blank line sets the table apart.
        let (mut raw, sign) = (text.trim_start().lines(), char::from(separator));
        let unpadded = raw.next().is_some_and(|first| !first.contains(sign));
        let is_prose = unpadded
            && raw
                .next()
                .is_some_and(|second| second.contains(&format!("{sign} ")) || (sign == '|' && second.contains(sign)));
        (width > 1 && !is_prose && (even || start == 0)).then_some((start, !even, std::cmp::Reverse(width), separator))
    };
    let separator = SEPARATORS.into_iter().filter_map(fit).min().map_or(0, |(.., separator)| separator);
    let lines = split(separator, MAX_ROWS + MAX_TITLE_ROWS + 2);
    if lines.iter().any(|(_, cells)| cells.get(MAX_COLUMNS).is_some_and(|cell| !cell.is_empty())) {
        Err(too_large())
    } else {
        Ok(lines)
    }
}

fn workbook(bytes: &[u8]) -> Result<Lines, String> {
    let unreadable = |error: calamine::XlsxError| {
        format!("This is not an xlsx workbook that can be read ({error}). Save it as xlsx or CSV.")
    };
    let unpacked = zip::ZipArchive::new(Cursor::new(bytes)).ok().and_then(|archive| archive.decompressed_size());
    if unpacked.is_some_and(|size| size > MAX_UNPACKED_BYTES) {
        return Err(format!(
            "A workbook unpacks to at most {} MB. Save the sheet alone, or as CSV.",
            MAX_UNPACKED_BYTES >> 20
        ));
    }
    let mut book = Xlsx::new(Cursor::new(bytes)).map_err(unreadable)?;
    let date_system = if book.has_1904_epoch() { ssfmt::DateSystem::Date1904 } else { ssfmt::DateSystem::Date1900 };
    let options = ssfmt::FormatOptions { date_system, ..Default::default() };
    let sheets = book
        .sheets_metadata()
        .iter()
        .filter(|sheet| sheet.visible == SheetVisible::Visible && sheet.typ == SheetType::WorkSheet);
    for name in sheets.map(|sheet| sheet.name.clone()).collect::<Vec<_>>() {
        let (mut cells, mut lines, mut bytes) =
            (book.worksheet_cells_reader(&name).map_err(unreadable)?, Lines::new(), 0);
        while let Some((cell, style)) = cells.next_cell_with_style_id().map_err(unreadable)? {
            let format = cells.styles().get(style).and_then(|style| style.number_format.as_ref());
            let (text, (row, column)) = (shown(cell.get_value(), format, &options), cell.get_position());
            if text.is_empty() {
                continue;
            }
            bytes += text.len();
            if column as usize >= MAX_COLUMNS || lines.len() > MAX_ROWS + MAX_TITLE_ROWS || bytes > MAX_TEXT_BYTES {
                return Err(too_large());
            }
            if lines.last().is_none_or(|(line, _)| *line != u64::from(row) + 1) {
                lines.push((u64::from(row) + 1, Vec::new()));
            }
            if let Some((_, cells)) = lines.last_mut() {
                cells.resize(cells.len().max(column as usize + 1), String::new());
                cells[column as usize] = text;
            }
        }
        if !lines.is_empty() {
            return Ok(lines);
        }
    }
    Ok(Lines::new())
}

/// As Excel shows it, so that 20% is not 0.2 and a code keeps its leading zeros.
fn shown(value: &DataRef, format: Option<&calamine::NumberFormat>, options: &ssfmt::FormatOptions) -> String {
    const SHORT_DATE: u32 = 14;
    let number = match value {
        DataRef::Int(number) => *number as f64,
        DataRef::Float(number) => *number,
        DataRef::DateTime(moment) => moment.as_f64(),
        DataRef::Bool(truth) => return truth.to_string().to_uppercase(),
        other => return calamine::Data::from(other.clone()).to_string().trim().replace("\r\n", "\n"),
    };
    let code = match format {
        // This one follows the reader's locale, which the file does not say.
        Some(format) if format.format_id == Some(SHORT_DATE) => "yyyy-mm-dd",
        Some(format) if !format.format_code.eq_ignore_ascii_case("general") => &format.format_code,
        _ => "0.##########",
    };
    ssfmt::format(number, code, options)
        .map_or_else(|_| number.to_string(), |text| text.trim().trim_end_matches('.').to_owned())
}
