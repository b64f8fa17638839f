//! Small files of each format.

use std::io::{Cursor, Write};

pub const HELVETICA: &str = "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>";

/// Draws `text` with its left end at `x`, `y`.
pub fn at(x: usize, y: usize, text: &str) -> String {
    format!("BT /F1 10 Tf {x} {y} Td ({text}) Tj ET\n")
}

pub fn pdf(drawings: &[&str]) -> String {
    let pages: Vec<_> = drawings.iter().map(|drawing| (*drawing, "")).collect();
    pdf_with(HELVETICA, &pages)
}

/// Each page is its drawing and its annotations. A drawing can use the font `/F1` and the image `/Picture`.
pub fn pdf_with(font: &str, pages: &[(&str, &str)]) -> String {
    let stream = |keys: &str, data: &str| format!("<< {keys} /Length {} >>\nstream\n{data}\nendstream", data.len());
    let kids: Vec<_> = (0..pages.len()).map(|page| format!("{} 0 R", 6 + 2 * page)).collect();
    let mut objects = vec![
        "<< /Type /Catalog /Pages 2 0 R >>".to_owned(),
        format!("<< /Type /Pages /Kids [{}] /Count {} >>", kids.join(" "), pages.len()),
        font.to_owned(),
        stream("/Subtype /Image /Width 1 /Height 1 /ColorSpace /DeviceGray /BitsPerComponent 8", "x"),
    ];
    for (drawing, annotations) in pages.iter().copied() {
        objects.push(stream("", drawing));
        let contents = objects.len();
        objects.push(format!(
            "<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Contents {contents} 0 R /Annots [{annotations}] \
             /Resources << /Font << /F1 3 0 R >> /XObject << /Picture 4 0 R >> >> >>"
        ));
    }
    let size = objects.len() + 1;
    let (mut body, mut index) = ("%PDF-1.4\n".to_owned(), format!("xref\n0 {size}\n0000000000 65535 f \n"));
    for (number, object) in (1..).zip(objects) {
        index += &format!("{:010} 00000 n \n", body.len());
        body += &format!("{number} 0 obj\n{object}\nendobj\n");
    }
    format!("{body}{index}trailer\n<< /Size {size} /Root 1 0 R >>\nstartxref\n{}\n%%EOF\n", body.len())
}

pub struct Entry<'a> {
    pub name: &'a [u8],
    /// Under 64 KiB.
    pub content: &'a [u8],
    pub declared_size: usize,
    pub is_locked: bool,
}

impl<'a> Entry<'a> {
    pub fn new(name: &'a [u8], content: &'a [u8]) -> Self {
        Self { name, content, declared_size: content.len(), is_locked: false }
    }
}

pub fn zip(files: &[(&str, &str)]) -> Vec<u8> {
    zip_of(&files.iter().map(|(name, content)| Entry::new(name.as_bytes(), content.as_bytes())).collect::<Vec<_>>())
}

/// Written here, since a library writes neither a name in a code page nor a false size.
pub fn zip_of(entries: &[Entry<'_>]) -> Vec<u8> {
    let (long, short) = (|number: usize| (number as u32).to_le_bytes(), |number: usize| (number as u16).to_le_bytes());
    let (mut body, mut index) = (Vec::new(), Vec::new());
    for &Entry { name, content, declared_size, is_locked } in entries {
        // Deflate, as one block that is not compressed.
        let packed = [&[1_u8][..], &short(content.len()), &short(!content.len()), content].concat();
        let start = [20, 0, u8::from(is_locked), 0, 8, 0, 0, 0, 33, 0];
        let (sum, sizes) = (crc32(content).to_le_bytes(), [long(packed.len()), long(declared_size)].concat());
        let header = [&start[..], &sum, &sizes, &short(name.len()), &[0, 0]].concat();
        index.extend([&b"PK\x01\x02\x14\0"[..], &header, &[0; 10], &long(body.len()), name].concat());
        body.extend([&b"PK\x03\x04"[..], &header, name, &packed].concat());
    }
    let count = short(entries.len());
    [&body[..], &index, b"PK\x05\x06\0\0\0\0", &count, &count, &long(index.len()), &long(body.len()), &[0, 0]].concat()
}

fn crc32(bytes: &[u8]) -> u32 {
    let round = |crc: u32, _| crc >> 1 ^ (0xEDB8_8320 * (crc & 1));
    !bytes.iter().fold(!0, |crc, byte| (0..8).fold(crc ^ u32::from(*byte), round))
}

/// The container of Office before 2007.
pub fn compound(streams: &[(&str, &[u8])]) -> Vec<u8> {
    let mut file = cfb::CompoundFile::create(Cursor::new(Vec::new())).unwrap();
    for (name, content) in streams {
        let mut stream = file.create_stream(name).unwrap();
        stream.write_all(content).unwrap();
        stream.flush().unwrap();
    }
    file.flush().unwrap();
    file.into_inner().into_inner()
}

/// Each link of an Office file's part is an id, a type and a target.
pub fn relationships(links: &[(&str, &str, &str)]) -> String {
    let base = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let links =
        links.iter().map(|(id, kind, to)| format!(r#"<Relationship Id="{id}" Type="{base}/{kind}" Target="{to}"/>"#));
    format!("<Relationships>{}</Relationships>", links.collect::<Vec<_>>().concat())
}

/// A part of a docx.
pub fn word_part(content: &str) -> String {
    format!(r#"<part xmlns="http://schemas.openxmlformats.org/wordprocessingml/2006/main">{content}</part>"#)
}
