//! Between the protocol's URIs and paths.

use std::borrow::Cow;
use std::path::PathBuf;

use lsp_types::Uri;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

const ESCAPED_IN_A_PATH: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// The path of a `file:` URI.
pub fn path_of(uri: &str) -> Option<PathBuf> {
    decode(uri, cfg!(windows)).map(PathBuf::from)
}

pub fn uri_of(path: &str) -> Option<Uri> {
    encode(path, cfg!(windows)).parse().ok()
}

/// The same URI as RFC 3986 has it. Editors leave `[`, `|`, spaces and more unescaped.
pub fn strict(uri: &str) -> Cow<'_, str> {
    match uri.split_once(':') {
        Some((scheme, rest)) if uri.parse::<Uri>().is_err() => {
            let bytes: Vec<u8> = percent_decode_str(rest).collect();
            let rest = percent_encoding::percent_encode(&bytes, ESCAPED_IN_A_PATH);
            format!("{scheme}:{rest}").into()
        }
        _ => uri.into(),
    }
}

fn decode(uri: &str, is_windows: bool) -> Option<String> {
    let rest = percent_decode_str(uri.strip_prefix("file:")?).decode_utf8().ok()?;
    // Any other host stays, as the start of a UNC path.
    let local = ["//localhost", "//"]
        .iter()
        .find_map(|host| rest.strip_prefix(host).filter(|path| path.starts_with('/')));
    let path = local.unwrap_or(&rest);
    if !is_windows {
        return Some(path.into());
    }
    let on_drive = path.strip_prefix('/').filter(|path| path.as_bytes().get(1) == Some(&b':'));
    Some(on_drive.unwrap_or(path).replace('/', r"\"))
}

fn encode(path: &str, is_windows: bool) -> String {
    let mut path = path.to_owned();
    if is_windows {
        // A real path comes as `\\?\C:\…` or `\\?\UNC\host\…`.
        path = path.replacen(r"\\?\UNC\", r"\\", 1).replacen(r"\\?\", "", 1).replace('\\', "/");
    }
    let start = match path.as_bytes() {
        [b'/', b'/', ..] => "file:",
        [b'/', ..] => "file://",
        _ => "file:///",
    };
    format!("{start}{}", utf8_percent_encode(&path, ESCAPED_IN_A_PATH))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_and_its_uri_name_each_other() {
        for (path, uri, is_windows) in [
            ("/a b/[v2]/체.rules", "file:///a%20b/%5Bv2%5D/%EC%B2%B4.rules", false),
            ("//host/share/a.rules", "file://host/share/a.rules", false),
            (r"C:\a\b.rules", "file:///C%3A/a/b.rules", true),
            (r"\\host\share\a.rules", "file://host/share/a.rules", true),
            (r"\\localhost2\share\a.rules", "file://localhost2/share/a.rules", true),
        ] {
            assert_eq!(encode(path, is_windows), uri);
            assert_eq!(decode(uri, is_windows).unwrap(), path);
        }
    }

    #[test]
    fn other_spellings_are_understood() {
        assert_eq!(encode(r"\\?\UNC\host\share\a", true), "file://host/share/a");
        assert_eq!(encode(r"\\?\C:\a", true), "file:///C%3A/a");
        assert_eq!(decode("file:////host/share/a", true).unwrap(), r"\\host\share\a");
        assert_eq!(decode("file://localhost/a", false).unwrap(), "/a");
        assert_eq!(strict("file:///[v2] a%20b|^/100%"), "file:///%5Bv2%5D%20a%20b%7C%5E/100%25");
    }
}
