//! Zip files, those that hold one document included. Nothing is unpacked to disk, or past the size that it declares.

use super::format::Container;
use crate::{agent::tools::extension::has_extension, text};
use anyhow::{Context, Result, ensure};
use std::io::{self, Cursor, Read, Write};
use zip::ZipArchive;

const MAX_ENTRIES: usize = 10_000;
const MAX_UNPACKED_MIB: u64 = 256;
/// Zips in one path, the outermost included.
const MAX_DEPTH: usize = 3;

const DAMAGED: &str = "The file is damaged or cut short: it cannot be unpacked";

pub struct Archive<'a> {
    zip: ZipArchive<Cursor<&'a [u8]>>,
    /// In the order of `zip`.
    entries: Vec<Entry>,
}

struct Entry {
    name: String,
    size: u64,
    is_locked: bool,
}

/// `papers.zip/a.docx` is the file `papers.zip` and its entry `a.docx`.
pub fn split_entry(path: &str) -> (&str, Option<&str>) {
    let slash = path.match_indices('/').map(|(at, _)| at).find(|at| has_extension(&path[..*at], &["zip"]));
    slash.map_or((path, None), |at| (&path[..at], Some(&path[at + 1..]).filter(|entry| !entry.is_empty())))
}

/// The bytes of `entry`, which may lead through further zips.
pub fn unpack(zip: &[u8], entry: &str) -> Result<Vec<u8>> {
    unpack_at(zip, entry.trim(), 1)
}

fn unpack_at(zip: &[u8], entry: &str, depth: usize) -> Result<Vec<u8>> {
    ensure!(depth <= MAX_DEPTH, "Zips inside zips are read only {MAX_DEPTH} deep. Ask for the file itself");
    let mut archive = Archive::open(zip)?;
    // A folder too may be named like a zip.
    let (name, within) = if archive.has(entry) { (entry, None) } else { split_entry(entry) };
    ensure!(archive.has(name), "The zip has no entry {entry}. Read the zip itself to list its entries");
    let content = archive.bytes(name)?;
    match within {
        Some(within) => unpack_at(&content, within, depth + 1),
        None => Ok(content),
    }
}

/// Holds a document that is a zip to the limits, before a library unpacks it without any.
pub fn verify(content: &[u8]) -> Result<()> {
    if matches!(Container::of("", content), Container::Zip) {
        let mut archive = Archive::open(content)?;
        for index in 0..archive.entries.len() {
            archive.copy(index, &mut io::sink())?;
        }
    }
    Ok(())
}

impl<'a> Archive<'a> {
    pub fn open(content: &'a [u8]) -> Result<Self> {
        let zip = ZipArchive::new(Cursor::new(content)).context(DAMAGED)?;
        let count = zip.len();
        ensure!(count <= MAX_ENTRIES, "The file has {count} entries, and at most {MAX_ENTRIES} can be unpacked");
        let listed = (0..count).map(|index| zip.by_index_data(index)).collect::<Result<Vec<_>, _>>()?;
        let names = decode_names(&listed.iter().map(|entry| entry.name_raw()).collect::<Vec<_>>());
        let entries: Vec<_> = listed
            .into_iter()
            .zip(names)
            .map(|(entry, name)| Entry { name, size: entry.size(), is_locked: entry.encrypted() })
            .collect();
        let mib = entries.iter().map(|entry| entry.size).fold(0, u64::saturating_add).div_ceil(1 << 20);
        ensure!(mib <= MAX_UNPACKED_MIB, "The file unpacks to {mib} MiB, and at most {MAX_UNPACKED_MIB} can be read");
        Ok(Self { zip, entries })
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.entries.iter().map(|entry| entry.name.as_str())
    }

    pub fn has(&self, name: &str) -> bool {
        self.names().any(|listed| listed == name)
    }

    pub fn text(&mut self, name: &str) -> Result<String> {
        Ok(text::decode(&self.bytes(name)?))
    }

    pub fn optional_text(&mut self, name: &str) -> Result<Option<String>> {
        self.has(name).then(|| self.text(name)).transpose()
    }

    /// The files in it, and how to read one, given that its own path is `path`.
    pub fn listing(&self, path: &str) -> String {
        let is_file = |entry: &&Entry| !entry.name.ends_with('/') && !entry.name.starts_with("__MACOSX/");
        let line = |Entry { name, size, is_locked }: &Entry| {
            format!("{name} ({size} bytes{})", if *is_locked { ", needs a password" } else { "" })
        };
        let lines: Vec<_> = self.entries.iter().filter(is_file).map(line).collect();
        let heading = if lines.is_empty() {
            "This zip has no files.".to_owned()
        } else if has_extension(path, &["zip"]) {
            format!("This is a zip. To read an entry, call read_file with the path {path}/ and the entry's name.")
        } else {
            "This is a zip. Its entries can be read only from a workspace file whose name ends in .zip.".to_owned()
        };
        format!("{heading}\n{}", lines.join("\n"))
    }

    fn bytes(&mut self, name: &str) -> Result<Vec<u8>> {
        let index = self.names().position(|listed| listed == name);
        let mut content = Vec::new();
        self.copy(index.with_context(|| format!("The file is damaged: it lacks {name}"))?, &mut content)?;
        Ok(content)
    }

    fn copy(&mut self, index: usize, to: &mut impl Write) -> Result<()> {
        let Entry { name, size, is_locked } = &self.entries[index];
        ensure!(!*is_locked, "{name} needs a password, so it cannot be read. Ask for a zip without one");
        let entry = self.zip.by_index(index).with_context(|| format!("{name} cannot be unpacked"))?;
        let copied = io::copy(&mut entry.take(size + 1), to).context(DAMAGED)?;
        ensure!(copied <= *size, "The file is damaged: {name} is larger than the {size} bytes that it declares");
        Ok(())
    }
}

/// Windows writes names in its local code page. One name is too short to tell which, so they are decoded together.
fn decode_names(names: &[&[u8]]) -> Vec<String> {
    let local = names.iter().filter(|name| str::from_utf8(name).is_err());
    let lines: Vec<u8> =
        local.flat_map(|name| name.iter().copied().filter(|byte| !byte.is_ascii_control()).chain(*b"\n")).collect();
    let decoded = text::decode(&lines);
    let mut decoded = decoded.lines();
    let mut clean = Vec::new();
    for name in names {
        let name = str::from_utf8(name).ok().or_else(|| decoded.next()).unwrap_or_default();
        clean.push(name.replace('\\', "/").replace(char::is_control, ""));
    }
    clean
}
