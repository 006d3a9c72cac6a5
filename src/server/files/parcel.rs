//! What is imported: one file, a folder or a ZIP. Nothing is unpacked to disk, so an entry's name is only a name.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use crate::domain::protocol::MAX_UPLOAD_BYTES;
use crate::domain::words::{clip, listing};

const MAX_ENTRIES: usize = 50_000;
const MAX_FOLDER_DEPTH: usize = 3;
/// An archive may expand to this many times its size, or to the floor if that is more.
const MAX_EXPANSION: u64 = 20;
const EXPANSION_FLOOR: u64 = 400 << 20;
const MEDIA_FOLDERS: [&str; 4] = ["media", "inputs", "generations", ".images"];
pub(super) const ABSENT: &str = "It is not among the files. Import the whole project folder, or a ZIP of it.";

enum Entry {
    File(PathBuf),
    Zipped(usize),
}

pub struct Parcel {
    /// By path, with forward slashes.
    entries: BTreeMap<String, Entry>,
    archive: Option<RefCell<zip::ZipArchive<File>>>,
    bytes_left: Cell<u64>,
    /// Told of the bytes as they are read.
    pub on_read: Box<dyn Fn(u64) + Send>,
}

pub(super) fn stem(path: &str) -> &str {
    let name = path.rsplit('/').next().unwrap_or(path);
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

/// Passes over links, which could lead out of the folder.
fn walk(folder: &Path, prefix: &str, depth: usize, found: &mut Vec<(String, PathBuf)>) -> std::io::Result<()> {
    for entry in std::fs::read_dir(folder)?.take(MAX_ENTRIES + 1) {
        let (entry, room) = (entry?, found.len() <= MAX_ENTRIES);
        let name = format!("{prefix}{}", entry.file_name().to_string_lossy());
        match entry.file_type()? {
            kind if kind.is_file() && room => found.push((name, entry.path())),
            kind if kind.is_dir() && room && depth > 0 => walk(&entry.path(), &format!("{name}/"), depth - 1, found)?,
            _ => {}
        }
    }
    Ok(())
}

impl Parcel {
    /// A JSON file comes with the media folders beside it.
    pub fn at(path: &Path) -> Result<Self, String> {
        let mut files = Vec::new();
        if path.is_dir() {
            walk(path, "", MAX_FOLDER_DEPTH, &mut files).map_err(|error| error.to_string())?;
        } else {
            files.push((path.file_name().unwrap_or_default().to_string_lossy().into_owned(), path.to_owned()));
            let folders = MEDIA_FOLDERS
                .iter()
                .filter(|_| path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json")));
            folders.for_each(|folder| _ = walk(&path.with_file_name(folder), &format!("{folder}/"), 0, &mut files));
        }
        Self::of(files)
    }

    /// Each file's name in its folder, and where it is.
    pub fn of(files: Vec<(String, PathBuf)>) -> Result<Self, String> {
        let mut parcel =
            Self { entries: BTreeMap::new(), archive: None, bytes_left: Cell::new(u64::MAX), on_read: Box::new(drop) };
        let zipped = match &files[..] {
            [(_, only)] => {
                let mut head = Vec::new();
                File::open(only)
                    .and_then(|file| file.take(8 << 10).read_to_end(&mut head))
                    .map_err(|error| error.to_string())?;
                infer::get(&head).map(|kind| (kind.extension(), only))
            }
            _ => None,
        };
        match zipped {
            Some(("zip", path)) => {
                let file = File::open(path).map_err(|error| error.to_string())?;
                parcel
                    .bytes_left
                    .set(EXPANSION_FLOOR.max(file.metadata().map_or(0, |facts| facts.len()) * MAX_EXPANSION));
                let archive = zip::ZipArchive::new(file).map_err(|error| format!("This ZIP is damaged: {error}."))?;
                let names = (0..archive.len().min(MAX_ENTRIES + 1)).filter_map(|index| {
                    Some((archive.name_for_index(index)?.ok()?.replace('\\', "/"), Entry::Zipped(index)))
                });
                (parcel.entries, parcel.archive) = (names.collect(), Some(archive.into()));
            }
            Some((other @ ("png" | "jpg" | "webp" | "gif" | "pdf" | "gz" | "7z" | "rar" | "xlsx" | "mp4"), _)) => {
                return Err(format!(
                    "This is a {} file. Import a workflow's JSON, its folder or a ZIP of that.",
                    other.to_uppercase()
                ));
            }
            _ => {
                parcel.entries =
                    files.into_iter().map(|(name, path)| (name.replace('\\', "/"), Entry::File(path))).collect()
            }
        }
        Self::check_count(parcel.entries.len()).map(|()| parcel)
    }

    pub fn check_count(files: usize) -> Result<(), String> {
        if files > MAX_ENTRIES { Err(format!("An import has at most {MAX_ENTRIES} files.")) } else { Ok(()) }
    }

    /// The name of the one JSON file that is nearest the top.
    pub(super) fn workflow(&self) -> Result<String, String> {
        let is_hidden =
            |name: &str| name.split('/').any(|part| (part.starts_with('.') && part != ".") || part == "__MACOSX");
        let is_alone = self.entries.len() == 1 && self.archive.is_none();
        let mut found: Vec<&String> = self
            .entries
            .keys()
            .filter(|name| is_alone || (name.to_lowercase().ends_with(".json") && !is_hidden(name)))
            .collect();
        let top = found.iter().map(|name| name.matches('/').count()).min();
        found.retain(|name| Some(name.matches('/').count()) == top);
        match found[..] {
            [only] => Ok(only.clone()),
            [] => Err("There is no JSON file in it.".to_owned()),
            _ => Err(format!(
                "It holds several JSON files: {}. Import one at a time, with its media folders.",
                clip(&listing(found), 400)
            )),
        }
    }

    pub(super) fn read<T>(
        &self,
        name: &str,
        consume: impl FnOnce(&mut dyn Read) -> Result<T, String>,
    ) -> Result<T, String> {
        let unreadable = |error: &dyn std::fmt::Display| format!("{} cannot be read: {error}.", clip(name, 100));
        let outcome = match (self.entries.get(name), &self.archive) {
            (Some(Entry::File(path)), _) => {
                consume(&mut Metered(self, &mut File::open(path).map_err(|error| unreadable(&error))?))
            }
            (Some(Entry::Zipped(index)), Some(archive)) => consume(&mut Metered(
                self,
                &mut archive.borrow_mut().by_index(*index).map_err(|error| unreadable(&error))?,
            )),
            _ => Err(unreadable(&"it is not there")),
        };
        self.check_within_limits().and(outcome)
    }

    pub(super) fn check_within_limits(&self) -> Result<(), String> {
        if self.bytes_left.get() > 0 {
            Ok(())
        } else {
            Err(format!(
                "This ZIP expands to more than {MAX_EXPANSION} times its size. Unpack it and import the folder."
            ))
        }
    }

    /// A file that the workflow names without its extension.
    pub(super) fn media(&self, workflow: &str, named: &str) -> Result<Vec<u8>, String> {
        let beside = &workflow[..workflow.rfind('/').map_or(0, |slash| slash + 1)];
        let find = |folder: &&str| {
            let wanted = format!("{beside}{folder}/{named}");
            let alike =
                self.entries.range(wanted.clone()..).map(|(name, _)| name).take_while(|name| name.starts_with(&wanted));
            alike.into_iter().find(|name| **name == wanted || stem(name) == named).cloned()
        };
        let name = MEDIA_FOLDERS.iter().find_map(find).ok_or(ABSENT)?;
        self.read(&name, |reader| {
            let mut bytes = Vec::new();
            reader
                .take(MAX_UPLOAD_BYTES as u64 + 1)
                .read_to_end(&mut bytes)
                .map_err(|error| format!("It cannot be read: {error}."))?;
            if bytes.len() > MAX_UPLOAD_BYTES {
                Err(format!("It is over {} MB.", MAX_UPLOAD_BYTES >> 20))
            } else {
                Ok(bytes)
            }
        })
    }
}

struct Metered<'a>(&'a Parcel, &'a mut dyn Read);

impl Read for Metered<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        self.0.check_within_limits().map_err(std::io::Error::other)?;
        let length = self.1.read(buffer)?;
        self.0.bytes_left.update(|left| left.saturating_sub(length as u64));
        (self.0.on_read)(length as u64);
        Ok(length)
    }
}
