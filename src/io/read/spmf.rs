//! What SPMF adds to FIMI: comment lines, and `@ITEM=id=name` lines.

use hashbrown::HashMap;

use super::label;
use crate::io::FileErrorKind;
use crate::{Result, TransactionDbBuilder};

/// A line of an SPMF file that starts with one of these holds no basket.
pub(super) const MARKS: [char; 3] = ['@', '#', '%'];

/// The names that a file gives its items.
#[derive(Default)]
pub(super) struct Metadata {
    /// In plain FIMI the marks are ordinary characters, as in a file of hashtags.
    pub(super) is_spmf: bool,
    names: HashMap<String, String>,
}

impl Metadata {
    /// Takes in a line if it holds no basket, and tells whether it did.
    pub(super) fn absorb(&mut self, text: &str, line: u64) -> Result<bool> {
        self.is_spmf |= text.starts_with("@CONVERTED_FROM_");
        if let Some(definition) = text.strip_prefix("@ITEM=") {
            self.is_spmf = true;
            let error = |expected| FileErrorKind::Syntax { expected }.at(line);
            let (id, name) = definition.split_once('=').ok_or_else(|| error("@ITEM=id=name"))?;
            let name = label::checked(name, line)?;
            if !name.is_empty()
                && self.names.insert(id.trim().to_owned(), name.to_string()).is_some_and(|other| other != name)
            {
                return Err(error("one name for each item, but this item already has another"));
            }
        }
        Ok(self.is_spmf && text.starts_with(MARKS))
    }

    /// Replaces ids by names. Items that would share a label keep their ids too, as in `tea (17)`.
    pub(super) fn rename(&self, builder: &mut TransactionDbBuilder<String>) {
        if self.names.is_empty() {
            return;
        }
        let name_of = |id: &'_ String| self.names.get(id).unwrap_or(id).clone();
        let mut uses: HashMap<String, usize> = HashMap::new();
        builder.labels().iter().for_each(|id| *uses.entry(name_of(id)).or_default() += 1);
        let mut distinct_name = |id: &String| {
            let mut name = name_of(id);
            while uses[&name] > 1 {
                name = format!("{name} ({id})");
                *uses.entry(name.clone()).or_default() += 1;
            }
            name
        };
        builder.relabel(builder.labels().iter().map(&mut distinct_name).collect());
    }
}
