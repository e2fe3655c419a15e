//! Further measures of association, each from the same four counts.

use super::RuleMetrics;
use super::fisher::ln_upper_tail;
use super::rule_metrics::product;

/// The normal quantile for a two-sided 95% interval.
const Z_95: f64 = 1.959_963_984_540_054;

/// The examples share one case: of 100 viewers, 40 saw a first film, 10 a second, and 7 both.
impl RuleMetrics {
    /// The numbers of baskets as `[[both, antecedent only], [consequent only, neither]]`.
    ///
    /// ```
    /// let films = arules::RuleMetrics::from_counts(7, 40, 10, 100)?;
    /// assert_eq!(films.contingency_table(), [[7, 33], [3, 57]]);
    /// # Ok::<(), arules::Error>(())
    /// ```
    #[inline]
    pub fn contingency_table(&self) -> [[u64; 2]; 2] {
        let neither =
            (self.basket_count() + self.count()).saturating_sub(self.antecedent_count() + self.consequent_count());
        [[self.count(), self.antecedent_count() - self.count()], [self.consequent_count() - self.count(), neither]]
    }

    /// *s / (a + c − s)*, in [0, 1]: the share of the baskets with either side that have both.
    ///
    /// ```
    /// # let films = arules::RuleMetrics::from_counts(7, 40, 10, 100).unwrap();
    /// assert_eq!(films.jaccard(), 7.0 / 43.0);
    /// ```
    #[inline]
    pub fn jaccard(&self) -> f64 {
        f64::from(self.count) / self.either()
    }

    /// *s / √(a·c)*, in [0, 1]: the geometric mean of the confidences in both directions. Baskets
    /// with neither side do not affect it.
    ///
    /// ```
    /// # let films = arules::RuleMetrics::from_counts(7, 40, 10, 100).unwrap();
    /// assert_eq!(films.cosine(), 0.35);
    /// ```
    #[inline]
    pub fn cosine(&self) -> f64 {
        f64::from(self.count) / product(self.antecedent_count, self.consequent_count).sqrt()
    }

    /// *(s / a + s / c) / 2*, in [0, 1]: the arithmetic mean of the confidences in both directions.
    /// Near 0.5 it says little; read it with the [imbalance ratio](Self::imbalance_ratio).
    ///
    /// ```
    /// # let films = arules::RuleMetrics::from_counts(7, 40, 10, 100).unwrap();
    /// assert_eq!(films.kulczynski(), 0.4375);
    /// ```
    #[inline]
    pub fn kulczynski(&self) -> f64 {
        let sum = product(self.count, self.antecedent_count) + product(self.count, self.consequent_count);
        sum / (2.0 * product(self.antecedent_count, self.consequent_count))
    }

    /// *|a − c| / (a + c − s)*, in [0, 1]: how unequal the two sides' frequencies are. **Lower is
    /// better.**
    ///
    /// ```
    /// # let films = arules::RuleMetrics::from_counts(7, 40, 10, 100).unwrap();
    /// assert_eq!(films.imbalance_ratio(), 30.0 / 43.0);
    /// ```
    #[inline]
    pub fn imbalance_ratio(&self) -> f64 {
        f64::from(self.antecedent_count.abs_diff(self.consequent_count)) / self.either()
    }

    /// *(confidence − c) / (1 − c)*, in (−∞, 1]: how much of the way from chance to certainty the
    /// antecedent goes. It is 0 for independent sides.
    ///
    /// ```
    /// # let films = arules::RuleMetrics::from_counts(7, 40, 10, 100).unwrap();
    /// assert_eq!(films.certainty(), 1.0 / 12.0); // from 10% to 17.5%, of 90 points
    /// ```
    #[inline]
    pub fn certainty(&self) -> f64 {
        if self.has_universal_side() {
            return 0.0;
        }
        self.excess() / product(self.antecedent_count, self.basket_count - self.consequent_count)
    }

    /// *confidence − c*, in [−1, 1]: what the antecedent adds to the consequent's chance. It is 0 for
    /// independent sides.
    ///
    /// ```
    /// # let films = arules::RuleMetrics::from_counts(7, 40, 10, 100).unwrap();
    /// assert_eq!(films.added_value(), 0.075);
    /// ```
    #[inline]
    pub fn added_value(&self) -> f64 {
        self.excess() / product(self.antecedent_count, self.basket_count)
    }

    /// The odds of the consequent with the antecedent over its odds without, in [0, ∞]. It is 1 for
    /// independent sides.
    ///
    /// ```
    /// # let films = arules::RuleMetrics::from_counts(7, 40, 10, 100).unwrap();
    /// assert_eq!(films.odds_ratio(), (7.0 * 57.0) / (33.0 * 3.0));
    /// ```
    #[inline]
    pub fn odds_ratio(&self) -> f64 {
        if self.has_universal_side() {
            return 1.0;
        }
        let [[both, only_antecedent], [only_consequent, neither]] = self.contingency_table();
        (both * neither) as f64 / (only_antecedent * only_consequent) as f64
    }

    /// *(s − a·c) / √(a(1 − a)·c(1 − c))*, in [−1, 1]: the correlation of the two sides. It is 0 for
    /// independent sides.
    ///
    /// ```
    /// # let films = arules::RuleMetrics::from_counts(7, 40, 10, 100).unwrap();
    /// assert_eq!(format!("{:.3}", films.phi()), "0.204");
    /// ```
    #[inline]
    pub fn phi(&self) -> f64 {
        if self.has_universal_side() { 0.0 } else { (self.excess() / self.margins().sqrt()).clamp(-1.0, 1.0) }
    }

    /// *n·φ²*, in [0, n]: Pearson's χ² statistic, without continuity correction. Above 3.84 the
    /// sides are dependent at the 5% level, in either direction; for small counts prefer
    /// [Fisher's test](Self::fisher_p).
    ///
    /// ```
    /// # let films = arules::RuleMetrics::from_counts(7, 40, 10, 100).unwrap();
    /// assert_eq!(films.chi_squared(), 25.0 / 6.0);
    /// ```
    #[inline]
    pub fn chi_squared(&self) -> f64 {
        if self.has_universal_side() {
            0.0
        } else {
            let baskets = f64::from(self.basket_count);
            (baskets * self.excess().powi(2) / self.margins()).clamp(0.0, baskets)
        }
    }

    /// *(count + 1) / (antecedent count + 2)*, in (0, 1): confidence drawn towards one half when
    /// there is little evidence.
    ///
    /// ```
    /// # let films = arules::RuleMetrics::from_counts(7, 40, 10, 100).unwrap();
    /// assert_eq!(films.laplace(), 8.0 / 42.0);
    /// ```
    #[inline]
    pub fn laplace(&self) -> f64 {
        (f64::from(self.count) + 1.0) / (f64::from(self.antecedent_count) + 2.0)
    }

    /// The lower end of Wilson's 95% interval for the confidence, in [0, 1), without continuity
    /// correction. It ranks 90 of 100 above 2 of 2, which makes it a good score for predictions.
    ///
    /// ```
    /// # let films = arules::RuleMetrics::from_counts(7, 40, 10, 100).unwrap();
    /// assert_eq!(format!("{:.3}", films.wilson_lower_bound()), "0.087");
    /// ```
    #[inline]
    pub fn wilson_lower_bound(&self) -> f64 {
        // The usual formula times its conjugate, so that nothing cancels at low counts.
        let (hits, confidence) = (f64::from(self.count), self.confidence());
        let spread = Z_95 * (hits * (1.0 - confidence) + Z_95 * Z_95 / 4.0).sqrt();
        hits * confidence / (hits + Z_95 * Z_95 / 2.0 + spread)
    }

    /// The one-sided p-value of Fisher's exact test, in [0, 1]: the chance that independent sides
    /// would share at least this many baskets. **Lower is better.** Below about 10⁻³²³ it is 0, but
    /// sorting by [`Metric::FisherP`](super::Metric::FisherP) still tells such rules apart.
    ///
    /// ```
    /// # let films = arules::RuleMetrics::from_counts(7, 40, 10, 100).unwrap();
    /// assert_eq!(format!("{:.3}", films.fisher_p()), "0.046");
    /// ```
    pub fn fisher_p(&self) -> f64 {
        self.ln_fisher_p().exp()
    }

    pub(crate) fn ln_fisher_p(&self) -> f64 {
        ln_upper_tail(self.contingency_table())
    }

    /// The baskets with either side.
    #[inline]
    fn either(&self) -> f64 {
        (self.antecedent_count() + self.consequent_count() - self.count()) as f64
    }

    /// The product of the contingency table's four sums.
    #[inline]
    fn margins(&self) -> f64 {
        let variance = |count: u32| product(count, self.basket_count - count);
        variance(self.antecedent_count) * variance(self.consequent_count)
    }
}
