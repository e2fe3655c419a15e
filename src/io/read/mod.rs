//! Reading a database.

mod fimi;
mod loader;
mod text;

use std::fs::File;
use std::io::Read;
use std::path::Path;

use encoding_rs::Encoding;

use super::error::{in_file, io_error};
use crate::{Error, Result};
use loader::Loader;
pub use loader::{Loaded, ReadReport};
use text::Text;

/// Reads a database from a file, in one pass.
///
/// ```
/// use arules::io::Reader;
///
/// let loaded = Reader::fimi().read("1 2 2\n\n2 3\n".as_bytes())?;
/// let report = loaded.report();
/// assert_eq!((report.rows(), report.blank_rows(), report.repeats()), (3, 1, 1));
/// assert_eq!(loaded.into_db().count(["2"]), 2);
/// # Ok::<(), arules::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Reader {
    encoding: Option<String>,
    keep_blank_rows: bool,
}

impl Reader {
    /// For the FIMI format: one basket a line, its labels separated by spaces or tabs.
    pub fn fimi() -> Self {
        Self { encoding: None, keep_blank_rows: false }
    }

    /// The file's encoding, by its [web name](https://encoding.spec.whatwg.org/#names-and-labels),
    /// such as `"windows-1252"` or `"gbk"`. The default is UTF-8, and a byte-order mark overrides it.
    pub fn encoding(mut self, name: &str) -> Self {
        self.encoding = Some(name.to_owned());
        self
    }

    /// Whether blank rows are empty baskets, which count towards support. By default they are skipped.
    pub fn keep_blank_rows(mut self, keep: bool) -> Self {
        self.keep_blank_rows = keep;
        self
    }

    /// Reads the file at `path`.
    ///
    /// # Errors
    ///
    /// As for [`read`](Self::read), naming the path.
    pub fn read_path(&self, path: impl AsRef<Path>) -> Result<Loaded> {
        let path = path.as_ref();
        File::open(path).map_err(io_error).and_then(|file| self.read(file)).map_err(|error| in_file(error, path))
    }

    /// Reads `source` to its end. It need not be buffered.
    ///
    /// # Errors
    ///
    /// [`Error::File`] with the cause and the line, or [`Error::InvalidParameter`] for an option.
    pub fn read(&self, mut source: impl Read) -> Result<Loaded> {
        self.read_dyn(&mut source)
    }

    fn read_dyn(&self, source: &mut dyn Read) -> Result<Loaded> {
        let name = self.encoding.as_deref().unwrap_or("utf-8");
        let encoding = Encoding::for_label_no_replacement(name.as_bytes()).ok_or_else(|| {
            Error::invalid("encoding", format_args!("{name:?}"), "a name such as utf-8, utf-16le, windows-1252 or gbk")
        })?;
        let mut loader = Loader::new(self.keep_blank_rows);
        fimi::read(Text::new(source, encoding), &mut loader)?;
        Ok(loader.finish())
    }
}
