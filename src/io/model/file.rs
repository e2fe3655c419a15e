//! The file around a record: a magic number, a version, a length and a checksum.

use std::hash::Hash;
use std::io::Read;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::record::{Model, Versioned};
use crate::Result;
use crate::error::file::io_error;
use crate::io::{Destination, FileErrorKind};

const MAGIC: &[u8; 7] = b"\x89ARULES";
/// The newest format, which is the one written.
const VERSION: u32 = 1;
/// The magic number, the kind, the version and the payload's length.
const HEADER_BYTES: usize = MAGIC.len() + 1 + 4 + 8;

pub(super) fn save<M: Model<Label: Serialize>>(model: &M, to: Destination<'_>) -> Result<()> {
    // JSON names its types and variants, so labels cannot silently come back as other values.
    let labels = serde_json::to_string(model.origin().labels()).map_err(label_error)?;
    let mut bytes = [&MAGIC[..], &[M::KIND], &VERSION.to_le_bytes(), &[0; 8]].concat();
    bytes = postcard::to_extend(&model.record(labels), bytes)
        .map_err(|error| io_error(std::io::Error::other(error.to_string())))?;
    let len = (bytes.len() - HEADER_BYTES) as u64;
    bytes[HEADER_BYTES - 8..HEADER_BYTES].copy_from_slice(&len.to_le_bytes());
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    to.write(|out| out.write_all(&bytes).map_err(io_error))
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
    if version > VERSION {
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
    let Ok((record, [])) = postcard::take_from_bytes::<Versioned<&str, M::Body>>(&content[HEADER_BYTES..]) else {
        return Err(flawed("its record is malformed"));
    };
    let Versioned::V1 { labels, item_counts, basket_count, body } = record;
    let labels = serde_json::from_str(labels).map_err(label_error)?;
    M::from_record(Versioned::V1 { labels, item_counts, basket_count, body }).map_err(flawed)
}

fn label_error(error: serde_json::Error) -> crate::Error {
    FileErrorKind::LabelType { cause: error.to_string() }.at(None)
}
