//! Public files, byte for byte as analysts saved them.
#![cfg(feature = "io")]

mod common;

use std::process::Command;

use arules::io::Reader;
use arules::{Auto, FrequentItemsetMiner, Support, TransactionDb};
use common::data_path;

fn read(name: &str, reader: Reader) -> Result<TransactionDb<String>, arules::Error> {
    reader.read_path(data_path(&format!("data/user/{name}"))).map(|loaded| loaded.into_db())
}

#[test]
#[ignore = "needs the public data sets in ARULES_DATA"]
fn each_file_gives_its_figures() {
    let long = |ids: &[&str], item: &str| ids.iter().copied().fold(Reader::long().item_column(item), Reader::id_column);
    let groceries = [9835, 169, 43_367, 20, 4223];
    // Baskets, items, entries, a minimum count, and the number of frequent sets at that count.
    for (name, reader, figures) in [
        ("groceries.csv", Reader::baskets(), groceries),
        ("groceries_padded_header.csv", Reader::baskets().header(true).skip_column(1), groceries),
        ("store_data.csv", Reader::baskets(), [7501, 119, 29_358, 20, 1745]),
        ("Market_Basket_Optimisation_padded.csv", Reader::baskets(), [7501, 119, 29_358, 20, 1745]),
        ("mercado_utf8.csv", Reader::baskets(), [10, 5, 21, 2, 12]),
        ("mercado2_bom_semicolon.csv", Reader::baskets().id_column("id").absent(["nao"]), [10, 7, 32, 2, 127]),
        ("GroceryStoreDataSet.csv", Reader::baskets(), [20, 11, 66, 2, 46]),
        ("Groceries_dataset.csv", long(&["Member_number", "Date"], "itemDescription"), [14_963, 167, 38_006, 20, 555]),
        ("BreadBasket_DMS.csv", long(&["Transaction"], "Item"), [9531, 95, 19_640, 20, 276]),
        ("online_retail_2010-12-01.csv", long(&["InvoiceNo"], "Description"), [133, 1343, 2997, 5, 610]),
        ("GoodsOrder_gbk.csv", Reader::long().encoding("gbk"), groceries),
        ("basket_analysis_onehot.csv", Reader::one_hot(), [999, 16, 6446, 20, 5545]),
        ("mushrooms.csv", Reader::table(), [8124, 118, 184_372, 2500, 2365]),
        ("supermarket.arff", Reader::arff(), [4627, 124, 90_389, 700, 2009]),
        ("fruithut_original.txt", Reader::fimi(), [181_970, 1265, 652_773, 20, 80_503]),
    ] {
        let db = read(name, reader).unwrap();
        let entries = db.baskets().map(|(items, _)| items.len() as u64).sum();
        let sets = Auto::new().count(&db, Support::Count(figures[3])).unwrap();
        assert_eq!([db.len(), db.labels().len() as u64, entries, figures[3], sets], figures, "{name}");
    }
    let adult = read("adult.data", Reader::table().header(false)).unwrap();
    assert_eq!((adult.len(), adult.labels().iter().filter(|label| label.starts_with("1=")).count()), (32_561, 3));
}

#[test]
#[ignore = "needs the public data sets in ARULES_DATA"]
fn a_file_read_with_the_wrong_options_names_the_right_one() {
    for (name, reader, option) in [
        ("groceries_padded_header.csv", Reader::baskets(), "`header`"),
        ("groceries_padded_header.csv", Reader::baskets().header(true), "`skip_column`"),
        ("mercado2_bom_semicolon.csv", Reader::baskets(), "`header`"),
        ("Groceries_dataset.csv", Reader::baskets(), "`header`"),
        ("BreadBasket_DMS.csv", Reader::baskets(), "`header`"),
        ("basket_analysis_onehot.csv", Reader::baskets(), "`header`"),
        ("mushrooms.csv", Reader::baskets(), "`header`"),
        ("GoodsOrder_gbk.csv", Reader::long(), "`encoding`"),
        ("adult.data", Reader::table(), "`header`"),
        ("groceries.csv", Reader::fimi(), "basket layout"),
    ] {
        assert!(read(name, reader).expect_err(name).to_string().contains(option), "{name}");
    }
}

/// Each case gives its figures, or is refused in words that it names.
#[test]
#[ignore = "needs the public data sets in ARULES_DATA"]
fn each_awkward_file_is_read_right_or_refused_with_its_cause() {
    let (mine, folder) = (common::build_example("mine"), data_path("data/awkward"));
    let cases = std::fs::read_to_string(folder.join("cases.tsv")).unwrap();
    assert!(cases.lines().count() > 50);
    for case in cases.lines().skip(1) {
        let [file, flags, figures, causes] = case.split('\t').collect::<Vec<_>>()[..] else { panic!("{case}") };
        let flags = flags.split('\'').zip([false, true].into_iter().cycle());
        let flags =
            flags.flat_map(|(part, is_quoted)| if is_quoted { vec![part] } else { part.split_whitespace().collect() });
        let output = Command::new(&mine).current_dir(&folder).arg(file).args(flags).arg("--summary").output().unwrap();
        let [summary, message] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        if output.status.success() {
            assert_eq!(summary.split(' ').step_by(2).take(3).collect::<Vec<_>>().join(" "), figures, "{case}");
        } else {
            let message = message.replace(file, "").to_lowercase();
            let is_named = causes.split_terminator('|').any(|cause| message.contains(&cause.to_lowercase()));
            assert!(output.status.code() == Some(1) && is_named, "{case}: {message}");
        }
    }
}
