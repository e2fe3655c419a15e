//! What can go wrong with a file.

use std::path::{Path, PathBuf};
use std::{fmt, io};

use crate::Error;

/// A failure to read or write, with the path and line where they are known.
///
/// ```
/// use arules::Error;
/// use arules::io::{FileErrorKind, Reader};
///
/// let Err(Error::File(error)) = Reader::fimi().read(&b"tea\ncaf\xE9\n"[..]) else { panic!() };
/// assert_eq!((error.path(), error.line()), (None, Some(2)));
/// assert!(matches!(error.kind(), FileErrorKind::Encoding { .. }));
/// ```
#[derive(Debug)]
pub struct FileError {
    path: Option<PathBuf>,
    line: Option<u64>,
    kind: Box<FileErrorKind>,
}

/// The cause of a [`FileError`].
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum FileErrorKind {
    /// The operating system, or the reader or writer that was passed in, failed.
    #[error(transparent)]
    Io(io::Error),

    /// The bytes are not text in the encoding.
    #[error("not valid {encoding} text; name the file's encoding with the `encoding` option")]
    #[non_exhaustive]
    Encoding {
        /// The encoding that was used.
        encoding: &'static str,
    },

    /// A line or a label is longer than the [limit](crate#limits).
    #[error("a {what} is longer than the limit of {limit} bytes")]
    #[non_exhaustive]
    TooLong {
        /// What is too long.
        what: &'static str,
        /// The limit in bytes.
        limit: usize,
    },

    /// The output format cannot hold a label.
    #[error("the label {label:?} cannot be written in this format: {reason}")]
    #[non_exhaustive]
    UnwritableLabel {
        /// The label as text.
        label: String,
        /// Why not.
        reason: &'static str,
    },
}

impl FileError {
    /// The file, if it was given by path.
    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    /// The line, counted from 1.
    pub fn line(&self) -> Option<u64> {
        self.line
    }

    /// The cause.
    pub fn kind(&self) -> &FileErrorKind {
        &self.kind
    }
}

impl fmt::Display for FileError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(path) = &self.path {
            write!(f, "{}: ", path.display())?;
        }
        if let Some(line) = self.line {
            write!(f, "line {line}: ")?;
        }
        self.kind.fmt(f)
    }
}

impl std::error::Error for FileError {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        self.kind.source()
    }
}

impl FileErrorKind {
    #[cold]
    pub(super) fn at(self, line: impl Into<Option<u64>>) -> Error {
        Error::File(FileError { path: None, line: line.into(), kind: Box::new(self) })
    }
}

pub(super) fn io_error(error: io::Error) -> Error {
    FileErrorKind::Io(error).at(None)
}

/// Names the file in an error about one.
pub(super) fn in_file(mut error: Error, path: &Path) -> Error {
    if let Error::File(error) = &mut error {
        error.path = Some(path.to_owned());
    }
    error
}
