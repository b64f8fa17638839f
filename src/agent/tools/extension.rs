//! What a file's name says of its format.

/// In lower case. Empty if there is none.
pub fn extension(path: &str) -> String {
    path.trim().rsplit_once('.').unwrap_or_default().1.to_ascii_lowercase()
}

/// `extensions` are in lower case.
pub fn has_extension(path: &str, extensions: &[&str]) -> bool {
    extensions.contains(&extension(path).as_str())
}
