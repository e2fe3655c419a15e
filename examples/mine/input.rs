//! The flags that say how to read the file.

use std::path::PathBuf;

use arules::io::{Bins, Loaded, Reader};
use clap::ValueEnum;

use crate::Failure;

#[derive(clap::Args)]
#[command(next_help_heading = "Input")]
pub struct Input {
    /// The baskets
    #[arg(help_heading = None)]
    file: PathBuf,
    /// The file's layout [default: fimi for .dat, arff for .arff, basket for .csv and .tsv]
    #[arg(long, value_enum)]
    format: Option<Format>,
    /// The file's encoding, such as windows-1252 or gbk [default: UTF-8, or its byte-order mark's]
    #[arg(long, value_name = "NAME")]
    encoding: Option<String>,
    /// The character between cells, or `tab` [default: found among , ; | and tab]
    #[arg(long, value_name = "C", value_parser = character)]
    separator: Option<char>,
    /// The character between the items of a basket that is a list in one cell
    #[arg(long, value_name = "C", value_parser = character)]
    list_separator: Option<char>,
    /// The file has a row of column names; --header=false says that it has none
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    header: Option<bool>,
    /// Lines to pass over first
    #[arg(long, value_name = "N", default_value_t = 0)]
    skip_rows: u64,
    /// Count blank rows as empty baskets
    #[arg(long)]
    keep_blank_rows: bool,
    /// A column of the basket id, by name or by position from 1; repeatable
    #[arg(long, value_name = "NAME")]
    id_column: Vec<String>,
    /// The column that names the item, in the long layout
    #[arg(long, value_name = "NAME")]
    item_column: Option<String>,
    /// A column to ignore; repeatable
    #[arg(long, value_name = "NAME")]
    skip_column: Vec<String>,
    /// A text that means no item or a missing value; repeatable [default: ? in a table]
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    absent: Vec<String>,
    /// Bins for numeric columns, or for one: frequency:N, width:N, cuts:A,B,… or off; repeatable
    /// [default: frequency:3]
    #[arg(long, value_name = "[COLUMN=]BINS", value_parser = bins)]
    bins: Vec<(Option<String>, Bins)>,
    /// A table's numbers are written like 1,5
    #[arg(long)]
    decimal_comma: bool,
    /// Take the file as these flags describe it, whatever it looks like
    #[arg(long)]
    as_is: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    /// One basket a line, labels separated by blanks; also SPMF
    Fimi,
    /// CSV with one basket a row
    Basket,
    /// CSV with one item of one basket a row
    Long,
    /// CSV with one item a column, and yes or no in each cell
    OneHot,
    /// CSV whose cells become `column=value` items
    Table,
    /// Weka's ARFF
    Arff,
}

impl Input {
    pub fn read(&self) -> Result<Loaded, Failure> {
        let mut reader = match self.format.map_or_else(|| self.format_by_extension(), Ok)? {
            Format::Fimi => Reader::fimi(),
            Format::Basket => Reader::baskets(),
            Format::Long => Reader::long(),
            Format::OneHot => Reader::one_hot(),
            Format::Table => Reader::table(),
            Format::Arff => Reader::arff(),
        };
        reader = self.encoding.as_deref().into_iter().fold(reader, Reader::encoding);
        reader = self.separator.into_iter().fold(reader, Reader::separator);
        reader = self.list_separator.into_iter().fold(reader, Reader::list_separator);
        reader = self.header.into_iter().fold(reader, Reader::header);
        reader = self.id_column.iter().fold(reader, Reader::id_column);
        reader = self.item_column.iter().fold(reader, Reader::item_column);
        reader = self.skip_column.iter().fold(reader, Reader::skip_column);
        if !self.absent.is_empty() {
            reader = reader.absent(&self.absent);
        }
        for (column, bins) in self.bins.iter().cloned() {
            reader = match column {
                Some(column) => reader.column_bins(column, bins),
                None => reader.bins(bins),
            };
        }
        reader = reader.skip_rows(self.skip_rows).keep_blank_rows(self.keep_blank_rows);
        Ok(reader.decimal_comma(self.decimal_comma).as_is(self.as_is).read_path(&self.file)?)
    }

    fn format_by_extension(&self) -> Result<Format, Failure> {
        match self.file.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("dat") => Ok(Format::Fimi),
            Some("arff") => Ok(Format::Arff),
            Some("csv" | "tsv") => Ok(Format::Basket),
            _ => Err(format!("{}: its name does not tell its layout; use --format", self.file.display()).into()),
        }
    }
}

fn character(text: &str) -> Result<char, std::char::ParseCharError> {
    if ["tab", "\\t"].contains(&text) { Ok('\t') } else { text.parse() }
}

fn bins(text: &str) -> Result<(Option<String>, Bins), Failure> {
    let (column, bins) = text.rsplit_once('=').map_or((None, text), |(column, bins)| (Some(column.to_owned()), bins));
    let bins = match bins.split_once(':') {
        Some(("frequency", count)) => Bins::EqualFrequency(count.parse()?),
        Some(("width", count)) => Bins::EqualWidth(count.parse()?),
        Some(("cuts", cuts)) => Bins::Cuts(cuts.split(',').map(str::parse).collect::<Result<_, _>>()?),
        None if bins == "off" => Bins::Off,
        _ => return Err("expected frequency:N, width:N, cuts:A,B,… or off".into()),
    };
    Ok((column, bins))
}

/// Turns the library's "option `skip_rows`" into "--skip-rows".
pub fn with_flags(message: &str) -> String {
    let mut parts = message.split("option `");
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |message, part| {
        let (option, rest) = part.split_once('`').unwrap_or((part, ""));
        format!("{message}--{}{rest}", option.replace('_', "-"))
    })
}
