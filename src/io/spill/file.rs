//! The shards of one deal in one temporary file, each as a list of blocks.
//!
//! A block holds whole rows. A row is a `u32` with twice its length, plus 1 if a `u32` weight
//! follows, and then its ranks, each in as few bytes as the last rank takes. All are little-endian.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use super::Spiller;
use crate::branchless::{copy_padded, grow};
use crate::error::file::in_file;
use crate::io::FileErrorKind;
use crate::run::{Flow, Run};
use crate::shard::{Cutter, Deal};
use crate::{Error, Result};

/// Larger blocks are no quicker to write, and push more out of the cache.
const MAX_BLOCK_BYTES: u64 = 1 << 16;
/// Spare bytes after rows, which are copied and decoded in whole words and vectors.
const PADDING: usize = 32;

/// Where one shard's rows are, and how many there are.
#[derive(Clone, Default)]
pub(super) struct Extent {
    /// The offset and the length of each block.
    blocks: Vec<(u64, usize)>,
    pub(super) rows: u64,
    pub(super) entries: u64,
}

pub(super) struct SpillFile {
    pub(super) deal: Arc<Deal>,
    /// By shard.
    pub(super) extents: Vec<Extent>,
    rank_bytes: usize,
    folder: PathBuf,
    file: Mutex<File>,
}

impl Spiller {
    pub(super) fn create_file(&self) -> Result<File> {
        let folder = self.chosen_folder();
        tempfile::tempfile_in(&folder).map_err(|error| spill_error(error, &folder))
    }

    fn chosen_folder(&self) -> PathBuf {
        // Asking for the default panics where there is no file system.
        let default = || if cfg!(target_family = "wasm") { "/tmp".into() } else { std::env::temp_dir() };
        self.folder.clone().unwrap_or_else(default)
    }
}

fn spill_error(error: io::Error, folder: &std::path::Path) -> Error {
    in_file(FileErrorKind::Spill { cause: error }.at(None), folder)
}

impl SpillFile {
    /// Visits a shard's rows and their weights, until `visit` breaks.
    pub(super) fn for_each_row(
        &self,
        shard: usize,
        run: &Run,
        mut visit: impl FnMut(&[u32], u32) -> Flow<ControlFlow<()>>,
    ) -> Flow<ControlFlow<()>> {
        let (mut block, mut ranks) = (Vec::new(), Vec::new());
        let (width, mask) = (self.rank_bytes, u32::MAX >> (32 - 8 * self.rank_bytes));
        for &(offset, len) in &self.extents[shard].blocks {
            run.check()?;
            grow(&mut block, len + PADDING);
            let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
            let read = file.seek(SeekFrom::Start(offset)).and_then(|_| file.read_exact(&mut block[..len]));
            read.map_err(|error| spill_error(error, &self.folder))?;
            drop(file);

            let word = |at: usize| u32::from_le_bytes(block[at..].first_chunk().copied().unwrap_or_default());
            let mut at = 0;
            while at < len {
                let (row_len, is_weighted) = (word(at) as usize / 2, word(at) % 2 == 1);
                let weight = if is_weighted { word(at + 4) } else { 1 };
                at += if is_weighted { 8 } else { 4 };
                // Short rows are decoded past their end, which spares a mispredicted branch.
                grow(&mut ranks, row_len + 8);
                for (group, first) in ranks.as_chunks_mut::<8>().0.iter_mut().zip((0..row_len).step_by(8)) {
                    *group = std::array::from_fn(|index| word(at + (first + index) * width) & mask);
                }
                at += row_len * width;
                if visit(&ranks[..row_len], weight)?.is_break() {
                    return Ok(ControlFlow::Break(()));
                }
            }
        }
        Ok(ControlFlow::Continue(()))
    }
}

/// Appends rows to a new [`SpillFile`].
pub(super) struct RowEncoder {
    spill: SpillFile,
    /// The current row's ranks as bytes.
    encoded: Vec<u8>,
    /// By shard, its next block and the bytes of that which are used.
    pending: Vec<(Vec<u8>, usize)>,
    block_bytes: usize,
    written: u64,
}

impl RowEncoder {
    pub(super) fn new(spiller: &Spiller, file: File, deal: Arc<Deal>) -> Self {
        let shards = deal.shard_count;
        Self {
            encoded: Vec::new(),
            pending: vec![(Vec::new(), 0); shards],
            block_bytes: (spiller.memory / 8 / shards as u64).min(MAX_BLOCK_BYTES) as usize,
            written: 0,
            spill: SpillFile {
                extents: vec![Extent::default(); shards],
                rank_bytes: deal.ids.len().max(1).ilog2() as usize / 8 + 1,
                folder: spiller.chosen_folder(),
                file: Mutex::new(file),
                deal,
            },
        }
    }

    /// Writes the prefixes of the cutter's basket.
    #[inline]
    pub(super) fn add(&mut self, cutter: &mut Cutter, weight: u32) -> Flow {
        let Self { spill, encoded, pending, block_bytes, written } = self;
        let SpillFile { deal, extents, rank_bytes: width, folder, file } = spill;
        grow(encoded, cutter.ranks.len() * *width + PADDING);
        for (index, rank) in cutter.ranks.iter().enumerate() {
            encoded[index * *width..][..4].copy_from_slice(&rank.to_le_bytes());
        }
        let header_bytes = if weight == 1 { 4 } else { 8 };
        for (shard, prefix) in cutter.prefixes(deal) {
            let ((block, used), extent) = (&mut pending[shard], &mut extents[shard]);
            let (header, bytes) = (2 * prefix.len() as u32 + u32::from(weight != 1), prefix.len() * *width);
            grow(block, *used + header_bytes + bytes + PADDING);
            block[*used..][..8].copy_from_slice(&(u64::from(weight) << 32 | u64::from(header)).to_le_bytes());
            copy_padded::<_, PADDING>(encoded, bytes, &mut block[*used + header_bytes..]);
            *used += header_bytes + bytes;
            extent.rows += 1;
            extent.entries += prefix.len() as u64;
            if *used >= *block_bytes {
                append(file, written, &block[..std::mem::take(used)], extent)
                    .map_err(|error| spill_error(error, folder))?;
            }
        }
        Ok(())
    }

    pub(super) fn finish(mut self) -> Flow<SpillFile> {
        let SpillFile { extents, folder, file, .. } = &mut self.spill;
        for ((block, used), extent) in self.pending.iter().zip(extents) {
            append(file, &mut self.written, &block[..*used], extent).map_err(|error| spill_error(error, folder))?;
        }
        Ok(self.spill)
    }
}

#[inline(never)]
fn append(file: &mut Mutex<File>, written: &mut u64, block: &[u8], extent: &mut Extent) -> io::Result<()> {
    file.get_mut().unwrap_or_else(PoisonError::into_inner).write_all(block)?;
    extent.blocks.push((*written, block.len()));
    *written += block.len() as u64;
    Ok(())
}
