//! Finding an id that comes twice, among more ids than fit in memory.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::fs::File;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io::{self, Read, Seek, SeekFrom, Write};

use super::Spiller;
use crate::error::file::in_file;
use crate::io::FileErrorKind;
use crate::run::Run;
use crate::{Error, Result};

/// Two hashes of an id, so that no two ids of a database are likely to share both, and then its line.
/// It is big-endian, so that equal ids sort by line.
type Sighting = [u8; HASH_BYTES + 8];
const HASH_BYTES: usize = 16;

/// Sorts the ids' hashes a batch at a time, and merges the batches from disk at the end.
pub(super) struct RepeatFinder<'a> {
    spiller: &'a Spiller,
    batch: Vec<Sighting>,
    batch_len: usize,
    /// Holds `full_batches` batches, once there is one.
    file: Option<File>,
    full_batches: usize,
}

impl<'a> RepeatFinder<'a> {
    pub(super) fn new(spiller: &'a Spiller) -> Self {
        // A larger batch would only put off the error for a file that is not grouped at all.
        let batch_len = (spiller.memory / 4 / size_of::<Sighting>() as u64).clamp(1, 1 << 20) as usize;
        Self { spiller, batch: Vec::new(), batch_len, file: None, full_batches: 0 }
    }

    pub(super) fn add(&mut self, id: &str, line: u64) -> Result<()> {
        // The hashes have no random seed, so that a file gives the same error every time.
        let hash = |salt: u8| BuildHasherDefault::<DefaultHasher>::new().hash_one((salt, id));
        let words = [hash(0), hash(1), line].map(u64::to_be_bytes);
        self.batch.push(std::array::from_fn(|byte| words.as_flattened()[byte]));
        if self.batch.len() == self.batch_len {
            self.check_batch()?;
            let mut file = self.file.take().map_or_else(|| self.spiller.create_file(), Ok)?;
            file.write_all(self.batch.as_flattened()).map_err(|error| disk_error(self.spiller, error))?;
            (self.file, self.full_batches) = (Some(file), self.full_batches + 1);
            self.batch.clear();
        }
        Ok(())
    }

    fn check_batch(&mut self) -> Result<()> {
        self.batch.sort_unstable();
        self.batch.windows(2).try_for_each(|pair| check_differ(&pair[0], &pair[1]))
    }

    pub(super) fn finish(mut self, run: &Run) -> Result<()> {
        self.check_batch()?;
        let Some(mut file) = self.file else { return Ok(()) };
        let (batch_len, block_len) = (self.batch_len, self.batch_len.div_ceil(self.full_batches));
        // Of each batch: the part that is in memory, last first, and how much has been read.
        let mut batches = vec![(Vec::new(), 0); self.full_batches];
        self.batch.reverse();
        batches.push((self.batch, batch_len));
        let mut next_of = |batch: usize| -> io::Result<_> {
            let (block, read) = &mut batches[batch];
            if block.is_empty() && *read < batch_len {
                block.resize(block_len.min(batch_len - *read), Sighting::default());
                file.seek(SeekFrom::Start(
                    (batch as u64 * batch_len as u64 + *read as u64) * size_of::<Sighting>() as u64,
                ))?;
                file.read_exact(block.as_flattened_mut())?;
                block.reverse();
                *read += block.len();
            }
            Ok(block.pop().map(|sighting| Reverse((sighting, batch))))
        };
        let mut heads = BinaryHeap::new();
        for batch in 0..=self.full_batches {
            heads.extend(next_of(batch).map_err(|error| disk_error(self.spiller, error))?);
        }
        for step in 0_u64.. {
            let Some(Reverse((least, batch))) = heads.pop() else { break };
            heads.extend(next_of(batch).map_err(|error| disk_error(self.spiller, error))?);
            heads.peek().map_or(Ok(()), |Reverse((next, _))| check_differ(&least, next))?;
            if step.is_multiple_of(1 << 12) {
                run.check()?;
            }
        }
        Ok(())
    }
}

fn check_differ(earlier: &Sighting, later: &Sighting) -> Result<()> {
    let line = |sighting: &Sighting| u64::from_be_bytes(sighting.last_chunk().copied().unwrap_or_default());
    if earlier[..HASH_BYTES] == later[..HASH_BYTES] {
        return Err(FileErrorKind::NotGrouped { earlier_line: line(earlier) }.at(line(later)));
    }
    Ok(())
}

fn disk_error(spiller: &Spiller, cause: io::Error) -> Error {
    in_file(FileErrorKind::Spill { cause }.at(None), &spiller.folder.clone().unwrap_or_else(std::env::temp_dir))
}
