//! The names of encodings.

use encoding_rs::Encoding;

use crate::{Error, Result};

/// Python's names that differ from the web's in more than their punctuation.
const PYTHON_NAMES: [(&str, &str); 11] = [
    ("utf8sig", "utf-8"),
    ("utf16", "utf-16"),
    ("utf16le", "utf-16le"),
    ("utf16be", "utf-16be"),
    ("cp874", "windows-874"),
    ("cp932", "shift_jis"),
    ("cp936", "gbk"),
    ("cp949", "euc-kr"),
    ("cp950", "big5"),
    ("macroman", "macintosh"),
    ("maccyrillic", "x-mac-cyrillic"),
];

/// The encoding with this name on the web or in Python.
pub(super) fn by_name(name: &str) -> Result<&'static Encoding> {
    let bare = name.to_ascii_lowercase().replace(['-', '_', ' '], "");
    let renamed = PYTHON_NAMES.iter().find(|(python, _)| *python == bare).map_or(&*bare, |(_, web)| web);
    let known =
        [name, &name.replace('_', "-"), renamed].map(|name| Encoding::for_label_no_replacement(name.as_bytes()));
    known.into_iter().flatten().next().ok_or_else(|| {
        let range = match &*bare {
            "unicodeescape" | "ansi" | "mbcs" => {
                "the code page that the file is in, such as windows-1252 for Western European text"
            }
            _ => {
                "one of the web's encodings, such as utf-8, utf-16le, windows-1252 or gbk; others that Python \
                 knows, such as cp437, are not supported, so convert the file to UTF-8"
            }
        };
        Error::invalid("encoding", format_args!("{name:?}"), range)
    })
}
