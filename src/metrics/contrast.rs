//! Measures that compare the baskets with the antecedent to those without.

use super::RuleMetrics;
use super::rule_metrics::product;

/// The examples share one case: of 100 viewers, 40 saw a first film, 10 a second, and 7 both.
impl RuleMetrics {
    /// The information that the sides share, over the smaller of their entropies, in [0, 1]. It is 0 for
    /// independent sides, and also high for sides that repel.
    ///
    /// ```
    /// # let films = arules::RuleMetrics::from_counts(7, 40, 10, 100).unwrap();
    /// assert_eq!(format!("{:.3}", films.mutual_information()), "0.063");
    /// ```
    pub fn mutual_information(&self) -> f64 {
        if self.has_universal_side() {
            return 0.0;
        }
        let (baskets, [[both, left], [right, neither]]) = (self.basket_count(), self.contingency_table());
        let ([with, without], [present, absent]) = ([both + left, right + neither], [both + right, left + neither]);
        // A cell is off by the excess from what its row and its column lead one to expect.
        let term = |cell: u64, expected: u64, excess: f64| {
            if cell == 0 { 0.0 } else { cell as f64 * (excess / expected as f64).ln_1p() }
        };
        let excess = self.excess();
        let agreeing = term(both, with * present, excess) + term(neither, without * absent, excess);
        let differing = term(left, with * absent, -excess) + term(right, without * present, -excess);
        let entropy =
            |sums: [u64; 2]| sums.map(|sum| term(sum, sum * sum, (sum * (baskets - sum)) as f64)).iter().sum::<f64>();
        ((agreeing + differing) / entropy([with, without]).min(entropy([present, absent]))).clamp(0.0, 1.0)
    }

    /// *2(s − a·c)² / (a(1 − a))*, in [0, ½]: how much knowing the antecedent lowers the consequent's Gini
    /// impurity. It is 0 for independent sides, and also high for sides that repel.
    ///
    /// ```
    /// # let films = arules::RuleMetrics::from_counts(7, 40, 10, 100).unwrap();
    /// assert_eq!(films.gini(), 0.0075);
    /// ```
    #[inline]
    pub fn gini(&self) -> f64 {
        if self.has_universal_side() {
            return 0.0;
        }
        let variance = product(self.antecedent_count, self.basket_count - self.antecedent_count);
        (2.0 * self.excess().powi(2) / (variance * product(self.basket_count, self.basket_count))).clamp(0.0, 0.5)
    }

    /// *2(s − a·c) / (a(1 − c) + c(1 − a))*, in [−1, 1]: Cohen's κ, the share of the disagreements that
    /// chance would give which do not occur. It is 0 for independent sides.
    ///
    /// ```
    /// # let films = arules::RuleMetrics::from_counts(7, 40, 10, 100).unwrap();
    /// assert_eq!(films.kappa(), 1.0 / 7.0);
    /// ```
    #[inline]
    pub fn kappa(&self) -> f64 {
        if self.has_universal_side() {
            return 0.0;
        }
        let (left, right, baskets) = (self.antecedent_count(), self.consequent_count(), self.basket_count());
        2.0 * self.excess() / (left * (baskets - right) + right * (baskets - left)) as f64
    }

    /// *confidence / ((c − s) / (1 − a))*, in [0, ∞]: how many times likelier the consequent is with the
    /// antecedent than without. It is 1 for independent sides.
    ///
    /// ```
    /// # let films = arules::RuleMetrics::from_counts(7, 40, 10, 100).unwrap();
    /// assert_eq!(films.relative_risk(), 3.5); // 17.5% against 5%
    /// ```
    #[inline]
    pub fn relative_risk(&self) -> f64 {
        if self.has_universal_side() {
            return 1.0;
        }
        product(self.count, self.basket_count - self.antecedent_count)
            / product(self.antecedent_count, self.consequent_count - self.count)
    }

    /// *(odds ratio − 1) / (odds ratio + 1)*, in [−1, 1]: Yule's Q. It is 0 for independent sides.
    ///
    /// ```
    /// # let films = arules::RuleMetrics::from_counts(7, 40, 10, 100).unwrap();
    /// assert_eq!(films.yule_q(), 300.0 / 498.0);
    /// ```
    #[inline]
    pub fn yule_q(&self) -> f64 {
        if self.has_universal_side() {
            return 0.0;
        }
        let [[both, left], [right, neither]] = self.contingency_table();
        self.excess() / (both * neither + left * right) as f64
    }
}
