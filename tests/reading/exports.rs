//! A shop's exports: quantities, filters, weights, lists, several files and the caller's own rows.

use std::io::Write;
use std::process::{Command, Stdio};

use arules::io::{FileErrorKind, Reader, Spiller};
use arules::{Error, Itemsets, Support};

use super::{common, layouts, reads, refuses, shown};

fn files(contents: &[&str]) -> Vec<tempfile::NamedTempFile> {
    let write = |content: &&str| {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, content).unwrap();
        file
    };
    contents.iter().map(write).collect()
}

#[test]
fn a_row_counts_if_its_quantity_is_above_zero() {
    let reader = Reader::long().quantity_column("qty");
    let file = |quantity: &str| format!("id;item;qty\n1;tea;1\n1;jam;{quantity}");
    for quantity in ["2", "0.5", "0,5", "1.200,00", "1 000", "+3", "1e2"] {
        reads(&reader, file(quantity), "tea+jam");
    }
    for quantity in ["0", "-1", "0,00", "-0.5", "2-", "(2)", "−2", ""] {
        reads(&reader, file(quantity), "tea");
    }
    assert_eq!(reader.read(file("-1").as_bytes()).unwrap().report().filtered_rows(), 1);
    refuses(&reader, file("two"), 3, &["\"two\"", "a quantity", "option `absent`"]);
    reads(&reader.absent(["two"]), file("two"), "tea");
}

#[test]
fn one_hot_cells_may_be_quantities_or_named_texts() {
    reads(&Reader::one_hot().quantities(true), "tea,jam\n2,0.5\n0,-1\n,x", "tea+jam /  / jam");
    refuses(&Reader::one_hot(), "tea,jam\n2,1", 2, &["option `quantities`"]);
    refuses(&Reader::one_hot().absent(["nein"]), "tea,jam\nnein,ja", 2, &["option `present`"]);
    reads(&Reader::one_hot().present(["ja"]).absent(["nein"]), "tea,jam\nnein,ja\n1,ja", "jam / tea+jam");
    reads(&Reader::one_hot().present(["2"]).absent(["1"]), "tea,jam\n1,2\n2,2", "jam / tea+jam");
    let numbered: String = (1..10).map(|order| format!("{order},2,{}\n", order % 2)).collect();
    refuses(&Reader::one_hot().quantities(true), format!("order,tea,jam\n{numbered}"), 1, &["option `id_column`"]);
}

#[test]
fn headers_as_numpy_and_r_write_them() {
    reads(&Reader::one_hot(), "# tea,jam\n1,1", "tea+jam");
    let db = Reader::one_hot().read(&b"\"tea\"\t\"jam\"\n\"a\"\tTRUE\tTRUE\n\"b\"\tFALSE\tTRUE"[..]).unwrap().into_db();
    assert_eq!((shown(&db), db.basket_id(1)), ("tea+jam / jam".into(), Some(vec!["b"])));
    refuses(&Reader::one_hot(), "1,0,0\n0,1,1", 1, &["option `header`"]);
    refuses(&Reader::table(), "id,a\n1,x,y\n2,x,z", 2, &["3 cells"]);
    reads(&Reader::baskets().header(true), ",list\r\r\n0,a;b\r\r\n1,a;c", "a+b / a+c");
    reads(&Reader::one_hot(), "x,y\n1,1", "x+y");
    reads(&Reader::one_hot(), ",0,1\n0,1,1", "0+1");
}

#[test]
fn filters_choose_rows_in_every_layout_of_cells() {
    let is_north = |reader: Reader| reader.filter_rows(["area"], |[area]| area == "N");
    reads(&is_north(Reader::long()), "id,area,item\n1,N,tea\n1,S,egg\n2,S,egg\n1, N ,jam", "tea+jam");
    reads(&is_north(Reader::table()), "area,item\nN,tea\nS,egg", "area=N+item=tea");
    reads(&is_north(Reader::one_hot().skip_column(1)), "area,tea,jam\nS,1,0\nN,1,1", "tea+jam");
    let both =
        is_north(Reader::baskets().id_column("id").item_column("list")).filter_rows([1, 2], |[id, area]| id != area);
    let db = both.read(&b"id,area,list\n1,S,a;b\nN,N,a;c\n3,N,a;d"[..]).unwrap().into_db();
    assert_eq!((shown(&db), db.basket_id(0)), ("a+d".into(), Some(vec!["3"])));
    refuses(&is_north(Reader::long()), "id,area,item\n1,S,tea", None, &["rows filtered out: 1"]);
    refuses(&is_north(Reader::long()), "id,item\n1,tea", 1, &["no column \"area\""]);
}

#[test]
fn a_weight_is_a_multiplicity() {
    let weighted = |reader: Reader| reader.weight_column("n");
    reads(
        &weighted(Reader::baskets()),
        "n,list\n6,\"a,b\"\n0,\"a,z\"\n2.0,\"a,c\"\n1e+05,a",
        "a+b*6 / a+c*2 / a*100000",
    );
    reads(&weighted(Reader::one_hot()), "a,n,b\n1,6,1", "a+b*6");
    reads(&weighted(Reader::long()), "id,item,n\n1,a,6\n2,a,1\n1,b,6", "a+b*6 / a");
    refuses(
        &weighted(Reader::long()),
        "id,item,n\n1,a,6\n2,a,1\n1,b,5",
        4,
        &["other rows", "option `quantity_column`"],
    );
    refuses(&weighted(Reader::baskets()), "list,n\n\"a,b\",6\n\"a,c\",1\nTotal,7", 4, &["totals"]);
    reads(&weighted(Reader::baskets()), "a,b,n\n1,5,10\n2,5,10", "1+5*10 / 2+5*10");
    for weight in ["", "-1", "0.5", "1.000", "many"] {
        refuses(&weighted(Reader::table()), format!("a,n\nx,{weight}"), 2, &["a weight"]);
    }
    for reader in [Reader::table(), Reader::baskets()] {
        assert!(matches!(weighted(reader).read(&b"a,n\nx,4294967296"[..]), Err(Error::Overflow { .. })));
    }
}

#[test]
fn items_come_from_the_columns_that_are_named() {
    let joined = Reader::long().id_column(1).item_column("item").item_column("size").item_column("colour");
    reads(
        &joined,
        "id,colour,item,size\n1,red,hat,L\n1,,hat,L\n1,L,hat,\n1,red,,L",
        "hat / L / red+hat / L+hat /  / L",
    );
    reads(&Reader::baskets().item_column("b").item_column("a"), "a,day,b\ntea,1,jam,extra", "tea+jam");
    reads(&Reader::table().item_column("b"), "a,b\nx,y", "b=y");
    reads(&Reader::long().list_separator(';'), "id,items\n1,tea;jam\n2,\n1,egg", "tea+jam+egg");
}

#[test]
fn runs_of_blanks_can_separate_cells() {
    let reader = Reader::baskets().blank_separator();
    reads(
        &reader,
        "  tea \t\"oat  milk\" \"12\"\" pan\"  \n \n\"a\nb\" tea,jam",
        "tea+oat  milk+12\" pan / a\nb+tea,jam",
    );
    refuses(&reader, "tea\n\"oat\"milk", 2, &["closing quote"]);
    refuses(&Reader::baskets(), "\"tea\" \"jam\"", 1, &["option `blank_separator`"]);
    reads(&Reader::long().blank_separator().header(false), "    9   tea\n   10   tea\n    9   jam", "tea+jam / tea");
}

#[test]
fn a_list_is_parsed_right_or_refused() {
    let quoted = |list: &str| format!("\"{}\"\n", list.replace('"', "\"\"")).repeat(2);
    for (list, expected) in [
        (r#"["caf\u00e9", "12\" pan", null]"#, "café+12\" pan"),
        (r#"[7.0, 7, "a"]"#, "7.0+7+a"),
        (r"frozenset({'it\'s', 'a, b'})", "it's+a, b"),
        ("('tea', 'jam',)", "tea+jam"),
        ("['tea' 'oat milk'\n 'jam']", "tea+oat milk+jam"),
        ("['tea', nan, 'None', None]", "tea+None"),
        (r#"{tea,"a\\b",NULL}"#, r"tea+a\b"),
        (r#"c("tea", NA, "jam")"#, "tea+jam"),
        ("[baker's yeast, cola (diet)]", "baker's yeast+cola (diet)"),
        ("(diet) cola,tea (green)", "(diet) cola+tea (green)"),
    ] {
        reads(&Reader::baskets(), quoted(list), &format!("{expected} / {expected}"));
    }
    for list in [
        r"['a\xa0b', 'c']",
        "[['a'], ['b']]",
        "{'tea': 2, 'jam': 1}",
        "[np.str_('a'), np.str_('b')]",
        "[u'a', u'b']",
        "['a' 'b' ... 'z']",
        "['a', 'b]",
        "array(['a', 'b'], dtype=object)",
    ] {
        refuses(&Reader::baskets(), quoted(list), 1, &["list"]);
    }
    reads(&Reader::baskets(), "['tea', 'jam']\n[\"tea\",\"egg\"]\n[1,2]", "tea+jam / tea+egg / 1+2");
    refuses(&Reader::baskets().id_column(1), "1,['tea', 'jam']\n2,['tea', 'egg']", 1, &["piece of a list"]);
}

#[test]
fn several_files_are_one_database() {
    let read = |reader: Reader, contents: &[&str]| reader.read_paths(files(contents)).unwrap().into_db();
    assert_eq!(shown(&read(Reader::fimi(), &["1 2", "", "2 3\n@ITEM=1=tea"])), "tea+2 / 2+3");
    assert_eq!(shown(&read(Reader::long().id_column("id"), &["id,item\n1,a\n2,a", "Title\nitem;id\nb;1"])), "a+b / a");
    assert_eq!(
        shown(&read(Reader::table(), &["n,a\n1,x\n2,x", "a,n\ny,3\ny,4"])),
        "n=[1,2)+a=x / n=[2,3)+a=x / a=y+n=[3,4] / a=y+n=[3,4]"
    );
    let db = read(Reader::one_hot(), &["a,b\n1,1", ",c,a\nsecond,0,1"]);
    assert_eq!((shown(&db), db.basket_id(0), db.basket_id(1)), ("a+b / a".into(), None, Some(vec!["second"])));

    let rows = "tea,jam\ntea,egg\njam,egg\negg,tea\n";
    for (reader, contents) in [
        (Reader::table(), ["n\n1\n2", "n\nn/a\n3\n4", "n\n5"]),
        (Reader::baskets(), [rows, &format!("Erstes,Zweites\n{rows}"), rows]),
        (Reader::baskets(), [rows, "\"open", rows]),
    ] {
        let files = files(&contents);
        let Err(Error::File(error)) = reader.read_paths(&files) else { panic!("{contents:?}") };
        assert_eq!(error.path(), Some(files[1].path()));
    }
}

#[test]
fn own_rows_take_the_same_way_as_a_file() {
    for (reader, file, expected) in &layouts()[1..5] {
        let rows =
            ["junk", ""].into_iter().chain(file.lines()).map(|line| line.split(',').map(|cell| format!(" {cell}")));
        assert_eq!(shown(reader.clone().skip_rows(1).read_rows(rows).unwrap().db()), *expected);
    }
    let message = |reader: Reader, rows: &[[&str; 2]]| reader.read_rows(rows).unwrap_err().to_string();
    assert!(
        message(Reader::long(), &[["id", "item"], ["1", "a\nb"], ["", "c"]]).starts_with("line 3: this row has no")
    );
    assert!(message(Reader::baskets(), &[["id", "item"], ["1", "tea"], ["1", "jam"]]).contains("header"));
    assert!(message(Reader::fimi(), &[]).contains("layout"));
    assert!(Reader::baskets().read_rows([std::iter::repeat("")]).unwrap_err().to_string().contains("limit"));
}

#[test]
fn a_long_file_spills_if_its_rows_are_grouped() {
    // The ids are in no order, and are more than the least memory checks at once.
    let rows = |basket: u32| {
        (0..3).map(move |item| {
            format!("{},i{},{}\n", basket * 7919 % 40_000, basket % (5 + item) + 9 * item, 1 + basket % 2)
        })
    };
    let grouped = format!("id,item,n\n{}", (0..40_000).flat_map(rows).collect::<String>());
    let (reader, support) = (Reader::long().weight_column("n"), Support::Fraction(0.01));
    let spill = |text: &str| Spiller::new(1 << 20).spill_path(&reader, &files(&[text])[0], support);
    let mut found =
        [spill(&grouped).unwrap().mine(support), reader.read(grouped.as_bytes()).unwrap().db().mine(support)]
            .map(Result::unwrap);
    found.iter_mut().for_each(Itemsets::sort_by_count);
    assert!(found[0].len() > 50 && found[0].iter().eq(&found[1]) && found[0].basket_count() == 60_000);

    for basket in [0, 20_000, 39_990] {
        let Err(Error::File(error)) = spill(&format!("{grouped}{}", rows(basket).next().unwrap())) else { panic!() };
        assert!(
            matches!(error.kind(), FileErrorKind::NotGrouped { earlier_line, .. } if *earlier_line == 2 + 3 * u64::from(basket))
        );
        assert_eq!(error.line(), Some(120_002));
    }
    let scattered: String = (0..60).map(|row| format!("{},i{},1\n", row % 30, row / 30)).collect();
    assert!(spill(&format!("id,item,n\n{scattered}")).unwrap_err().to_string().contains("sort the file"));
}

#[test]
fn mine_takes_these_as_flags_and_reads_standard_input() {
    let mine = common::build_example("mine");
    let run = |flags: &str, others: &[&str], input: &str| {
        let (files, mut command) = (files(others), Command::new(&mine));
        command.args(files.iter().map(|file| file.path())).args(flags.split(' ')).args(["-", "--summary"]);
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        String::from_utf8(child.wait_with_output().unwrap().stdout).unwrap()
    };
    let flags = "--format long --id-column id --item-column item --separator blank --quantity-column q --weight-column w --where shop!=B --where item!=bag";
    let summary = run(
        flags,
        &["id item q w shop\n1 tea 1 5 A\n1 bag 1 5 A\n2 egg 1 1 B"],
        "id item q w shop\n1 jam 2 5 A\n1 fig -1 5 A",
    );
    assert!(summary.starts_with("5 baskets, 2 items, 10 entries"), "{summary}");
    assert!(run("--format table --bins n=cuts:3/right/names:low,high", &[], "n\n3\n2").contains("100.0%  n=low"));
}
