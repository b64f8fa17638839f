//! `write_file` and `edit_file`. They say what is to be written, and leave the writing to the run.

use crate::{
    agent::{
        tools::{Output, extension::has_extension},
        workspace::Workspace,
    },
    text::Editable,
};
use anyhow::{Context, Result, bail, ensure};

/// Formats that are not text, with what to do instead.
const BINARY: [(&[&str], &str); 4] = [
    (&["xlsx", "xlsm", "xlsb", "xls", "ods"], "Use run_code with writeTable(path, rows) for an .xlsx, or write a .csv"),
    (
        &["docx", "doc", "odt", "pptx", "ppt", "odp", "pdf", "epub"],
        "No tool writes that format. Write a .md or .html file instead, and tell the user",
    ),
    (
        &["png", "jpg", "jpeg", "gif", "webp", "bmp", "ico", "tif", "tiff"],
        "Use run_code with writeChart for a chart as .png, or write an .svg",
    ),
    (&["zip", "gz", "tgz", "tar", "7z", "rar", "mp3", "mp4", "wav", "ogg"], "Write plain files instead"),
];

/// Refuses text under the name of a format that is not text: nobody could open it.
pub fn check_format(path: &str, content: &[u8]) -> Result<()> {
    let Some((_, advice)) = BINARY.iter().find(|(extensions, _)| has_extension(path, extensions)) else {
        return Ok(());
    };
    let is_text = str::from_utf8(content).is_ok_and(|text| !text.contains('\0'));
    ensure!(!is_text, "Nothing was written: {path} would hold plain text, and would not open. {advice}");
    Ok(())
}

pub fn write(path: String, content: String) -> Result<Output> {
    check_format(&path, content.as_bytes())?;
    Ok(written(path, content.into_bytes()))
}

pub async fn edit(workspace: &Workspace<'_>, path: String, old: String, new: String) -> Result<Output> {
    ensure!(!old.is_empty(), "old_text is empty. To replace the whole file, use write_file");
    let (content, source) = workspace.read_stamped(&path).await?;
    let change = move || replace(&path, &content, old, new).map(|content| written(path, content));
    let output = tokio::task::spawn_blocking(change).await??;
    Ok(Output { sources: Vec::from_iter(source), ..output })
}

fn replace(path: &str, content: &[u8], mut old: String, mut new: String) -> Result<Vec<u8>> {
    // A PDF can be all ASCII, but holds the positions of its own parts.
    let file = Editable::read(content).filter(|_| !content.starts_with(b"%PDF-")).with_context(|| {
        format!("{path} is not text, or an edit would damage it, so it was left as it is. Write a new file instead")
    })?;
    let text = &file.text;
    // A model writes \n whatever the file has.
    let has_exact_line_ends = old.contains('\r') || new.contains('\r') || old.contains('\n') && text.contains(&old);
    if text.contains("\r\n") && !has_exact_line_ends {
        (old, new) = (old.replace('\n', "\r\n"), new.replace('\n', "\r\n"));
    }
    match text.matches(&old).count() {
        0 => bail!("old_text is not in {path}. Read the file, and copy the text exactly"),
        1 => Ok(file.encode(&text.replacen(&old, &new, 1))),
        count => bail!("old_text occurs {count} times in {path}. Include more of the text around it"),
    }
}

fn written(path: String, content: Vec<u8>) -> Output {
    let text = format!("Wrote {} bytes to {path}.", content.len());
    Output { writes: vec![(path, content)], ..text.into() }
}
