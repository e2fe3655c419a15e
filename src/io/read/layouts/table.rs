//! The table layout: one basket a row, with an item `column=value` for each cell.

use crate::Result;
use crate::io::read::grid::Grid;
use crate::io::read::loader::Loader;
use crate::io::read::values::attributes::{Attributes, Declared};

pub(in crate::io::read) fn read(
    mut grid: Grid<'_>,
    attributes: &mut Attributes<'_>,
    loader: &mut Loader<'_>,
) -> Result<()> {
    let (schema, spot) = (&grid.schema, loader.spot(grid.schema.line));
    let names: Vec<String> = (0..schema.width).map(|index| schema.name(index)).collect();
    let columns = attributes.begin_file(&names, &schema.items, |_| Declared::Nothing, spot)?;
    if loader.options.assumes_header() {
        let labels = schema.items.iter().map(|&index| format!("{0}={0}", names[index]));
        loader.evidence.assumed_headers.push((spot, labels.collect()));
    }

    grid.for_each_row(loader, |row, weight, _, _| {
        for &(index, column) in &columns {
            attributes.push(column, row.cell(index), row.line())?;
        }
        attributes.end_row(weight)
    })
}
