//! Spelling families out as sets of ascending ids.

use super::{Step, Subsets};
use crate::branchless::{copy_padded, grow};
use crate::itemsets::SetRecord;
use crate::query::Lengths;
use crate::run::{Flow, Output, Position, Run, Sink};
use crate::simd::{ID_LANES, Kernels, dispatch};

/// Ids after which a batch is passed on; it then still fits the second-level cache.
const IDS_PER_BATCH: usize = 1 << 15;
/// Sets up to this length are kept sorted as they grow, in two vectors. Longer ones are sorted anew.
const PRESORTED: usize = 2 * ID_LANES;

/// Expands steps into batches of sets for another output.
pub(crate) struct SetOutput<'a> {
    pub(crate) run: &'a Run,
    pub(crate) lengths: Lengths,
    pub(crate) batches: &'a dyn Output<SetRecord>,
}

impl Output<Step> for SetOutput<'_> {
    fn open(&self, position: &Position) -> Box<dyn Sink<Step> + '_> {
        Box::new(SetSink {
            output: self,
            batches: self.batches.open(position),
            required: Vec::new(),
            sorted: vec![[u32::MAX; PRESORTED]],
            optional: Vec::new(),
            subsets: Subsets::default(),
            ids: Vec::new(),
            id_count: 0,
            records: Vec::new(),
        })
    }
}

struct SetSink<'a> {
    output: &'a SetOutput<'a>,
    batches: Box<dyn Sink<SetRecord> + 'a>,
    required: Vec<u32>,
    /// For each short length, that many of `required`, ascending and padded with `u32::MAX`.
    sorted: Vec<[u32; PRESORTED]>,
    optional: Vec<u32>,
    subsets: Subsets,
    ids: Vec<u32>,
    id_count: usize,
    records: Vec<SetRecord>,
}

impl Sink<Step> for SetSink<'_> {
    fn accept(&mut self, ids: &[u32], steps: &[Step]) -> Flow {
        let SetOutput { run, lengths, batches } = *self.output;
        // A result that cannot fit is refused before it fills the memory.
        batches.foresee(&|| {
            let sizes = steps.iter().map(|step| step.size(lengths));
            let (sets, items) = sizes.fold((0, 0), |total, size| (total.0 + size.0, total.1 + size.1));
            (sets, sets * size_of::<SetRecord>() as u128 + items * size_of::<u32>() as u128)
        })?;
        dispatch!(run.tuning().simd, simd => self.expand(simd, ids, steps))
    }

    fn finish(&mut self) -> Flow {
        self.flush()?;
        self.batches.finish()
    }
}

impl SetSink<'_> {
    #[inline(always)]
    fn expand(&mut self, simd: impl Kernels, ids: &[u32], steps: &[Step]) -> Flow {
        for step in steps {
            let (required, optional) = step.own_items(ids);
            for (position, &id) in (step.kept_required as usize..).zip(required) {
                self.place(simd, position, id);
            }
            self.optional.truncate(step.kept_optional as usize);
            for &id in optional {
                self.optional.push(id);
            }
            let Some(extras) = step.extras(self.output.lengths) else { continue };
            let len = step.required as usize;
            if *extras.start() == 0 {
                self.write(len, step.count)?;
            }
            self.subsets.start(step.optional, extras);
            while let Some((kept, member, wanted)) = self.subsets.next() {
                self.place(simd, len + kept, self.optional[member]);
                if wanted {
                    self.write(len + kept + 1, step.count)?;
                }
            }
        }
        Ok(())
    }

    /// Makes `id` the item at `position` and forgets the later ones.
    #[inline(always)]
    fn place(&mut self, simd: impl Kernels, position: usize, id: u32) {
        if position >= self.required.len() {
            self.required.push(id);
            self.sorted.resize((position + 2).min(PRESORTED + 1), [0; PRESORTED]);
        }
        self.required[position] = id;
        if let Some([shorter, longer]) = self.sorted.get_mut(position..position + 2) {
            *longer = simd.insert_sorted(shorter, id);
        }
    }

    /// Appends the set of the first `len` items.
    #[inline(always)]
    fn write(&mut self, len: usize, count: u32) -> Flow {
        grow(&mut self.ids, self.id_count + len + ID_LANES);
        let target = &mut self.ids[self.id_count..];
        if let Some(sorted) = self.sorted.get(len) {
            copy_padded::<_, ID_LANES>(sorted, len, target);
        } else {
            target[..len].copy_from_slice(&self.required[..len]);
            target[..len].sort_unstable();
        }
        self.id_count += len;
        self.records.push(SetRecord { end: self.id_count as u32, count });
        if self.id_count >= IDS_PER_BATCH { self.flush() } else { Ok(()) }
    }

    #[inline(never)]
    fn flush(&mut self) -> Flow {
        if !self.records.is_empty() {
            self.output.run.check()?;
            self.batches.accept(&self.ids[..self.id_count], &self.records)?;
        }
        self.id_count = 0;
        self.records.clear();
        Ok(())
    }
}
