//! Labels as JSON, which names its types and variants, so that they cannot load as other values.
//!
//! Saving knows only how to write a label, so it cannot try to read one back. It refuses instead what
//! JSON is known to lose.

use hashbrown::HashSet;
use serde::de::DeserializeOwned;
use serde::ser::{self, Error as _};
use serde::{Serialize, Serializer};
use serde_json::Error;

use crate::io::FileErrorKind;

/// `serde_json` reads 127 levels of arrays and objects, and the list of labels is one.
const DEEPEST_LABEL: usize = 126;

/// The labels as one array.
pub(super) fn to_json<T: Serialize>(labels: &[T]) -> crate::Result<String> {
    let refused = |position: usize, cause: &dyn std::fmt::Display| {
        label_error(format_args!("the label at position {position} cannot be saved: {cause}"))
    };
    let (mut json, mut spans) = (vec![b'['], Vec::with_capacity(labels.len()));
    for (position, label) in labels.iter().enumerate() {
        json.extend((position > 0).then_some(b','));
        let start = json.len();
        (label.serialize(LossCheck { depth: 0 }).and_then(|_| serde_json::to_writer(&mut json, label)))
            .map_err(|cause| refused(position, &cause))?;
        spans.push(start..json.len());
    }
    json.push(b']');
    let mut seen = HashSet::with_capacity(labels.len());
    if let Some(position) = spans.into_iter().position(|span| !seen.insert(&json[span])) {
        return Err(refused(position, &"it serialises as an earlier one does"));
    }
    drop(seen);
    String::from_utf8(json).map_err(label_error)
}

pub(super) fn from_json<T: DeserializeOwned>(json: &str) -> crate::Result<Vec<T>> {
    serde_json::from_str(json).map_err(label_error)
}

fn label_error(cause: impl ToString) -> crate::Error {
    FileErrorKind::LabelType { cause: cause.to_string() }.at(None)
}

/// A serialiser that writes nothing, and fails for a value that JSON would change or not read again.
#[derive(Clone, Copy)]
struct LossCheck {
    /// The arrays and objects around the value.
    depth: usize,
}

/// What a value is in JSON.
enum Written {
    Null,
    Other,
}

impl LossCheck {
    fn nested(self, levels: usize) -> Result<Self, Error> {
        match self.depth + levels {
            depth @ ..=DEEPEST_LABEL => Ok(Self { depth }),
            _ => Err(Error::custom(format_args!("it nests more than {DEEPEST_LABEL} levels deep"))),
        }
    }
}

/// Methods whose outcome does not depend on their arguments.
macro_rules! outcomes {
    ($check:ident: $($method:ident($($argument:ty),*) -> $output:ty = $outcome:expr;)*) => {$(
        fn $method(self, $(_: $argument),*) -> Result<$output, Error> {
            let $check = self;
            $outcome
        }
    )*};
    ($($method:ident($($argument:ty),*)),* => $written:expr) => {
        outcomes!(_check: $($method($($argument),*) -> Written = Ok($written);)*);
    };
}

type Name = &'static str;

impl Serializer for LossCheck {
    type Ok = Written;
    type Error = Error;
    type SerializeSeq = Self;
    type SerializeTuple = Self;
    type SerializeTupleStruct = Self;
    type SerializeTupleVariant = Self;
    type SerializeMap = Self;
    type SerializeStruct = Self;
    type SerializeStructVariant = Self;

    outcomes!(serialize_none(), serialize_unit(), serialize_unit_struct(Name) => Written::Null);
    outcomes! {
        serialize_i8(i8), serialize_i16(i16), serialize_i32(i32), serialize_i64(i64), serialize_i128(i128),
        serialize_u8(u8), serialize_u16(u16), serialize_u32(u32), serialize_u64(u64), serialize_u128(u128),
        serialize_bool(bool), serialize_char(char), serialize_str(&str), serialize_unit_variant(Name, u32, Name)
        => Written::Other
    }
    outcomes! { check:
        serialize_bytes(&[u8]) -> Written = check.nested(1).map(|_| Written::Other);
        serialize_seq(Option<usize>) -> Self = check.nested(1);
        serialize_tuple(usize) -> Self = check.nested(1);
        serialize_tuple_struct(Name, usize) -> Self = check.nested(1);
        serialize_map(Option<usize>) -> Self = check.nested(1);
        serialize_struct(Name, usize) -> Self = check.nested(1);
        serialize_tuple_variant(Name, u32, Name, usize) -> Self = check.nested(2);
        serialize_struct_variant(Name, u32, Name, usize) -> Self = check.nested(2);
    }

    fn serialize_f32(self, value: f32) -> Result<Written, Error> {
        self.serialize_f64(value.into())
    }

    fn serialize_f64(self, value: f64) -> Result<Written, Error> {
        if value.is_finite() { Ok(Written::Other) } else { Err(Error::custom(format_args!("JSON has no {value}"))) }
    }

    fn serialize_some<V: Serialize + ?Sized>(self, value: &V) -> Result<Written, Error> {
        match value.serialize(self)? {
            Written::Null => Err(Error::custom("in JSON, `Some` of `None` or of a unit is the same as `None`")),
            Written::Other => Ok(Written::Other),
        }
    }

    fn serialize_newtype_struct<V: Serialize + ?Sized>(self, _: Name, value: &V) -> Result<Written, Error> {
        value.serialize(self)
    }

    fn serialize_newtype_variant<V>(self, _: Name, _: u32, _: Name, value: &V) -> Result<Written, Error>
    where
        V: Serialize + ?Sized,
    {
        value.serialize(self.nested(1)?).map(|_| Written::Other)
    }
}

/// Checks each part of a compound value.
macro_rules! compounds {
    ($($compound:ident: $($method:ident($($name:ty)?)),+;)*) => {$(
        impl ser::$compound for LossCheck {
            type Ok = Written;
            type Error = Error;

            $(fn $method<V: Serialize + ?Sized>(&mut self, $(_: $name,)? value: &V) -> Result<(), Error> {
                value.serialize(*self).map(drop)
            })+

            fn end(self) -> Result<Written, Error> {
                Ok(Written::Other)
            }
        }
    )*};
}

compounds! {
    SerializeSeq: serialize_element();
    SerializeTuple: serialize_element();
    SerializeTupleStruct: serialize_field();
    SerializeTupleVariant: serialize_field();
    SerializeMap: serialize_key(), serialize_value();
    SerializeStruct: serialize_field(Name);
    SerializeStructVariant: serialize_field(Name);
}
