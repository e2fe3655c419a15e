//! Databases that are made from others: joined, mapped and extended, and the ids of their baskets.

mod common;

use arules::{Error, TransactionDb};
use common::db;

/// In the notation of [`db`].
fn words(db: &TransactionDb<char>) -> String {
    let words = db.baskets().map(|(items, times)| format!("{}*{times}", String::from_iter(items)));
    words.collect::<Vec<_>>().join(" ")
}

#[test]
fn joining_matches_items_by_label_and_keeps_multiplicities() {
    let all = TransactionDb::concat([&db("ab*2 -"), &db(""), &db("cb*3 a")]).unwrap();
    assert_eq!((words(&all), all.count(['b'])), ("ab*2 *1 cb*3 a*1".into(), 5));
    let half = db("a*2147483648");
    assert!(matches!(TransactionDb::concat([&half, &half]), Err(Error::Overflow { .. })));
}

#[test]
fn an_item_maps_to_none_or_several() {
    let mapped = db("abx*2 x c").flat_map_items(|&item| match item {
        'x' => vec![],
        'c' => vec!['c'],
        _ => vec![item, 'V'],
    });
    assert_eq!(words(&mapped.unwrap()), "aVb*2 *1 c*1");
}

#[test]
fn a_segment_is_added_once_by_position_or_by_content() {
    let segments = |position: usize, len| [['F', 'a', 'G'][position]].into_iter().chain((len == 0).then_some('0'));
    let extended = db("ab*2 a -").extend_baskets(|position, items| segments(position, items.len()));
    assert_eq!(words(&extended.unwrap()), "abF*2 a*1 G0*1");
}

#[cfg(feature = "io")]
#[test]
fn an_id_stays_with_its_basket() {
    let file: String = (0..200).map(|order| format!("{order},tea\n{order},only in {order}\n")).collect();
    let read = arules::io::Reader::long().header(false).read(file.as_bytes()).unwrap().into_db();
    let unnamed = TransactionDb::from_iter([["tea".to_owned()]]);
    let joined = TransactionDb::concat([&unnamed, &read, &unnamed, &read, &unnamed]).unwrap();
    let (training, test) = joined.split(0.3, 1).unwrap();
    let by_id = |position| read.basket_id(position).map(|id| format!("segment {}", id[0]));
    let extended = read.extend_baskets(|position, _| by_id(position)).unwrap();
    assert_eq!(extended.count(["only in 7", "segment 7"]), 1);
    for derived in [
        read.filter_baskets(|position, _| position % 3 == 1).sample(0.5, 2).unwrap(),
        read.filter_items(|label, _| label != "tea"),
        test.map_items(String::clone),
        training,
        extended,
        joined.clone(),
    ] {
        assert!(derived.len() > 30 && derived.basket_id(derived.baskets().len()).is_none());
        for (position, (mut items, _)) in derived.baskets().enumerate() {
            let order = items.find_map(|label| label.strip_prefix("only in "));
            assert_eq!(derived.basket_id(position), order.map(|order| vec![order]));
        }
    }
}
