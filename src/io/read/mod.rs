//! Reading a database.

mod arff;
mod attributes;
mod bins;
mod column;
mod delimited;
mod fimi;
mod finder;
pub(super) mod label;
mod loaded;
mod loader;
mod spmf;
pub(super) mod text;

use std::fs::File;
use std::io::Read;
use std::path::Path;

use encoding_rs::Encoding;

use crate::db::Drain;
use crate::error::file::{in_file, io_error};
use crate::{Error, Result, TransactionDbBuilder};
pub use bins::Bins;
pub use column::Column;
pub use loaded::{Loaded, ReadReport};
use loader::Loader;
use text::Text;

/// Reads a database from a file, in one pass. The [module docs](super) show each layout.
///
/// Start from the constructor for the file's layout, and add options. An option that the layout
/// has no use for is an error.
///
/// ```
/// use arules::io::Reader;
///
/// let file = b"Exported on Monday\ntill:first:second\n1:caf\xE9:-\n::\n2:tea:jam\n";
/// let reader = Reader::baskets()
///     .encoding("windows-1252")
///     .skip_rows(1)
///     .separator(':')
///     .header(true)
///     .skip_column("till")
///     .absent(["-"])
///     .keep_blank_rows(true);
/// let db = reader.read(&file[..])?.into_db();
/// assert_eq!(db.labels(), ["café", "tea", "jam"]);
/// assert_eq!(db.len(), 3);
/// # Ok::<(), arules::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Reader {
    layout: Layout,
    encoding: Option<String>,
    separator: Option<char>,
    list_separator: Option<char>,
    header: Option<bool>,
    skip_rows: u64,
    keep_blank_rows: bool,
    id_columns: Vec<Column>,
    item_column: Option<Column>,
    skipped_columns: Vec<Column>,
    absent: Vec<String>,
    bins: Option<Bins>,
    column_bins: Vec<(Column, Bins)>,
    decimal_comma: bool,
    as_is: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Layout {
    Fimi,
    Baskets,
    Long,
    OneHot,
    Table,
    Arff,
}

impl Reader {
    fn new(layout: Layout) -> Self {
        Self {
            layout,
            encoding: None,
            separator: None,
            list_separator: None,
            header: None,
            skip_rows: 0,
            keep_blank_rows: false,
            id_columns: Vec::new(),
            item_column: None,
            skipped_columns: Vec::new(),
            absent: Vec::new(),
            bins: None,
            column_bins: Vec::new(),
            decimal_comma: false,
            as_is: false,
        }
    }

    /// For FIMI files, and SPMF's variant with `@ITEM` names: one basket a line, its labels
    /// separated by spaces or tabs.
    pub fn fimi() -> Self {
        Self::new(Layout::Fimi)
    }

    /// For CSV with one basket a row: one label a cell, or a list of them in one cell.
    pub fn baskets() -> Self {
        Self::new(Layout::Baskets)
    }

    /// For CSV with one item of one basket a row, in any order. Unless there are just two columns,
    /// name the [id](Self::id_column) and the [item](Self::item_column).
    pub fn long() -> Self {
        Self::new(Layout::Long)
    }

    /// For CSV with one basket a row and one item a column, whose cells say yes or no.
    pub fn one_hot() -> Self {
        Self::new(Layout::OneHot)
    }

    /// For CSV with one record a row. Each cell becomes an item `column=value`, numbers are put in
    /// [bins](Self::bins), and `?` marks a missing value.
    pub fn table() -> Self {
        Self::new(Layout::Table).absent(["?"])
    }

    /// For Weka's ARFF, dense or sparse, which becomes items as a [table](Self::table) does.
    pub fn arff() -> Self {
        Self::new(Layout::Arff)
    }

    /// The file's encoding, by its [web name](https://encoding.spec.whatwg.org/#names-and-labels),
    /// such as `"windows-1252"` or `"gbk"`. The default is UTF-8, and a byte-order mark overrides it.
    pub fn encoding(mut self, name: &str) -> Self {
        self.encoding = Some(name.to_owned());
        self
    }

    /// The ASCII character between cells. By default it is found among `,`, `;`, tab and `|`.
    pub fn separator(mut self, separator: char) -> Self {
        self.separator = Some(separator);
        self
    }

    /// Makes each cell of the basket layout a list, with this ASCII character between its items.
    /// By default cells are lists when every row is one cell and most of them hold a separator.
    ///
    /// ```
    /// let db = arules::io::Reader::baskets().id_column(1).list_separator('+').read(&b"7,tea+jam"[..])?.into_db();
    /// assert_eq!(db.labels(), ["tea", "jam"]);
    /// # Ok::<(), arules::Error>(())
    /// ```
    pub fn list_separator(mut self, separator: char) -> Self {
        self.list_separator = Some(separator);
        self
    }

    /// Whether the file has a row of column names. By default baskets have none, unless a column is
    /// given by name, and the other layouts have one; a first row that looks otherwise is an error.
    /// Without a header, columns are named by their positions.
    pub fn header(mut self, has_header: bool) -> Self {
        self.header = Some(has_header);
        self
    }

    /// Passes over this many lines first. Blank rows and a title above a header need no option.
    pub fn skip_rows(mut self, lines: u64) -> Self {
        self.skip_rows = lines;
        self
    }

    /// Whether blank rows are empty baskets, which count towards support. By default they are dropped.
    pub fn keep_blank_rows(mut self, keep: bool) -> Self {
        self.keep_blank_rows = keep;
        self
    }

    /// Adds a column to the baskets' [id](Loaded::basket_id). In the long layout, the rows that agree
    /// on all id columns are one basket.
    pub fn id_column(mut self, column: impl Into<Column>) -> Self {
        self.id_columns.push(column.into());
        self
    }

    /// The column that names the item, in the long layout.
    pub fn item_column(mut self, column: impl Into<Column>) -> Self {
        self.item_column = Some(column.into());
        self
    }

    /// Adds a column to those that are ignored.
    pub fn skip_column(mut self, column: impl Into<Column>) -> Self {
        self.skipped_columns.push(column.into());
        self
    }

    /// The texts that mean "no item" or "missing value", as an empty cell always does. They replace
    /// the default, which is `?` in a table and nothing elsewhere: `NA` and `null` are labels.
    pub fn absent(mut self, texts: impl IntoIterator<Item: AsRef<str>>) -> Self {
        self.absent = texts.into_iter().map(|text| label::canonical(text.as_ref()).into_owned()).collect();
        self
    }

    /// How numeric columns become items. The default is three bins of equal frequency.
    pub fn bins(mut self, bins: Bins) -> Self {
        self.bins = Some(bins);
        self
    }

    /// The bins for one column, which must then hold numbers unless they are [`Bins::Off`].
    ///
    /// ```
    /// use arules::io::{Bins, Reader};
    ///
    /// let reader = Reader::table().decimal_comma(true).column_bins("price", Bins::Cuts(vec![2.0]));
    /// let db = reader.read("item;price\ntea;1,50\njam;2,25".as_bytes())?.into_db();
    /// assert_eq!(db.count(["item=tea", "price=(-inf,2)"]), 1);
    /// # Ok::<(), arules::Error>(())
    /// ```
    pub fn column_bins(mut self, column: impl Into<Column>, bins: Bins) -> Self {
        self.column_bins.push((column.into(), bins));
        self
    }

    /// Whether a table's numbers are written like `1,5`.
    pub fn decimal_comma(mut self, decimal_comma: bool) -> Self {
        self.decimal_comma = decimal_comma;
        self
    }

    /// Whether to take the file exactly as the options describe it: no title, comment or list is
    /// detected, and nothing is refused for [looking like](super::FileErrorKind::Suspicious)
    /// something else.
    ///
    /// ```
    /// use arules::io::Reader;
    ///
    /// let file = b"items,tea\ntea,jam\n";
    /// assert!(Reader::baskets().read(&file[..]).is_err()); // Is the first row a header?
    /// assert_eq!(Reader::baskets().as_is(true).read(&file[..])?.db().len(), 2);
    /// # Ok::<(), arules::Error>(())
    /// ```
    pub fn as_is(mut self, as_is: bool) -> Self {
        self.as_is = as_is;
        self
    }

    /// Reads the file at `path`.
    ///
    /// # Errors
    ///
    /// As for [`read`](Self::read), naming the path.
    pub fn read_path(&self, path: impl AsRef<Path>) -> Result<Loaded> {
        let path = path.as_ref();
        File::open(path).map_err(io_error).and_then(|file| self.read(file)).map_err(|error| in_file(error, path))
    }

    /// Reads `source` to its end. It need not be buffered.
    ///
    /// # Errors
    ///
    /// [`Error::File`] with the cause and the line, or [`Error::InvalidParameter`] for an option.
    pub fn read(&self, mut source: impl Read) -> Result<Loaded> {
        self.load(&mut source, None).map(Loader::finish)
    }

    /// Sends the baskets to `drain` in batches, and gives what counted them.
    pub(super) fn drain(&self, source: &mut dyn Read, drain: Drain<'_>) -> Result<TransactionDbBuilder<String>> {
        if ![Layout::Fimi, Layout::Baskets, Layout::OneHot].contains(&self.layout) {
            let range = "Fimi, Baskets or OneHot for spilling a file; feed other data to `Spiller::spill`";
            return Err(Error::invalid("the layout", format_args!("{:?}", self.layout), range));
        }
        let mut builder = self.load(source, Some(&mut *drain))?.builder;
        builder.baskets.drain(drain)?;
        Ok(builder)
    }

    fn load<'a>(&'a self, source: &mut dyn Read, drain: Option<Drain<'a>>) -> Result<Loader<'a>> {
        self.check()?;
        let name = self.encoding.as_deref().unwrap_or("utf-8");
        let encoding = Encoding::for_label_no_replacement(name.as_bytes()).ok_or_else(|| {
            Error::invalid("encoding", format_args!("{name:?}"), "a name such as utf-8, utf-16le, windows-1252 or gbk")
        })?;
        let (mut text, mut loader) = (Text::new(source, encoding), Loader::new(self, drain));
        while loader.report.preamble_rows < self.skip_rows && text.next_line()?.is_some() {
            loader.report.preamble_rows += 1;
        }
        let read = match self.layout {
            Layout::Fimi => fimi::read,
            Layout::Baskets => delimited::baskets::read,
            Layout::Long => delimited::long::read,
            Layout::OneHot => delimited::one_hot::read,
            Layout::Table => delimited::table::read,
            Layout::Arff => arff::read,
        };
        read(text, &mut loader)?;
        Ok(loader)
    }

    fn check(&self) -> Result<()> {
        use Layout::{Arff, Baskets, Fimi, Long, OneHot, Table};
        let delimited = &[Baskets, Long, OneHot, Table][..];
        for (option, is_set, layouts) in [
            ("separator", self.separator.is_some(), delimited),
            ("header", self.header.is_some(), delimited),
            ("id_column", !self.id_columns.is_empty(), delimited),
            ("skip_column", !self.skipped_columns.is_empty(), &[Baskets, Long, OneHot, Table, Arff]),
            ("keep_blank_rows", self.keep_blank_rows, &[Fimi, Baskets, OneHot, Table]),
            ("list_separator", self.list_separator.is_some(), &[Baskets]),
            ("item_column", self.item_column.is_some(), &[Long]),
            ("bins", self.bins.is_some() || !self.column_bins.is_empty(), &[Table, Arff]),
            ("decimal_comma", self.decimal_comma, &[Table]),
        ] {
            if is_set && !layouts.contains(&self.layout) {
                return Err(Error::invalid(
                    option,
                    "set",
                    format_args!("left out for the {:?} layout; it is for {layouts:?}", self.layout),
                ));
            }
        }
        for (option, separator) in [("separator", self.separator), ("list_separator", self.list_separator)] {
            if let Some(separator) =
                separator.filter(|separator| !separator.is_ascii() || "\"\r\n\0".contains(*separator))
            {
                return Err(Error::invalid(
                    option,
                    format_args!("{separator:?}"),
                    "an ASCII character other than a quote or a line end",
                ));
            }
        }
        self.bins.iter().chain(self.column_bins.iter().map(|(_, bins)| bins)).try_for_each(Bins::check)
    }

    /// The columns that only a header can identify.
    fn named_columns(&self) -> impl Iterator<Item = &Column> {
        let binned = self.column_bins.iter().map(|(column, _)| column);
        self.id_columns
            .iter()
            .chain(&self.item_column)
            .chain(&self.skipped_columns)
            .chain(binned)
            .filter(|column| column.needs_header())
    }

    fn has_header(&self) -> bool {
        self.header.unwrap_or_else(|| self.layout != Layout::Baskets || self.named_columns().next().is_some())
    }

    #[inline]
    fn means_absent(&self, text: &str) -> bool {
        text.is_empty() || self.absent.iter().any(|absent| absent == text)
    }
}
