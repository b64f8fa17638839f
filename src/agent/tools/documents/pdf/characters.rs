//! Characters as people would type them, so that a search for a word finds it.

use crate::text;
use encoding_rs::Encoding;
use std::iter::once;
use unicode_normalization::UnicodeNormalization;

/// The radicals that NFKC leaves alone, and Unicode's equivalent ideograph for each.
const RADICALS: &str = "⺁⺂⺃⺄⺅⺆⺈⺉⺊⺌⺍⺎⺏⺐⺒⺓⺔⺕⺖⺗⺘⺙⺛⺜⺝⺞⺟⺠⺡⺢⺣⺤⺥⺦\
    ⺧⺨⺩⺫⺬⺭⺯⺰⺱⺲⺴⺶⺹⺺⺻⺼⺾⺿⻀⻁⻂⻃⻄⻅⻆⻈⻉⻋⻌⻍⻎⻏⻐⻑\
    ⻒⻓⻔⻖⻗⻘⻙⻚⻛⻜⻝⻟⻠⻢⻣⻤⻥⻦⻧⻨⻩⻪⻫⻬⻭⻮⻯⻰⻱⻲⻳";
const IDEOGRAPHS: &str = "厂乛乚乙亻冂刀刂卜小小兀尣尢巳幺彑彐忄心扌攵旡日月歺母民氵氺灬爫爫丬\
    牛犭王目示礻糹纟罓罒冗羊耂肀聿肉艹艹艹虎衤覀西见角讠贝车辶辶辶邑钅長\
    镸长门阝雨青韦页风飞食飠饣马骨鬼鱼鸟卤麦黄黾斉齐歯齿竜龙龜亀龟";

/// PDFDocEncoding from 0x80 to 0xA0. Above that it is Latin-1.
const PDF_DOC: &str = "•†‡…—–ƒ⁄‹›−‰„“”‘’‚™ﬁﬂŁŒŠŸŽıłœšž\u{fffd}€";

/// Fonts draw a radical and its ideograph with one glyph, and printing to PDF may name that glyph as the radical.
pub fn normalise(text: &str) -> String {
    let mut normal = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '\u{2e80}'..='\u{2eff}' => {
                let pair = RADICALS.chars().zip(IDEOGRAPHS.chars()).find(|(radical, _)| *radical == character);
                normal.push(pair.map_or(character, |(_, ideograph)| ideograph));
            }
            // Kangxi radicals, duplicate ideographs and ligatures. On all text, NFKC would turn m² into m2.
            '\u{2f00}'..='\u{2fdf}' | '\u{f900}'..='\u{fb06}' => normal.extend(once(character).nfkc()),
            // East Asian fonts map their half-width space to this.
            '\u{2002}' => normal.push(' '),
            _ => normal.push(character),
        }
    }
    normal
}

/// A string that is no part of a page, such as a field's value.
pub fn text_string(bytes: &[u8]) -> String {
    let from_pdf_doc = |&byte: &u8| {
        let special = byte.checked_sub(0x80).and_then(|index| PDF_DOC.chars().nth(usize::from(index)));
        special.unwrap_or(char::from(byte))
    };
    let is_unicode = Encoding::for_bom(bytes).is_some() || str::from_utf8(bytes).is_ok();
    let decoded: String = if is_unicode { text::decode(bytes) } else { bytes.iter().map(from_pdf_doc).collect() };
    decoded.trim().replace("\r\n", "\n").replace('\r', "\n")
}
