//! Tables and ARFF: numbers, bins, codes and missing values.

use arules::Error;
use arules::io::{Binning, Bins, Reader};
use proptest::prelude::*;

use super::{common, reads, refuses};

#[test]
fn numeric_columns_are_binned_unless_they_are_flags_codes_or_few() {
    let file = "n,flag,zip,few\n1,0,01,5\n2,1.0,02,5.0\n3,1,03,6\n?,,04,6\n4,0,05,6";
    let labels = |reader: Reader| reader.read(file.as_bytes()).unwrap().db().labels().join(" ");
    let rest = "flag=0 flag=1 zip=01 zip=02 zip=03 zip=04 zip=05";
    assert_eq!(labels(Reader::table()), format!("n=[1,2) n=[2,3) n=[3,4] {rest} few=5 few=6"));
    assert_eq!(
        labels(Reader::table().bins(Bins::Cuts(vec![0.5]))),
        format!("n=(-inf,0.5) n=[0.5,inf) {rest} few=(-inf,0.5) few=[0.5,inf)")
    );
    reads(
        &Reader::table().header(false).bins(Bins::EqualWidth(2)),
        "0.1\n0.3\n0.5",
        "1=[0.1,0.3) / 1=[0.3,0.5] / 1=[0.3,0.5]",
    );

    for bins in [3, 12] {
        let mostly_zero =
            format!("gain\n{}{}", "0\n".repeat(900), (1..=20).map(|gain| format!("{gain}\n")).collect::<String>());
        let db = Reader::table().bins(Bins::EqualFrequency(bins)).read(mostly_zero.as_bytes()).unwrap().into_db();
        assert_eq!((db.labels().len(), db.count(["gain=[0,1)"])), (bins, 900));
    }
    let many: String = (0..30_000).map(|row| format!("{}.5,x\n", row * 7 % 30_000)).collect();
    let db = Reader::table().header(false).read(many.as_bytes()).unwrap().into_db();
    assert_eq!(
        ["1=[0.5,10000.5)", "1=[10000.5,20000.5)", "1=[20000.5,29999.5]"].map(|bin| db.count([bin, "2=x"])),
        [10_000; 3]
    );
    refuses(&Reader::table().header(false), many + "n/a,x", 30_001, &["\"n/a\"", "option `absent`"]);
}

#[test]
fn rows_beyond_a_tie_are_shared_evenly_between_the_other_bins() {
    let file = format!("gain\n{}{}", "0\n".repeat(900), (1..=100).map(|gain| format!("{gain}\n")).collect::<String>());
    let db = Reader::table().read(file.as_bytes()).unwrap().into_db();
    assert_eq!(db.item_counts().map(|(_, count)| count).collect::<Vec<_>>(), [900, 50, 50]);
}

#[test]
fn codes_with_leading_zeros_are_never_binned() {
    let codes = |order: &mut dyn Iterator<Item = u32>| order.map(|code| format!("{code:05},x\n")).collect::<String>();
    let reader = Reader::table().header(false);
    for file in [codes(&mut (0..30_000)), codes(&mut (0..30_000).rev())] {
        let db = reader.read(file.as_bytes()).unwrap().into_db();
        assert_eq!((db.labels().len(), db.count(["1=00007", "2=x"]), db.count(["1=12345", "2=x"])), (30_001, 1, 1));
    }
}

#[test]
fn a_stray_cell_does_not_turn_numbers_into_categories() {
    refuses(&Reader::table(), "n\n1\n2\nn/a\n3\n4", 4, &["\"n/a\"", "\"n\"", "option `absent`"]);
    refuses(&Reader::table(), "n;m\n1,5;a\n2,5;a\n3,5;a\n4,5;a", 2, &["option `decimal_comma`"]);
    reads(&Reader::table().column_bins("n", Bins::Off), "n\n1\n2\nn/a\n3\n4", "n=1 / n=2 / n=n/a / n=3 / n=4");
}

const ARFF_HEADER: &str = "% a comment\n@RELATION shop\n@Attribute 'first course' {no, 'it\\'s', \"?\"} % why\n\
                           @attribute paid NUMERIC\n@attribute note string\n\n@DATA\n";

#[test]
fn sparse_arff_leaves_out_zeros_and_first_values_but_not_missing_ones() {
    let expected = "first course=no+paid=0 / first course=it's+paid=1+note=a, b*3 / paid=0 / first course=?+paid=0";
    let sorted = |rows: &str| {
        let db = Reader::arff().read(format!("{ARFF_HEADER}{rows}").as_bytes()).unwrap().into_db();
        let baskets = db.baskets().map(|(items, times)| (common::sorted(items.cloned()), times));
        baskets.collect::<Vec<_>>()
    };
    let dense = "no,0,?\n% between\n'it\\'s' , 1.0, \"a, b\", {3}\n?,0,?\n'?'\t0\t?";
    reads(&Reader::arff(), format!("{ARFF_HEADER}{dense}"), expected);
    assert_eq!(sorted("{}\n{0 'it\\'s', 1 1, 2 'a, b'}, {3}\n{0 ?}\n{0 '?'}"), sorted(dense));
    reads(
        &Reader::arff().absent(["0", "no"]).skip_column("note"),
        format!("{ARFF_HEADER}{{2 x}}\n{{1 1}}"),
        " / paid=1",
    );
}

#[test]
fn arff_that_breaks_its_format_is_refused() {
    for (row, cause) in [
        ("yes,0,?", "declares"),
        ("no,abc,?", "a number"),
        ("no,0", "each attribute"),
        ("no,0,two words", "quotes"),
        ("no,0,'open", "never closes"),
        ("no,0,?,{0.5}", "whole number"),
        ("{3 x}", "index"),
        ("{1 1, 1 0}", "index"),
    ] {
        refuses(&Reader::arff(), format!("{ARFF_HEADER}{row}"), 8, &[cause]);
    }
    refuses(&Reader::arff(), "@attribute bag relational\n", 1, &["the type"]);
    refuses(&Reader::arff(), "@attribute a string\n", 2, &["@data"]);
}

#[test]
fn arff_follows_weka_on_commas_nan_and_escapes() {
    let header = "@attribute a, {x,,y}\n@attribute b,numeric\n@attribute c string\n@data\n";
    let reader = Reader::arff().bins(Bins::Off);
    reads(&reader, format!("{header},x,,1,'\\101\\tb\\'\\q',\ny NaN NaN"), "a=x+b=1+c=A\tb'q / a=y+c=NaN");
    reads(&reader, format!("{header}{{0,y,1,2}},{{2}}"), "a=y+b=2*2");
}

#[test]
fn a_sparse_file_whose_omitted_values_would_swamp_it_is_refused_early() {
    let file = |rows: usize, columns: usize| {
        let header = (0..columns).map(|column| format!("@attribute a{column} numeric\n"));
        let data = (0..rows).map(|row| format!("{{{} 1, {} 1}}\n", row % 100, 100 + row % (columns - 100)));
        header.chain(["@data\n".into()]).chain(data).collect::<String>()
    };
    refuses(&Reader::arff(), file(100, 200), 301, &["option `absent`"]);
    let large = file(40_000, 30_000);
    refuses(&Reader::arff(), &large, 30_141, &["option `absent`"]);
    let db = Reader::arff().absent(["0"]).read(large.as_bytes()).unwrap().into_db();
    assert_eq!((db.len(), db.summary().entry_count(), db.count(["a0=1"])), (40_000, 80_000, 400));
}

#[test]
fn a_million_empty_columns_take_little_memory() {
    let commas = ",".repeat(1_000_000);
    for (row, limit) in [(format!("a,b{commas}\n"), 50 << 20), (format!("a{commas}b\n"), 400 << 20)] {
        let file = row.replace('a', "first") + &row.repeat(9);
        for reader in [Reader::table().header(true), Reader::table().header(false), Reader::baskets().header(true)] {
            let read = || assert_eq!(reader.read(file.as_bytes()).unwrap().db().summary().median_len(), 2);
            let peak = allocation_counter::measure(read).bytes_max;
            assert!(peak < limit, "{peak} bytes for {reader:?}");
        }
    }
}

#[test]
fn long_codes_stay_apart_and_dotted_dates_are_no_numbers() {
    let codes: Vec<String> = (1..=6).map(|last| format!("123456789012345678{last}")).collect();
    let expected = codes.iter().map(|code| format!("a={code}")).collect::<Vec<_>>().join(" / ");
    reads(&Reader::table(), format!("a\n{}", codes.join("\n")), &expected);
    reads(&Reader::arff(), format!("@attribute a numeric\n@data\n{}", codes.join("\n")), &expected);
    reads(&Reader::table(), "a\n1.2.21\n2.2.21\n3.2.21\n4.2.21", "a=1.2.21 / a=2.2.21 / a=3.2.21 / a=4.2.21");
    refuses(&Reader::table(), "a\n1.200.000\n2.200.000\n3.200.000\n4.200.000", 2, &["a number"]);
}

#[test]
fn na_without_quotes_is_missing_only_where_text_has_them() {
    reads(&Reader::table(), "\"a\",\"n\"\n\"NA\",NA\nNA,1\nNA,NA", "a=NA / n=1 / ");
    reads(&Reader::baskets(), "\"tea\",\"jam\",NA\n\"tea\",NA,NA", "tea+jam / tea");
    reads(&Reader::table(), "\"a\",\"b\"\nNA,x\nEU,y\nAS,x", "a=NA+b=x / a=EU+b=y / a=AS+b=x");
    reads(&Reader::baskets(), "\"tea, green\",NA\nNA", "tea, green+NA / NA");
}

#[test]
fn bins_can_be_right_closed_and_named() {
    let read = |bins: Binning| Reader::table().bins(bins).read(&b"n\n0\n0\n0\n2\n4\n8"[..]);
    let counts = |bins| {
        let db = read(bins).unwrap().into_db();
        db.item_counts().map(|(label, count)| format!("{}:{count}", &label[2..])).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(counts(Bins::EqualWidth(2).into()), "[0,4):4 [4,8]:2");
    assert_eq!(counts(Bins::EqualWidth(2).right_closed()), "[0,4]:5 (4,8]:1");
    assert_eq!(counts(Bins::EqualFrequency(3).right_closed()), "[0,0]:3 (0,2]:1 (2,8]:2");
    assert_eq!(counts(Bins::Cuts(vec![2.0]).right_closed().named(["few", "many"])), "few:4 many:2");
    for names in [&["a"][..], &["a", "a"], &["a", " "]] {
        assert!(matches!(read(Bins::EqualWidth(2).named(names)), Err(Error::InvalidParameter { .. })));
    }
    let tied = Reader::table()
        .bins(Bins::EqualFrequency(3).named(["a", "b", "c"]))
        .read(format!("n\n1\n2\n3\n{}", "4\n".repeat(20)).as_bytes());
    assert!(tied.unwrap_err().to_string().contains("ties"));
}

/// The labels and their counts from rows with weights, and from that many rows each.
fn weighted_and_repeated(rows: &[(u32, usize)], bins: Bins) -> [Vec<(String, u64)>; 2] {
    let weighted = rows.iter().map(|(number, weight)| format!("{number},{weight}\n")).collect::<String>();
    let repeated = rows.iter().map(|(number, weight)| format!("{number},1\n").repeat(*weight)).collect::<String>();
    [weighted, repeated].map(|file| {
        let reader = Reader::table().weight_column("w").bins(bins.clone());
        let db = reader.read(format!("n,w\n5,1\n{file}").as_bytes()).unwrap().into_db();
        db.item_counts().map(|(label, count)| (label.clone(), count)).collect()
    })
}

proptest! {
    #![proptest_config(common::config(300))]

    #[test]
    fn a_weight_bins_like_that_many_rows(
        rows in prop::collection::vec((0..40_u32, prop_oneof![0..4_usize, 0..60_usize]), 0..50),
        bins in 1..12_usize,
    ) {
        for bins in [Bins::EqualFrequency(bins), Bins::EqualWidth(bins)] {
            let [weighted, repeated] = weighted_and_repeated(&rows, bins);
            prop_assert_eq!(weighted, repeated);
        }
    }
}

#[test]
fn weights_count_in_the_bins_of_a_long_column_and_of_arff() {
    let rows: Vec<(u32, usize)> = (0..15_000).map(|number| (number, 1 + 3 * usize::from(number >= 12_000))).collect();
    let [weighted, repeated] = weighted_and_repeated(&rows, Bins::EqualFrequency(2));
    assert_eq!((&weighted[0], &weighted), (&("n=[0,11999)".to_owned(), 12_000), &repeated));
    let file = "@attribute n numeric\n@data\n1,{6}\n2\n3\n4";
    reads(&Reader::arff().bins(Bins::EqualFrequency(2)), file, "n=[1,2)*6 / n=[2,4] / n=[2,4] / n=[2,4]");
}
