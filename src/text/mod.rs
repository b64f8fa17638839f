//! Bytes into text, and back.

mod count;
mod duration;
mod editable;
mod page;
mod terms;
mod typed;

pub use count::{NUMERALS, read_count};
pub use duration::read_duration;
pub use editable::Editable;
pub use page::{charset_in, decode_page};
pub use terms::{indexed_terms, query_terms};
pub use typed::{decode_typed, name_fence, name_look_alike};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::Encoding;
use unicode_normalization::UnicodeNormalization;

/// How much the detector is shown, from the first byte that is not ASCII. It is far slower than decoding.
const SAMPLE_BYTES: usize = 256 << 10;

/// For bytes that come with no word of their encoding. What cannot be decoded becomes U+FFFD.
pub fn decode(bytes: &[u8]) -> String {
    encoding_of(bytes).decode(bytes).0.into_owned()
}

fn encoding_of(bytes: &[u8]) -> &'static Encoding {
    if let Some((encoding, _)) = Encoding::for_bom(bytes) {
        return encoding;
    }
    let end = bytes.len().min(Encoding::ascii_valid_up_to(bytes) + SAMPLE_BYTES);
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    // Never as the stream's end: a sample or a log may stop inside a character, which would rule its encoding out.
    detector.feed(&bytes[..end], false);
    detector.guess(None, Utf8Detection::Allow)
}

/// For comparing texts whatever their case, and whether or not an accent is a character of its own.
pub fn fold(text: &str) -> String {
    text.to_lowercase().nfc().collect()
}
