//! Mining and writing, as the flags ask.

use std::fmt::Display;

use arules::io::{Destination, RuleSource};
use arules::metrics::{self, Significance};
use arules::{Control, FrequentItemsetMiner, Itemsets, Metric, Query, RuleQuery, Side, Support, Target, TransactionDb};
use indicatif::ProgressBar;

use crate::{Algorithm, Args, Correction, Failure, Goal, writer};

pub struct Job<'a> {
    pub args: &'a Args,
    pub db: &'a TransactionDb<String>,
    pub support: Support,
    pub miner: Box<dyn FrequentItemsetMiner>,
    pub control: Control,
    pub bar: &'a ProgressBar,
}

impl Job<'_> {
    pub fn itemsets(&self, to: Destination<'_>) -> Result<(), Failure> {
        let query = self.query()?.min_len(self.args.min_len);
        let writer = writer(self.args);
        if let Some(writer) = writer.as_ref().filter(|_| self.args.sort.is_none()) {
            return Ok(writer.stream_itemsets(to, &self.miner, self.db, query).map(drop)?);
        }
        let mut itemsets = self.miner.mine(self.db, query)?;
        itemsets.sort_by_count();
        match writer {
            Some(writer) => Ok(writer.write_itemsets(to, &itemsets)?),
            None => self.table(to, itemsets.len(), "itemsets", &itemsets),
        }
    }

    pub fn rules(&self, to: Destination<'_>) -> Result<(), Failure> {
        let Self { args, db, support, .. } = *self;
        let (itemsets, query, writer) = (self.itemsets_for_rules()?, self.rule_query()?, writer(args));
        if let Some(writer) =
            writer.as_ref().filter(|_| args.sort.is_none() && !args.drop_redundant && args.significant.is_none())
        {
            let source = itemsets.as_ref().map_or((db, support).into(), RuleSource::from);
            return Ok(writer.stream_rules(to, source, query).map(drop)?);
        }
        let mut rules = itemsets.map_or_else(|| db.mine_rules(support, &query), |sets| sets.rules(&query))?;
        // First, so that the correction is for all the rules that were found.
        if let Some(correction) = args.significant {
            rules.drop_insignificant(Significance::new(0.01, correction.into()))?;
        }
        if args.drop_redundant {
            rules.drop_redundant(db, self.control.clone())?;
        }
        if let Some(metric) = args.sort.or(writer.is_none().then_some(Metric::Confidence)) {
            rules.sort_by_metric(metric);
        }
        match writer {
            Some(writer) => Ok(writer.write_rules(to, &rules)?),
            None => self.table(to, rules.len(), "rules", &rules),
        }
    }

    fn table(&self, to: Destination<'_>, len: usize, what: &str, results: &dyn Display) -> Result<(), Failure> {
        self.bar.finish_and_clear();
        let rows = self.args.top_k.map_or(20, |k| usize::from(u16::try_from(k).unwrap_or(u16::MAX)));
        Ok(to.write_with(|out| writeln!(out, "{len} {what} in {} baskets\n\n{results:.rows$}", self.db.len()))?)
    }

    fn query(&self) -> Result<Query, Failure> {
        let mut query =
            Query::new(self.support).max_len(self.args.max_len.unwrap_or(usize::MAX)).control(self.control.clone());
        if !self.args.exclude.is_empty() {
            query = query.exclude(&self.db.select(&self.args.exclude)?);
        }
        Ok(match self.args.target {
            Some(Goal::All) => query.target(Target::All),
            Some(Goal::Closed) => query.target(Target::Closed),
            Some(Goal::Maximal) => query.target(Target::Maximal),
            Some(Goal::Rules) | None => query,
        })
    }

    fn rule_query(&self) -> Result<RuleQuery, Failure> {
        let Self { args, db, .. } = *self;
        let mut query = RuleQuery::new().min_confidence(args.min_confidence).control(self.control.clone());
        query = query.min_len(args.min_len).max_len(args.max_len.unwrap_or(usize::MAX));
        query = query.max_consequent_len(args.max_consequent_len.unwrap_or(usize::MAX));
        if !args.consequent.is_empty() {
            query = query.allow(Side::Consequent, &db.select(&args.consequent)?);
        }
        if !args.exclude.is_empty() {
            let excluded = db.select(&args.exclude)?;
            query = query.exclude(Side::Antecedent, &excluded).exclude(Side::Consequent, &excluded);
        }
        Ok(query)
    }

    /// The named miner's itemsets. With none named, the rules come straight from the database.
    fn itemsets_for_rules(&self) -> Result<Option<Itemsets<String>>, Failure> {
        match self.args.algorithm {
            Algorithm::Auto => Ok(None),
            _ if self.args.top_k.is_some() => Err("--top-k with --target rules needs --algorithm auto".into()),
            // All frequent sets are the subsets of the maximal ones, however long those are.
            Algorithm::FpMax => {
                let maximal = self.miner.mine(self.db, self.query()?.max_len(usize::MAX))?;
                Ok(Some(maximal.with_subsets(self.db, self.control.clone())?))
            }
            _ => Ok(Some(self.miner.mine(self.db, self.query()?)?)),
        }
    }
}

impl From<Correction> for metrics::Correction {
    fn from(correction: Correction) -> Self {
        match correction {
            Correction::None => Self::None,
            Correction::Bonferroni => Self::Bonferroni,
            Correction::Holm => Self::Holm,
            Correction::Bh => Self::BenjaminiHochberg,
        }
    }
}
