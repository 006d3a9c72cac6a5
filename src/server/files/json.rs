//! Reads a workflow's JSON as a stream, taking each inline file out of it as it passes.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::io::{BufReader, Read};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::de::{DeserializeSeed, Deserializer, Error, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};

use super::surrogates::Mended;
use crate::domain::protocol::{MAX_UPLOAD_BYTES, Uploaded};

/// An upload of the largest size, in base64.
const MAX_VALUE_BYTES: usize = MAX_UPLOAD_BYTES / 3 * 4 + (1 << 20);
const MAX_KEPT_BYTES: usize = 256 << 20;
const VALUE_OVERHEAD: usize = 100;
const OBJECT_OVERHEAD: usize = 500;
const FILE_FIELDS: [&str; 3] = ["image", "video", "audio"];

pub type Inline = HashMap<String, Result<Uploaded, String>>;
pub type Store<'a> = &'a dyn Fn(Vec<u8>) -> Result<Uploaded, String>;

struct Progress<'a> {
    store: Store<'a>,
    inline: RefCell<Inline>,
    /// Bytes since the last value ended, all of which the parser holds.
    pending: Cell<usize>,
    kept: Cell<usize>,
}

struct Watched<'a>(&'a mut dyn Read, &'a Progress<'a>);

impl Read for Watched<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        if self.1.pending.get() > MAX_VALUE_BYTES {
            return Err(std::io::Error::other(format!("a file in it is over {} MB", MAX_UPLOAD_BYTES >> 20)));
        }
        self.0.read(buffer).inspect(|length| self.1.pending.update(|pending| pending + length))
    }
}

/// Each inline file is replaced by the name under which it is returned.
pub fn read(reader: &mut dyn Read, store: Store) -> Result<(Value, Inline), String> {
    let progress = Progress { store, inline: RefCell::default(), pending: Cell::new(0), kept: Cell::new(0) };
    let mut text =
        Mended::new(encoding_rs_io::DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(reader));
    let mut parser =
        serde_json::Deserializer::from_reader(BufReader::with_capacity(256 << 10, Watched(&mut text, &progress)));
    let json = Reader { progress: &progress, takes_files: false }
        .deserialize(&mut parser)
        .and_then(|json| parser.end().map(|()| json));
    let json = json.map_err(|error| {
        if error.is_syntax() && error.column() == 0 {
            format!(
                "This is not valid JSON: {error}, which is the line break at the end of line {}.",
                error.line().saturating_sub(1)
            )
        } else if error.is_syntax() || error.is_eof() {
            format!("This is not valid JSON: {error}.")
        } else {
            format!("This cannot be read: {error}.")
        }
    })?;
    Ok((json, progress.inline.take()))
}

#[derive(Clone, Copy)]
struct Reader<'a> {
    progress: &'a Progress<'a>,
    /// Inside a field that is named for a medium. A data URL in a prompt stays text.
    takes_files: bool,
}

impl Reader<'_> {
    fn keep<E: Error>(self, value: impl Into<Value>, bytes: usize) -> Result<Value, E> {
        self.progress.pending.set(0);
        self.progress.kept.update(|kept| kept + bytes + VALUE_OVERHEAD);
        if self.progress.kept.get() > MAX_KEPT_BYTES {
            Err(E::custom(format!("it holds more than {} MB besides its files", MAX_KEPT_BYTES >> 20)))
        } else {
            Ok(value.into())
        }
    }
}

impl<'de> DeserializeSeed<'de> for Reader<'_> {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Value, D::Error> {
        deserializer.deserialize_any(self)
    }
}

macro_rules! scalars {
    ($($method:ident: $type:ty),*) => {$(
        fn $method<E: Error>(self, value: $type) -> Result<Value, E> {
            self.keep(value, 0)
        }
    )*};
}

impl<'de> Visitor<'de> for Reader<'_> {
    type Value = Value;

    fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("JSON")
    }

    scalars!(visit_bool: bool, visit_i64: i64, visit_u64: u64, visit_f64: f64);

    fn visit_unit<E: Error>(self) -> Result<Value, E> {
        self.keep((), 0)
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Value, E> {
        let data = text.strip_prefix("data:").filter(|_| self.takes_files).and_then(|url| url.split_once(";base64,"));
        let Some((_, data)) = data else { return self.keep(text, text.len()) };
        let name = format!("inline-{}", &blake3::hash(data.as_bytes()).to_hex()[..32]);
        let stored = || {
            (self.progress.store)(BASE64_STANDARD.decode(data.trim()).map_err(|_| "Its data is damaged.".to_owned())?)
        };
        self.progress.inline.borrow_mut().entry(name.clone()).or_insert_with(stored);
        self.keep(name, 0)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Value, A::Error> {
        let items = std::iter::from_fn(|| items.next_element_seed(self).transpose()).collect::<Result<Vec<_>, _>>()?;
        self.keep(items, 0)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Value, A::Error> {
        let mut fields = Map::new();
        while let Some(name) = entries.next_key::<String>()? {
            // Node Banana leaves in it a copy of each picture that went into the last run.
            if name == "inputImages" {
                entries.next_value::<Option<Vec<IgnoredAny>>>()?;
                continue;
            }
            let takes_files = self.takes_files || FILE_FIELDS.iter().any(|medium| name.to_lowercase().contains(medium));
            self.keep::<A::Error>((), name.len())?;
            fields.insert(name, entries.next_value_seed(Self { takes_files, ..self })?);
        }
        self.keep(fields, OBJECT_OVERHEAD)
    }
}
