//! Spilling against brute force. These are unit tests because they set budgets below the least allowed.

use proptest::prelude::*;

use super::*;
use crate::io::FileErrorKind;
use crate::oracle::{any_case, config, controls, counts};
use crate::{Support, Target};

proptest! {
    #![proptest_config(config(64))]

    #[test]
    fn any_budget_gives_the_plain_result(case in any_case(), share in prop_oneof![1_u64..8, 1_u64..400], min_len in 1_usize..3, max_len in 2_usize..12) {
        let mut expected = case.frequent(Target::All);
        expected.retain(|set, _| (min_len..=max_len).contains(&set.len()));
        let query = |control| Query::new(Support::Count(case.min_count)).min_len(min_len).max_len(max_len).control(control);
        let [one_thread, three] = [1, 2].map(|index| query(controls().swap_remove(index)));
        let source = |feed: &mut Feed<'_, u16>| case.baskets.iter().try_for_each(|(items, times)| feed.add_weighted(items.iter().copied(), *times));
        let shards = Spiller::new(share * 4 * case.baskets.len() as u64).spill(&one_thread, source).unwrap();

        let found = shards.mine(&one_thread).unwrap();
        prop_assert_eq!(&counts(&found), &expected);
        prop_assert_eq!(found.is_complete(), min_len == 1);
        prop_assert!(found.iter().eq(&shards.mine(three).unwrap()));
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_an_error_that_names_the_folder() {
    let full = File::options().write(true).open("/dev/full").unwrap();
    let (spiller, control) = (Spiller::new(1 << 20).folder("scratch"), crate::Control::new());
    let run = Run::start(&control).unwrap();
    let mut writer = SpillWriter::new(&spiller, full, Arc::new(Deal::new(&[1, 1], 1, 1)), &run);
    let error = Error::from(
        writer.add((0..2).map(crate::numbering::Rank), 1).and_then(|()| writer.finish().map(drop)).unwrap_err(),
    );
    assert!(error.to_string().starts_with("scratch: cannot keep the shards here: No space left"), "{error}");
    assert!(matches!(error, Error::File(error) if matches!(error.kind(), FileErrorKind::Spill { .. })));
}
