//! What every saved model holds: labels and counts, and a body of its own kind.
//!
//! `docs/saving.md` describes the formats. A released one never changes. A model is written in the
//! oldest format that can hold it, so that as many releases as possible can load it.

use std::borrow::Cow;
use std::hash::Hash;
use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::db::{Catalog, Origin};

/// Why a model or its record is not one that correct mining gives.
pub(super) type Flaw = &'static str;

pub(super) fn ensure(holds: bool, flaw: Flaw) -> Result<(), Flaw> {
    if holds { Ok(()) } else { Err(flaw) }
}

/// What a kind of model adds to its labels and counts, in either format.
pub(super) enum Body<V1, V2> {
    V1(V1),
    V2(V2),
}

/// The body of a format that a kind of model does not have.
#[derive(Serialize, Deserialize)]
pub(super) enum NoBody {}

/// What can be saved: an [`Origin`], and a [`Body`].
pub(super) trait Model: Sized {
    type Label;
    /// The body as it is read in format 1.
    type V1: DeserializeOwned;
    /// The same in format 2, or [`NoBody`].
    type V2: DeserializeOwned;
    /// Tells the kinds of file apart.
    const KIND: u8;
    /// The last format that has a body.
    const NEWEST_FORMAT: u32;

    fn origin(&self) -> &Origin<Self::Label>;

    /// The body as it is written, which borrows its long lists.
    fn body(&self) -> Body<impl Serialize, impl Serialize>;

    /// Refuses only what the model's type cannot hold; the rest is for [`check`](Self::check).
    fn from_body(origin: Origin<Self::Label>, body: Body<Self::V1, Self::V2>) -> Result<Self, Flaw>;

    /// Looks for impossible counts. Saving and loading both ask, so they accept the same models.
    fn check(&self) -> Result<(), Flaw>;
}

#[derive(Serialize, Deserialize)]
pub(super) enum Versioned<'a, Labels, V1, V2> {
    #[serde(rename = "v1")]
    V1 { labels: Labels, item_counts: Cow<'a, [u32]>, basket_count: u32, body: V1 },
    #[serde(rename = "v2")]
    V2 { labels: Labels, item_counts: Cow<'a, [u32]>, basket_count: u32, body: V2 },
}

/// A model's record as it is read.
pub(super) type ReadRecord<Labels, M> = Versioned<'static, Labels, <M as Model>::V1, <M as Model>::V2>;

impl<Labels, V1, V2> Versioned<'_, Labels, V1, V2> {
    pub(super) fn format(&self) -> u32 {
        match self {
            Self::V1 { .. } => 1,
            Self::V2 { .. } => 2,
        }
    }

    pub(super) fn labels_mut(&mut self) -> &mut Labels {
        let (Self::V1 { labels, .. } | Self::V2 { labels, .. }) = self;
        labels
    }

    /// The model, with these `labels` in place of the record's own.
    pub(super) fn into_model<M>(self, labels: Vec<M::Label>) -> Result<M, Flaw>
    where
        M: Model<Label: Hash + Eq, V1 = V1, V2 = V2>,
    {
        let (item_counts, basket_count, body) = match self {
            Self::V1 { item_counts, basket_count, body, .. } => (item_counts, basket_count, Body::V1(body)),
            Self::V2 { item_counts, basket_count, body, .. } => (item_counts, basket_count, Body::V2(body)),
        };
        ensure(
            labels.len() == item_counts.len() && labels.len() <= i32::MAX as usize,
            "there is not one count for each label",
        )?;
        let mut catalog = Catalog::default();
        for label in labels {
            ensure(catalog.id(&label).is_none(), "a label is there twice")?;
            catalog.insert(label);
        }
        let origin = Origin { catalog: Arc::new(catalog), item_counts: item_counts.into(), basket_count };
        check_origin(&origin)?;
        let model = M::from_body(origin, body)?;
        model.check().map(|()| model)
    }
}

/// The record to write for a model, unless it would not load.
pub(super) fn record_of<M: Model, Labels>(
    model: &M,
    labels: Labels,
) -> crate::Result<Versioned<'_, Labels, impl Serialize, impl Serialize>> {
    let origin = model.origin();
    check_origin(origin).and_then(|()| model.check()).map_err(|flaw| {
        crate::Error::invalid("the model", format_args!("flawed ({flaw})"), "what a correct miner gives, to be saved")
    })?;
    let (item_counts, basket_count) = (Cow::Borrowed(&origin.item_counts[..]), origin.basket_count);
    Ok(match model.body() {
        Body::V1(body) => Versioned::V1 { labels, item_counts, basket_count, body },
        Body::V2(body) => Versioned::V2 { labels, item_counts, basket_count, body },
    })
}

fn check_origin<T>(origin: &Origin<T>) -> Result<(), Flaw> {
    let fits = |&count: &u32| count <= origin.basket_count;
    ensure(origin.item_counts.iter().all(fits), "an item is in more baskets than there are")
}
