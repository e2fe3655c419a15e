//! One process's share of the input.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};

use arules::TransactionDb;
use arules::io::Reader;

use crate::{Args, Failure};

/// Reads the lines that start within this process's part of the file's `len` bytes.
pub fn read(args: &Args, len: u64) -> Result<TransactionDb<String>, Failure> {
    let mut file = BufReader::new(File::open(&args.file)?);
    if args.process == 0 {
        let head = file.fill_buf()?;
        let is_marked = |line: &[u8]| {
            line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line).first().is_some_and(|first| b"@#%".contains(first))
        };
        if head.contains(&0) || head.split(|&byte| byte == b'\n').any(is_marked) {
            return Err(
                "a file in UTF-16, or with SPMF's names or comments, cannot be read in parts; save it as plain FIMI"
                    .into(),
            );
        }
    }
    let mut boundary =
        |process: usize| line_start(&mut file, (u128::from(len) * process as u128 / args.processes as u128) as u64);
    let (end, start) = (boundary(args.process + 1)?, boundary(args.process)?);
    // Only the start of a file tells whether it looks like something else.
    let loaded = Reader::fimi().as_is(start > 0).read(file.take(end - start));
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
