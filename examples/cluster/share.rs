//! One process's share of the input.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};

use arules::TransactionDb;
use arules::io::Reader;

use crate::{Args, Failure};

/// Reads the lines that start within this process's part of the file's `len` bytes.
pub fn read(args: &Args, len: u64) -> Result<TransactionDb<String>, Failure> {
    let mut file = BufReader::new(File::open(&args.file)?);
    let mut boundary =
        |process: usize| line_start(&mut file, (u128::from(len) * process as u128 / args.processes as u128) as u64);
    let (end, start) = (boundary(args.process + 1)?, boundary(args.process)?);
    let mut share = Vec::new();
    file.take(end - start).read_to_end(&mut share)?;
    let mut lines = share.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&share).split(|&byte| byte == b'\n');
    if share.iter().take(8).any(|&byte| byte == 0) || lines.any(|line| matches!(line.first(), Some(b'@' | b'#' | b'%')))
    {
        return Err(
            "a file in UTF-16, or with SPMF's names or comments, cannot be read in parts; save it as plain FIMI".into(),
        );
    }
    // Only the start of a file tells whether it looks like something else.
    let loaded = Reader::fimi().as_is(start > 0).read(&share[..]);
    Ok(loaded.map_err(|error| format!("from byte {start}: {error}"))?.into_db())
}

/// Moves to the first line that starts at or after `offset`, and tells where that is.
fn line_start(file: &mut BufReader<File>, offset: u64) -> io::Result<u64> {
    file.seek(SeekFrom::Start(offset.saturating_sub(1)))?;
    if offset > 0 {
        file.skip_until(b'\n')?;
    }
    file.stream_position()
}
