//! Saving and loading itemsets, rules, recommenders and shard plans.

mod file;
mod itemsets;
mod labels;
mod lists;
mod plan;
mod recommender;
mod record;
mod rules;

use std::fs::File;
use std::hash::Hash;
use std::io::Read;
use std::path::Path;

use serde::de::{self, DeserializeOwned};
use serde::{Deserialize, Deserializer, Serialize, Serializer, ser};

use super::Destination;
use crate::error::file::{in_file, io_error};
use crate::shard::ShardPlan;
use crate::{Itemsets, Recommender, Result, Rules};
use record::{Model, ReadRecord, record_of};

/// Gives each model the same methods, without a trait that users would have to import.
macro_rules! saved_models {
    ($($model:ident),*) => {$(
        /// The [guide](crate::guide::saving) has an example, and describes the format.
        impl<T> $model<T> {
            /// Saves this to a path, replacing a file there atomically, or to `&mut` any writer.
            ///
            /// # Errors
            ///
            /// If the write fails. Also, before anything is written, if [`load`](Self::load) would
            /// not give this back: the [guide](crate::guide::saving#what-is-refused) lists the cases.
            pub fn save<'a>(&self, to: impl Into<Destination<'a>>) -> Result<()>
            where
                T: Serialize,
            {
                file::save(self, to.into())
            }

            /// Loads what [`save`](Self::save) wrote, in this or an earlier version of the crate.
            ///
            /// # Errors
            ///
            /// If the file is cut short, altered, of a newer format or of another kind, or if its
            /// labels are not of type `T`.
            pub fn load(path: impl AsRef<Path>) -> Result<Self>
            where
                T: DeserializeOwned + Hash + Eq,
            {
                let path = path.as_ref();
                File::open(path).map_err(io_error).and_then(Self::load_from).map_err(|error| in_file(error, path))
            }

            /// Like [`load`](Self::load), from any reader.
            ///
            /// # Errors
            ///
            /// As for `load`.
            pub fn load_from(mut source: impl Read) -> Result<Self>
            where
                T: DeserializeOwned + Hash + Eq,
            {
                file::load(&mut source)
            }
        }

        impl<T: Serialize> Serialize for $model<T> {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                record_of(self, Model::origin(self).labels()).map_err(ser::Error::custom)?.serialize(serializer)
            }
        }

        /// Validates as [`load`](Self::load) does.
        impl<'de, T: Deserialize<'de> + Hash + Eq> Deserialize<'de> for $model<T> {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                let mut record = ReadRecord::<Vec<T>, Self>::deserialize(deserializer)?;
                let labels = std::mem::take(record.labels_mut());
                record.into_model(labels).map_err(de::Error::custom)
            }
        }
    )*};
}

saved_models!(Itemsets, Rules, Recommender, ShardPlan);
