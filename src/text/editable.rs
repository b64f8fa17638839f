//! Text that can be saved as it was found.

use super::encoding_of;
use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};

const BOM: char = '\u{FEFF}';

pub struct Editable {
    /// Without the byte order mark.
    pub text: String,
    encoding: &'static Encoding,
    has_bom: bool,
}

impl Editable {
    /// `None` for what is not text, or would not be saved as the same bytes.
    pub fn read(bytes: &[u8]) -> Option<Self> {
        let encoding = encoding_of(bytes);
        let text = encoding.decode(bytes).0.into_owned();
        let file = Self { text, encoding, has_bom: Encoding::for_bom(bytes).is_some() };
        (!file.text.contains('\0') && file.encode(&file.text) == bytes).then_some(file)
    }

    /// In the file's own encoding, or where `new_text` does not fit that, in UTF-8 with a byte order mark.
    pub fn encode(&self, new_text: &str) -> Vec<u8> {
        let marked = || format!("{BOM}{new_text}");
        // encoding_rs does not write UTF-16.
        if self.encoding == UTF_16LE {
            return marked().encode_utf16().flat_map(u16::to_le_bytes).collect();
        }
        if self.encoding == UTF_16BE {
            return marked().encode_utf16().flat_map(u16::to_be_bytes).collect();
        }
        let bytes = self.encoding.encode(new_text).0;
        // Some encoders put a similar character in place of one that they lack, and report nothing.
        let fits = self.encoding.decode_without_bom_handling(&bytes).0 == new_text;
        if fits && !self.has_bom { bytes.into_owned() } else { marked().into_bytes() }
    }
}
