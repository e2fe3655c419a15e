//! The rows of a sheet in an .xlsx, .xls or .ods workbook.

use std::fmt::Display;
use std::io::{Cursor, Read};
use std::iter::Peekable;
use std::panic::{AssertUnwindSafe, catch_unwind};

use calamine::{Data, ExcelDateTime, Ods, Reader as _, SheetType, SheetVisible, Sheets, Xls, XlsOptions, Xlsx};

use super::{CellBuffer, CellSource};
use crate::error::file::io_error;
use crate::io::FileErrorKind;
use crate::{Error, Result};

/// The most rows times columns in a sheet.
const MAX_CELLS: u64 = 50_000_000;
/// The most bytes in a workbook, once it is unpacked.
const MAX_BYTES: u64 = 1 << 30;

type Workbook<'a> = Sheets<Cursor<&'a [u8]>>;
/// A cell that is not empty, with its row and column from 0.
type FilledCell = ((u32, u32), Data);
type FilledCells<'a> = Box<dyn Iterator<Item = Result<FilledCell>> + 'a>;

/// Gives `read` the rows of the sheet that is `wanted`, or else of the only one with any cells.
pub(in crate::io::read) fn read(
    source: &mut dyn Read,
    wanted: Option<&str>,
    read: impl FnOnce(&mut dyn CellSource) -> Result<()>,
) -> Result<()> {
    let mut bytes = Vec::new();
    source.take(MAX_BYTES + 1).read_to_end(&mut bytes).map_err(io_error)?;
    let mut workbook = open(&bytes)?;
    let Some(name) = choose_sheet(&mut workbook, wanted)? else { return Ok(()) };
    read(&mut SheetRows { cells: filled_cells(&mut workbook, &name)?.peekable(), rows_read: 0, width: 0 })
}

fn unreadable(cause: impl Display) -> Error {
    FileErrorKind::Workbook { cause: cause.to_string() }.at(None)
}

/// Calls calamine, which may panic on a damaged file.
fn guarded<T, E: Display>(call: impl FnOnce() -> Result<T, E>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(call)).map_err(|_| unreadable("it is damaged"))?.map_err(unreadable)
}

fn open(bytes: &[u8]) -> Result<Workbook<'_>> {
    let check_bytes = |len: u128| match len > MAX_BYTES.into() {
        true => Err(unreadable(format_args!("unpacked, it is over the limit of {MAX_BYTES} bytes"))),
        false => Ok(()),
    };
    check_bytes(bytes.len() as u128)?;
    if !bytes.starts_with(b"PK") {
        let mut options = XlsOptions::default();
        options.max_cells = MAX_CELLS as usize;
        return guarded(|| Xls::new_with_options(Cursor::new(bytes), options)).map(Sheets::Xls);
    }
    let mut archive = guarded(|| zip::ZipArchive::new(Cursor::new(bytes)))?;
    let sizes = (0..archive.len()).filter_map(|index| archive.by_index_raw(index).ok().map(|file| file.size()));
    check_bytes(sizes.map(u128::from).sum())?;
    if archive.index_for_name("content.xml").is_some() {
        guarded(|| Ods::new(Cursor::new(bytes))).map(Sheets::Ods)
    } else if archive.index_for_name("[Content_Types].xml").is_some() {
        guarded(|| Xlsx::new(Cursor::new(bytes))).map(Sheets::Xlsx)
    } else {
        Err(FileErrorKind::OtherFormat { format: "a zip archive", remedy: "unpack it first" }.at(None))
    }
}

fn choose_sheet(workbook: &mut Workbook<'_>, wanted: Option<&str>) -> Result<Option<String>> {
    let mut sheets = workbook.sheets_metadata().to_vec();
    sheets.retain(|sheet| sheet.typ == SheetType::WorkSheet);
    let mut names = Vec::new();
    for sheet in sheets {
        let is_candidate = match wanted {
            Some(wanted) if sheet.name.trim().to_lowercase() == wanted.trim().to_lowercase() => {
                return Ok(Some(sheet.name));
            }
            Some(_) => true,
            None => sheet.visible == SheetVisible::Visible && filled_cells(workbook, &sheet.name)?.next().is_some(),
        };
        names.extend(is_candidate.then_some(sheet.name));
    }
    if wanted.is_none() && names.len() <= 1 {
        return Ok(names.pop());
    }
    Err(FileErrorKind::WhichSheet { sheets: names }.at(None))
}

/// Row by row. An .xlsx sheet is streamed; calamine holds the others whole.
fn filled_cells<'a>(workbook: &'a mut Workbook<'_>, name: &str) -> Result<FilledCells<'a>> {
    if let Sheets::Xlsx(workbook) = workbook {
        let mut reader = guarded(|| workbook.worksheet_cells_reader(name))?;
        check_size(reader.dimensions().end)?;
        let cells = std::iter::from_fn(move || guarded(|| reader.next_cell()).transpose())
            .map(|cell| cell.map(|cell| (cell.get_position(), cell.get_value().clone().into())));
        return Ok(Box::new(cells.filter(|cell| !matches!(cell, Ok((_, Data::Empty))))));
    }
    let range = guarded(|| workbook.worksheet_range(name))?;
    let (Some(start), Some(end)) = (range.start(), range.end()) else { return Ok(Box::new(std::iter::empty())) };
    check_size(end)?;
    let positions = (start.0..=end.0).flat_map(move |row| (start.1..=end.1).map(move |column| (row, column)));
    let cells = positions.filter_map(move |position| Some((position, range.get_value(position)?.clone())));
    Ok(Box::new(cells.filter(|(_, value)| *value != Data::Empty).map(Ok)))
}

fn check_size(last: (u32, u32)) -> Result<()> {
    let (rows, columns) = (u64::from(last.0) + 1, u64::from(last.1) + 1);
    if rows.saturating_mul(columns) > MAX_CELLS {
        return Err(unreadable(format_args!(
            "{rows} rows of {columns} columns are over the limit of {MAX_CELLS} cells"
        )));
    }
    Ok(())
}

struct SheetRows<'a> {
    cells: Peekable<FilledCells<'a>>,
    rows_read: u32,
    /// The columns up to the last that has had a cell.
    width: u32,
}

impl CellSource for SheetRows<'_> {
    fn read(&mut self, cells: &mut CellBuffer) -> Result<Option<&str>> {
        if self.cells.peek().is_none() {
            return Ok(None);
        }
        let row = self.rows_read;
        // A file may understate its size.
        check_size((row, self.width.saturating_sub(1)))?;
        cells.start(u64::from(row) + 1);
        while let Some(cell) = self.cells.next_if(|cell| !matches!(cell, Ok((position, _)) if position.0 > row)) {
            let (position, value) = cell?;
            check_size(position)?;
            if position < (row, cells.len as u32) {
                return Err(unreadable("its cells are out of order"));
            }
            cells.len = position.1 as usize;
            cells.push(&shown(value))?;
        }
        // A sheet has no short rows, only empty cells.
        (self.rows_read, self.width) = (row + 1, self.width.max(cells.len as u32));
        cells.len = self.width as usize;
        Ok(Some(""))
    }
}

/// A value as a spreadsheet shows it by default, but with dates in the order of ISO 8601.
fn shown(value: Data) -> String {
    match value {
        Data::String(text) => text.replace("\r\n", "\n"),
        Data::Bool(is_true) => if is_true { "TRUE" } else { "FALSE" }.to_owned(),
        // Spreadsheets show 15 digits, so that 0.1 + 0.2 is 0.3.
        Data::Float(number) if number.fract() != 0.0 => format!("{number:.14e}").parse().unwrap_or(number).to_string(),
        Data::DateTime(moment) => shown_moment(moment),
        Data::DateTimeIso(moment) => moment.trim_end_matches("T00:00:00").replace('T', " "),
        other => other.to_string(),
    }
}

fn shown_moment(moment: ExcelDateTime) -> String {
    if moment.is_duration() || moment.as_f64() < 1.0 {
        let (sign, seconds) =
            (if moment.as_f64() < 0.0 { "-" } else { "" }, (moment.as_f64().abs() * 86_400.0).round());
        let seconds = seconds as u64;
        return format!("{sign}{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
    }
    let (year, month, day, hour, minute, second, milli) = moment.to_ymd_hms_milli();
    let date = format!("{year:04}-{month:02}-{day:02}");
    match (hour, minute, second, milli) {
        (0, 0, 0, 0) => date,
        (.., 0) => format!("{date} {hour:02}:{minute:02}:{second:02}"),
        _ => format!("{date} {hour:02}:{minute:02}:{second:02}.{milli:03}"),
    }
}
