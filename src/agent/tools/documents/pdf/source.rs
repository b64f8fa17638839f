//! A PDF as unpdf's text finder is given it: with the CJK encodings that it lacks, and with sideways pages turned.

use encoding_rs::{BIG5, EUC_JP, EUC_KR, Encoding, GB18030, SHIFT_JIS};
use std::{collections::BTreeMap, iter::successors};
use unpdf::{
    Result,
    parser::{
        backend::{
            BackendFontInfo, ContentOp, DecodedText, GlyphAdvance, PageBox, PageContent, PageId, PaintedXObject,
            PdfBackend, PdfMetadataRaw, RawBackend, RawOutlineItem, RawXObject, ResourceScope,
        },
        raw::{PdfDict, PdfObject, RawDocument},
    },
};

/// A damaged file's objects may be each other's parents.
const MAX_PARENTS: usize = 64;
/// Holds the largest page, however it is turned.
const EVERYWHERE: PageBox = PageBox { llx: -30_000.0, lly: -30_000.0, urx: 30_000.0, ury: 30_000.0 };

/// Predefined CMaps whose codes are those of an ordinary encoding, by a part of their names. The first match holds.
static CMAPS: [(&str, Option<&Encoding>); 11] = [
    ("Uni", None),
    ("CNS", None),
    ("RKSJ", Some(SHIFT_JIS)),
    ("B5", Some(BIG5)),
    ("UHC", Some(EUC_KR)),
    ("KSC-EUC", Some(EUC_KR)),
    ("KSCpc", Some(EUC_KR)),
    ("78-EUC", Some(EUC_JP)),
    ("GBK", Some(GB18030)),
    ("-EUC", Some(GB18030)),
    ("EUC", Some(EUC_JP)),
];

pub struct Pdf {
    pub backend: RawBackend,
    /// The backend keeps its own copy to itself.
    pub objects: RawDocument,
    pub pages: BTreeMap<u32, PageId>,
}

impl Pdf {
    pub fn load(content: &[u8]) -> Result<Self> {
        let backend = RawBackend::load_bytes(content)?;
        Ok(Self { pages: backend.pages(), backend, objects: RawDocument::load(content)? })
    }

    /// The object at the end of `path`, from key to key.
    pub fn get<'a>(&'a self, dict: &'a PdfDict, path: &[&[u8]]) -> Option<&'a PdfObject> {
        let (key, rest) = path.split_first()?;
        let found = self.objects.resolve(dict.get(*key)?);
        if rest.is_empty() { Some(found) } else { self.get(found.as_dict()?, rest) }
    }

    /// `dict`, and those that it inherits from.
    pub fn lineage<'a>(&'a self, dict: &'a PdfDict) -> Vec<&'a PdfDict> {
        successors(Some(dict), |dict| self.get(dict, &[b"Parent"])?.as_dict()).take(MAX_PARENTS).collect()
    }

    fn encoding(&self, scope: ResourceScope, font: &[u8]) -> Option<&'static Encoding> {
        let form = scope.form.and_then(|form| self.objects.get_dict(form).ok());
        let mut owners = form.into_iter().chain(self.lineage(self.objects.get_dict(scope.page).ok()?));
        let font = owners.find_map(|owner| self.get(owner, &[b"Resources", b"Font", font]))?;
        let cmap = str::from_utf8(self.get(font.as_dict()?, &[b"Encoding"])?.as_name()?).ok()?;
        CMAPS.iter().find(|(part, _)| cmap.contains(*part))?.1
    }
}

pub struct Source<'a> {
    pub pdf: &'a Pdf,
    /// The direction that is to run from left to right.
    pub turn: Option<[f32; 2]>,
}

impl PdfBackend for Source<'_> {
    fn decode_text(&self, scope: ResourceScope, font: &[u8], bytes: &[u8]) -> DecodedText {
        let decoded = self.pdf.backend.decode_text(scope, font, bytes);
        match decoded.suppressed.as_ref().and_then(|_| self.pdf.encoding(scope, font)) {
            Some(encoding) => DecodedText::text(encoding.decode_without_bom_handling(bytes).0.into_owned()),
            None => decoded,
        }
    }

    fn page_content_with_losses(&self, page: PageId) -> Result<PageContent> {
        let mut content = self.pdf.backend.page_content_with_losses(page)?;
        if let Some([x, y]) = self.turn {
            content.data = [format!("{x:.4} {:.4} {y:.4} {x:.4} 0 0 cm\n", -y).into_bytes(), content.data].concat();
        }
        Ok(content)
    }

    fn crop_box(&self, page: PageId) -> PageBox {
        if self.turn.is_some() { EVERYWHERE } else { self.pdf.backend.crop_box(page) }
    }

    fn pages(&self) -> BTreeMap<u32, PageId> {
        self.pdf.pages.clone()
    }

    fn page_box(&self, page: PageId) -> PageBox {
        self.pdf.backend.page_box(page)
    }

    fn page_fonts(&self, scope: ResourceScope) -> Result<Vec<BackendFontInfo>> {
        self.pdf.backend.page_fonts(scope)
    }

    fn page_content(&self, page: PageId) -> Result<Vec<u8>> {
        Ok(self.page_content_with_losses(page)?.data)
    }

    fn decode_content(&self, data: &[u8]) -> Result<Vec<ContentOp>> {
        self.pdf.backend.decode_content(data)
    }

    fn glyph_advances(&self, scope: ResourceScope, font: &[u8], bytes: &[u8]) -> Option<Vec<GlyphAdvance>> {
        self.pdf.backend.glyph_advances(scope, font, bytes)
    }

    fn is_vertical_font(&self, scope: ResourceScope, font: &[u8]) -> bool {
        self.pdf.backend.is_vertical_font(scope, font)
    }

    fn xobject(&self, scope: ResourceScope, name: &[u8]) -> Option<PaintedXObject> {
        self.pdf.backend.xobject(scope, name)
    }

    fn page_xobjects(&self, page: PageId) -> Result<Vec<RawXObject>> {
        self.pdf.backend.page_xobjects(page)
    }

    fn metadata(&self) -> PdfMetadataRaw {
        self.pdf.backend.metadata()
    }

    fn outline(&self) -> Result<Vec<RawOutlineItem>> {
        self.pdf.backend.outline()
    }
}
