//! The file around a record: a magic number, a version, a length and a checksum.

use std::hash::Hash;
use std::io::{self, Read, Write};

use postcard::ser_flavors::{Flavor, Size};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::labels;
use super::record::{Model, ReadRecord, record_of};
use crate::Result;
use crate::error::file::io_error;
use crate::io::{Destination, FileErrorKind};

const MAGIC: &[u8; 7] = b"\x89ARULES";
/// The last format of any kind of model.
const NEWEST_FORMAT: u32 = 2;
/// The magic number, the kind, the version and the payload's length.
const HEADER_BYTES: usize = MAGIC.len() + 1 + 4 + 8;
const BYTES_PER_WRITE: usize = 1 << 16;

/// A model is refused before the destination is opened, and the record is never whole in memory.
pub(super) fn save<M: Model<Label: Serialize>>(model: &M, to: Destination<'_>) -> Result<()> {
    let record = record_of(model, labels::to_json(model.origin().labels())?)?;
    let unencodable = |error: postcard::Error| io::Error::other(error.to_string());
    let len = postcard::serialize_with_flavor(&record, Size::default()).map_err(unencodable)? as u64;
    let pending = [&MAGIC[..], &[M::KIND], &record.format().to_le_bytes(), &len.to_le_bytes()].concat();
    to.write(|out| {
        let mut stream = ChecksummedStream { out, pending, checksum: crc32fast::Hasher::new(), failure: None };
        postcard::serialize_with_flavor(&record, &mut stream)
            .map_err(|error| stream.failure.take().unwrap_or_else(|| unencodable(error)))?;
        stream.out.write_all(&stream.checksum.finalize().to_le_bytes()).map_err(io_error)
    })
}

/// Passes postcard's bytes on in blocks.
struct ChecksummedStream<'a> {
    out: &'a mut (dyn Write + Send),
    pending: Vec<u8>,
    checksum: crc32fast::Hasher,
    /// Postcard's own error cannot carry the cause.
    failure: Option<io::Error>,
}

impl ChecksummedStream<'_> {
    fn write_pending(&mut self) -> postcard::Result<()> {
        self.checksum.update(&self.pending);
        self.failure = self.out.write_all(&self.pending).err();
        self.pending.clear();
        if self.failure.is_none() { Ok(()) } else { Err(postcard::Error::SerializeBufferFull) }
    }
}

impl Flavor for &mut ChecksummedStream<'_> {
    type Output = ();

    #[inline]
    fn try_extend(&mut self, bytes: &[u8]) -> postcard::Result<()> {
        bytes.iter().try_for_each(|&byte| self.try_push(byte))
    }

    #[inline]
    fn try_push(&mut self, byte: u8) -> postcard::Result<()> {
        self.pending.push(byte);
        if self.pending.len() < BYTES_PER_WRITE { Ok(()) } else { self.write_pending() }
    }

    fn finalize(self) -> postcard::Result<()> {
        self.write_pending()
    }
}

pub(super) fn load<M: Model<Label: DeserializeOwned + Hash + Eq>>(source: &mut dyn Read) -> Result<M> {
    let flawed = |flaw| FileErrorKind::InvalidModel { flaw }.at(None);
    // The buffer grows with what arrives, never with what the file claims.
    let mut bytes = Vec::new();
    let mut read = |bytes: &mut Vec<u8>, len: u64| (&mut *source).take(len).read_to_end(bytes).map_err(io_error);
    read(&mut bytes, HEADER_BYTES as u64)?;
    let header = bytes.strip_prefix(MAGIC).ok_or_else(|| flawed("it does not start as a saved model does"))?;
    let &[kind, v0, v1, v2, v3, l0, l1, l2, l3, l4, l5, l6, l7] = header else { return Err(flawed("it is cut short")) };
    let (version, len) = (u32::from_le_bytes([v0, v1, v2, v3]), u64::from_le_bytes([l0, l1, l2, l3, l4, l5, l6, l7]));
    if version > NEWEST_FORMAT || kind == M::KIND && version > M::NEWEST_FORMAT {
        return Err(FileErrorKind::NewerModel { version }.at(None));
    }
    if (read(&mut bytes, len.saturating_add(4))? as u64) < len.saturating_add(4) {
        return Err(flawed("it is cut short"));
    }
    let (content, checksum) = bytes.split_at(bytes.len() - 4);
    if checksum != crc32fast::hash(content).to_le_bytes() || read(&mut Vec::new(), 1)? > 0 {
        return Err(flawed("its checksum does not match, so it was altered"));
    } else if kind != M::KIND {
        return Err(flawed(
            "it holds another kind of model: itemsets, rules, recommenders and shard plans each have their own `load`",
        ));
    }
    let mut record = match postcard::take_from_bytes::<ReadRecord<&str, M>>(&content[HEADER_BYTES..]) {
        Ok((record, [])) if record.format() == version => record,
        _ => return Err(flawed("its record is malformed")),
    };
    let labels = labels::from_json(record.labels_mut())?;
    record.into_model(labels).map_err(flawed)
}
