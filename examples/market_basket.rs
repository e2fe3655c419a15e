//! Finds what sells together in a corner shop.
//!
//! ```text
//! cargo run --release --example market_basket
//! ```

use arules::{Metric, RuleQuery, Support, TransactionDb};

const RECEIPTS: [&str; 16] = [
    "bread, butter, milk",
    "bread, butter, jam",
    "bread, milk",
    "beer, crisps",
    "beer, crisps, salsa",
    "bread, butter, jam, tea",
    "milk, cereal",
    "milk, cereal, bananas",
    "beer, crisps, salsa, bread",
    "bread, butter, milk, tea",
    "milk, tea",
    "bananas, milk, cereal, bread",
    "crisps, salsa",
    "bread, butter, jam, milk",
    "beer, bread",
    "bananas, tea, milk",
];

fn main() -> Result<(), arules::Error> {
    let db: TransactionDb<&str> = RECEIPTS.iter().map(|receipt| receipt.split(", ")).collect();

    let mut itemsets = db.mine(Support::Fraction(0.15))?;
    itemsets.sort_by_count();
    println!("{} itemsets are in at least {} of the {} baskets:\n", itemsets.len(), itemsets.min_count(), db.len());
    println!("{itemsets:.12}\n");

    let mut rules = itemsets.rules(RuleQuery::new().min_confidence(0.7).threshold(Metric::Lift, 1.5))?;
    rules.sort_by_metric(Metric::Confidence);
    println!("{} rules have a confidence of at least 0.7 and a lift of at least 1.5:\n", rules.len());
    println!("{rules}");
    Ok(())
}
