//! Keeps a URL's password and query out of whatever quotes the command line.

use std::ffi::OsString;
use std::path::Path;

use cobasket_input::{has_secret, without_secrets};

/// The URL with a secret that a word is, or gives to an option, and how it may be shown.
fn secret_in(word: &OsString) -> Option<(&str, String)> {
    let word = word.to_str()?;
    let url = word.split_once('=').filter(|it| it.0.starts_with("--")).map_or(word, |it| it.1);
    let path = Path::new(url);
    has_secret(path).then(|| (url, without_secrets(path).display().to_string()))
}

/// `text` without the secrets of any of the `words`.
pub fn hide(text: String, words: &[OsString]) -> String {
    words.iter().filter_map(secret_in).fold(text, |text, (url, shown)| text.replace(url, &shown))
}

/// The `words` without their secrets.
pub fn shown(words: &[OsString]) -> Vec<OsString> {
    let show = |word: &OsString| match secret_in(word) {
        Some((url, shown)) => word.to_string_lossy().replace(url, &shown).into(),
        None => word.clone(),
    };
    words.iter().map(show).collect()
}
