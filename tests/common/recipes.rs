//! Generated baskets with patterns, for the recommender's tests.

/// Each holds most of one to three out of 300 overlapping recipes, over 400 items. Some recipes are far more
/// popular than others.
pub fn recipes(baskets: usize) -> Vec<Vec<u32>> {
    let mut random = fastrand::Rng::with_seed(13);
    let recipes: Vec<Vec<u32>> =
        (0..300).map(|_| (0..random.usize(3..8)).map(|_| random.u32(..400)).collect()).collect();
    let basket = |_| {
        let chosen = (0..random.usize(1..4)).map(|_| &recipes[random.usize(..300).min(random.usize(..300))]);
        let mut items = chosen.flatten().copied().collect::<Vec<_>>();
        items.retain(|_| random.f64() < 0.7);
        items
    };
    (0..baskets).map(basket).collect()
}
