//! Workbooks. The three in this folder hold the same cells, as openpyxl, xlwt and odfpy save them.

use std::io::{Cursor, Write};

use arules::io::Reader;

use super::{reads, refuses};

const WORKBOOKS: [&[u8]; 3] =
    [include_bytes!("orders.xlsx"), include_bytes!("orders.xls"), include_bytes!("orders.ods")];

fn zipped(files: &[(&str, &str)]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in files {
        archive.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(content.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

/// An .xlsx workbook of one sheet, which claims to end at `last` and has a number in each of `cells`.
fn sheet(last: &str, cells: &[&str]) -> Vec<u8> {
    let cells: String = cells.iter().map(|cell| format!("<row><c r='{cell}'><v>7</v></c></row>")).collect();
    let relation = |kind, target| {
        let kinds = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
        format!("<Relationships><Relationship Id='r1' Type='{kinds}/{kind}' Target='{target}'/></Relationships>")
    };
    zipped(&[
        ("[Content_Types].xml", "<Types/>"),
        ("_rels/.rels", &relation("officeDocument", "xl/workbook.xml")),
        ("xl/workbook.xml", "<workbook xmlns:r='r'><sheets><sheet name='S' r:id='r1'/></sheets></workbook>"),
        ("xl/_rels/workbook.xml.rels", &relation("worksheet", "worksheets/s.xml")),
        (
            "xl/worksheets/s.xml",
            &format!("<worksheet><dimension ref='A1:{last}'/><sheetData>{cells}</sheetData></worksheet>"),
        ),
    ])
}

#[test]
fn cells_come_out_as_a_person_sees_them() {
    for workbook in WORKBOOKS {
        let orders = Reader::long().sheet("orders").id_column("invoice").id_column("when").item_column("product");
        reads(&orders.clone().quantity_column("pieces"), workbook, "tea+22423 / 007");
        let db = orders.read(workbook).unwrap().into_db();
        assert_eq!(db.basket_id(0), Some(vec!["536365", "2010-12-01 08:26:00"]));
        assert_eq!(db.basket_id(1), Some(vec!["536366", "2010-12-02"]));
        reads(&Reader::table().sheet("Flags"), workbook, "paid=TRUE+share=0.3 / paid=FALSE");
        refuses(&Reader::one_hot().sheet("Orders"), workbook, 4, &["\"536365\"", "\"invoice\""]);
    }
}

#[test]
fn the_sheet_must_be_named_unless_only_one_has_cells() {
    for workbook in WORKBOOKS {
        refuses(&Reader::long(), workbook, None, &["[\"Orders\", \"Flags\"]", "option `sheet`"]);
        refuses(&Reader::long().sheet("May"), workbook, None, &["[\"Orders\", \"Flags\", \"Empty\"]"]);
        reads(&Reader::long().sheet("Empty"), workbook, "");
    }
    reads(&Reader::baskets(), sheet("B3", &["A1", "B3"]), "7 / 7");
}

#[test]
fn a_sheet_past_the_limit_is_refused_whatever_size_it_claims() {
    refuses(&Reader::baskets(), sheet("XFD1048576", &["A1"]), None, &["limit of 50000000 cells"]);
    refuses(&Reader::baskets(), sheet("A1", &["A1", "XFD1048576"]), None, &["limit of 50000000 cells"]);
}

#[test]
fn damage_and_other_archives_are_errors() {
    refuses(&Reader::baskets(), zipped(&[("sales.csv", "tea,jam")]), None, &["zip archive", "unpack"]);
    refuses(&Reader::baskets(), sheet("B2", &["A2", "A1"]), None, &["out of order"]);
    refuses(&Reader::fimi(), sheet("A1", &["A1"]), None, &["workbook", "layout"]);
    for workbook in WORKBOOKS {
        refuses(&Reader::baskets(), &workbook[..workbook.len() / 2], None, &["cannot read the workbook"]);
    }
}
