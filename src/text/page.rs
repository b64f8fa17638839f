//! A web page's encoding, in the order that browsers follow.

use super::encoding_of;
use encoding_rs::Encoding;
use html5ever::{
    TokenizerResult,
    tendril::StrTendril,
    tokenizer::{BufferQueue, Tag, TagKind, Token, TokenSink, TokenSinkResult, Tokenizer, states::RawKind},
};

/// The standard asks for the first 1,024 bytes, but browsers honour a later tag, and pages rely on it.
const PRESCAN_BYTES: usize = 16 << 10;

/// By the byte order mark, the header, the `<meta>` tag, and then detection.
pub fn decode_page(bytes: &[u8], header_charset: Option<&str>) -> String {
    let declared = header_charset.and_then(labelled).or_else(|| prescan(bytes));
    // `decode` lets a byte order mark overrule its encoding.
    declared.unwrap_or_else(|| encoding_of(bytes)).decode(bytes).0.into_owned()
}

/// The `charset` parameter of a Content-Type.
pub fn charset_in(content_type: &str) -> Option<&str> {
    let mut parameters = content_type.split(';').filter_map(|parameter| parameter.split_once('='));
    let (_, charset) = parameters.find(|(name, _)| name.trim().eq_ignore_ascii_case("charset"))?;
    Some(charset.trim().trim_matches(['"', '\'']))
}

fn labelled(label: &str) -> Option<&'static Encoding> {
    Encoding::for_label_no_replacement(label.as_bytes())
}

fn prescan(bytes: &[u8]) -> Option<&'static Encoding> {
    let start = String::from_utf8_lossy(&bytes[..bytes.len().min(PRESCAN_BYTES)]);
    let input = BufferQueue::default();
    input.push_back(StrTendril::from_slice(&start));
    let outcome = Tokenizer::new(MetaTags, Default::default()).feed(&input);
    let TokenizerResult::EncodingIndicator(label) = outcome else { return None };
    // A page whose tags could be read as ASCII is not in UTF-16, whatever it says.
    labelled(&label).map(Encoding::output_encoding)
}

/// Stops the tokenizer at the first tag that names a known encoding. html5ever's tree builder would do so too, but it
/// takes a `<link>`'s charset for the page's, and panics on a Content-Type that ends in "charset".
struct MetaTags;

impl TokenSink for MetaTags {
    type Handle = ();

    fn process_token(&self, token: Token, _line: u64) -> TokenSinkResult<()> {
        let Token::TagToken(tag @ Tag { kind: TagKind::StartTag, .. }) = token else {
            return TokenSinkResult::Continue;
        };
        match (&*tag.name, charset_of(&tag)) {
            ("meta", Some(label)) => TokenSinkResult::EncodingIndicator(StrTendril::from_slice(label)),
            ("script", _) => TokenSinkResult::RawData(RawKind::ScriptData),
            _ => TokenSinkResult::Continue,
        }
    }
}

fn charset_of(tag: &Tag) -> Option<&str> {
    let attribute = |name: &str| tag.attrs.iter().find(|found| &*found.name.local == name).map(|found| &*found.value);
    let is_content_type = attribute("http-equiv").is_some_and(|header| header.eq_ignore_ascii_case("content-type"));
    let in_content = attribute("content").filter(|_| is_content_type).and_then(charset_in);
    attribute("charset").or(in_content).filter(|label| labelled(label).is_some())
}
