//! The XML parts of a zipped workbook.

use anyhow::{Context, Result};
use quick_xml::{
    Reader,
    escape::unescape,
    events::{BytesStart, Event},
};
use std::{
    borrow::Cow,
    io::{BufReader, Cursor},
};
use zip::ZipArchive;

pub struct Package<'a>(ZipArchive<Cursor<&'a [u8]>>);

impl<'a> Package<'a> {
    pub fn open(bytes: &'a [u8]) -> Result<Self> {
        Ok(Self(ZipArchive::new(Cursor::new(bytes))?))
    }

    pub fn has(&self, part: &str) -> bool {
        self.find(part).is_some()
    }

    /// Streams a part, which can be many times as large as the file. An empty element starts and ends.
    pub fn walk(&mut self, part: &str, mut visit: impl FnMut(&Event<'_>)) -> Result<()> {
        let index = self.find(part).with_context(|| format!("It lacks {part}"))?;
        let mut reader = Reader::from_reader(BufReader::with_capacity(64 << 10, self.0.by_index(index)?));
        reader.config_mut().expand_empty_elements = true;
        reader.config_mut().check_end_names = false;
        let mut buffer = Vec::new();
        loop {
            buffer.clear();
            match reader.read_event_into(&mut buffer)? {
                Event::Eof => return Ok(()),
                event => visit(&event),
            }
        }
    }

    /// Visits each start tag, with its name less the prefix.
    pub fn tags(&mut self, part: &str, mut visit: impl FnMut(&str, &BytesStart<'_>)) -> Result<()> {
        self.walk(part, |event| {
            if let Event::Start(tag) = event {
                visit(tag.local_name().into_inner(), tag);
            }
        })
    }

    /// Some programs write the names in another case, or with backslashes.
    fn find(&self, part: &str) -> Option<usize> {
        let is_part = |name: &[u8]| String::from_utf8_lossy(name).replace('\\', "/").eq_ignore_ascii_case(part);
        self.0.file_names_raw().position(is_part)
    }
}

/// A name without a prefix fits any prefix.
pub fn attribute(tag: &BytesStart<'_>, name: &str) -> Option<String> {
    let found = tag
        .attributes()
        .flatten()
        .find(|attribute| attribute.key.into_inner() == name || attribute.key.local_name().into_inner() == name)?;
    unescape(&found.value).ok().map(Cow::into_owned)
}
