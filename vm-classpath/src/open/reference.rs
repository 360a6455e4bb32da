//! The URLs in a manifest's `Class-Path`.

use std::path::{Component, Path, PathBuf};

use crate::platform::path_from_bytes;
use crate::{Error, ErrorKind, Result};

/// `java` knows these, and ignores them in a `Class-Path`.
const OTHER_SCHEMES: [&str; 7] = ["ftp", "http", "https", "jar", "jmod", "jrt", "mailto"];

#[derive(Debug)]
pub(super) struct Reference {
    pub path: PathBuf,
    /// Only the URL's final slash decides this.
    pub is_directory: bool,
}

/// Resolves each URL against the place of its jar. The outer error is a URL for which `java`
/// skips the whole jar; an inner one costs only that reference.
pub(super) fn resolve_all(jar: &Path, class_path: &str) -> Result<Vec<Result<Reference>>> {
    class_path.split_ascii_whitespace().map(|url| resolve_url(jar, url)).collect()
}

pub(super) fn resolve_url(jar: &Path, url: &str) -> Result<Result<Reference>> {
    let url = without_url_prefix(url);
    let Some((scheme, rest)) = split_scheme(url) else { return Ok(resolve(jar, url)) };
    let fatal = |fault| {
        let message = format!("{fault} in its Class-Path: {url}");
        Err(Error::new(ErrorKind::Unsupported, jar, message))
    };
    match scheme.to_ascii_lowercase().as_str() {
        "file" => Ok(resolve(jar, rest)),
        "jar" if !rest.contains("!/") => fatal("a jar: URL without !/"),
        "mailto" if rest.is_empty() => fatal("an empty URL"),
        other if OTHER_SCHEMES.contains(&other) => {
            Ok(Err(Error::new(ErrorKind::Unsupported, url, "not a file URL")))
        }
        _ => fatal("unknown URL scheme"),
    }
}

/// `java.net.URL` allows `url:` in front of any URL.
fn without_url_prefix(url: &str) -> &str {
    match url.split_once(':') {
        Some((prefix, rest)) if prefix.eq_ignore_ascii_case("url") => rest,
        _ => url,
    }
}

fn split_scheme(url: &str) -> Option<(&str, &str)> {
    url.split_once(':').filter(|(scheme, _)| {
        scheme.starts_with(|c: char| c.is_ascii_alphabetic())
            && scheme.chars().all(|c| c.is_ascii_alphanumeric() || "+-.".contains(c))
    })
}

fn resolve(jar: &Path, url: &str) -> Result<Reference> {
    let mut location = url.split_once('#').map_or(url, |(location, _fragment)| location);
    if let Some(rest) = location.strip_prefix("//") {
        let (host, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
        if !host.is_empty() && !host.eq_ignore_ascii_case("localhost") {
            return Err(Error::new(ErrorKind::Unsupported, url, "it is on another host"));
        }
        location = path;
    }
    if location.is_empty() {
        return Ok(Reference { path: jar.into(), is_directory: false });
    }
    let decoded = decode(location).ok_or_else(|| Error::malformed(url, "a bad % escape"))?;

    // A URL drops `..` by its text, whatever links lie on the way.
    let mut path = jar.parent().unwrap_or(jar).to_owned();
    for part in path_from_bytes(&decoded).components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir => drop(path.pop()),
            _ => path.push(part),
        }
    }
    let is_directory = matches!(location.rsplit('/').next(), Some("" | "." | ".."));
    Ok(Reference { path, is_directory })
}

fn decode(text: &str) -> Option<Vec<u8>> {
    let mut decoded = Vec::with_capacity(text.len());
    let mut bytes = text.bytes();
    while let Some(byte) = bytes.next() {
        let mut digit = || char::from(bytes.next()?).to_digit(16);
        decoded.push(if byte == b'%' { (digit()? << 4 | digit()?) as u8 } else { byte });
    }
    Some(decoded)
}
