//! A site's scans, and which of them each training sees.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use wifix_core::{Fix, Fold, Site, Split, Survey};
use wifix_eval::{Drift, Figure, LEAST_CLUSTERS};

use super::hold_out::checked;
use super::{Division, HoldOut, cache, score};
use crate::{Error, Result};

/// What every pipeline of a comparison is trained and tested on.
#[derive(Debug)]
pub struct Task {
    scans: Survey,
    divisions: Vec<Division>,
    /// For each scan that is tested, its walk or point.
    pub(super) clusters: Vec<u32>,
    /// How a training's own scans are divided again, to choose swept settings.
    validation: HoldOut,
    /// The split of the test scans, unless they were given.
    split: Option<Split>,
    /// How many groups or devices are tested, if they are too few to resample in place of points.
    few_groups: Option<usize>,
    checksum: OnceLock<String>,
    /// The figure that swept settings are chosen by. Without it, the first decisive one.
    pub decided_by: Option<Figure>,
}

impl Task {
    /// Tests on parts of the survey. Each seed draws its own.
    pub fn held_out(
        survey: Survey,
        hold_out: HoldOut,
        seeds: impl IntoIterator<Item = u64>,
    ) -> Result<Self> {
        // A faulty scan is refused whichever side of the split it would fall on.
        Site::learn(&survey)?;
        let (split, divisions) = hold_out.divide(&survey, seeds)?;
        let validation = HoldOut { split, ..HoldOut::default() };
        let mut clusters = split.clusters(&survey)?;
        let tested = divisions.iter().flat_map(|it| &it.rows.test).map(|&row| clusters[row]);
        let few_groups = Some(BTreeSet::from_iter(tested).len()).filter(|&count| {
            count < LEAST_CLUSTERS && matches!(split, Split::Group | Split::Device)
        });
        if few_groups.is_some() {
            clusters = Split::Auto.clusters(&survey)?;
        }
        Ok(Self {
            validation,
            split: Some(split),
            few_groups,
            ..Self::new(survey, divisions, clusters)
        })
    }

    /// Trains on the whole survey and tests on other scans. Sweeps are chosen by `validation`.
    pub fn tested_on(
        mut survey: Survey,
        test: &Survey,
        validation: HoldOut,
        seeds: impl IntoIterator<Item = u64>,
    ) -> Result<Self> {
        Site::learn(&survey)?;
        let rows = Fold::new(survey.len() + test.len(), |row| row >= survey.len());
        let divisions = checked(seeds, 1)?.into_iter().map(|seed| Division {
            seed,
            fold: 1,
            rows: rows.clone(),
        });
        let clusters = [vec![0; survey.len()], Split::Auto.clusters(test)?].concat();
        survey.append(test);
        Ok(Self { validation, ..Self::new(survey, divisions.collect(), clusters) })
    }

    /// Takes divisions of your own. Measuring panics if one names a scan past the last.
    pub fn divided(scans: Survey, divisions: Vec<Division>) -> Result<Self> {
        let clusters = Split::Auto.clusters(&scans)?;
        Ok(Self::new(scans, divisions, clusters))
    }

    fn new(scans: Survey, divisions: Vec<Division>, clusters: Vec<u32>) -> Self {
        let (validation, checksum) = Default::default();
        Self {
            scans,
            divisions,
            clusters,
            validation,
            split: None,
            few_groups: None,
            checksum,
            decided_by: None,
        }
    }

    /// The survey, and then the test scans if those were given.
    pub fn scans(&self) -> &Survey {
        &self.scans
    }

    /// In order of seed, then of fold.
    pub fn divisions(&self) -> &[Division] {
        &self.divisions
    }

    /// The scans that a division trains on, and those that it tests on.
    pub fn sides(&self, Division { rows, .. }: &Division) -> [Survey; 2] {
        [&rows.train, &rows.test].map(|rows| self.scans.select(rows.iter().copied()))
    }

    /// Refuses, before any training, test scans on which no model of the site could be scored.
    /// Otherwise it gives the warnings about them. It goes by the first division.
    pub fn review(&self) -> Result<Vec<String>> {
        let Some([train, test]) = self.divisions.first().map(|first| self.sides(first)) else {
            return Ok(Vec::new());
        };
        let site = Site::learn(&train)?.0;
        let guess = |at| Fix { best_guess: Some(at), ..Fix::NO_SIGNAL };
        let evaluation =
            score(&test, site.locations().into_iter().map(guess).cycle().take(test.len()))?;
        if let Some(Figure { key, .. }) =
            self.decided_by.filter(|&it| evaluation.figure(it).is_none())
        {
            return Err(Error::Experiment(format!(
                "their labels give no `{key}`; name another figure, or none"
            )));
        }
        Ok(Drift::of_test(&site, &test)
            .into_iter()
            .chain(Drift::of_copies(&train, &test))
            .collect())
    }

    /// The points to draw in a report: those that the first seed trains on, in any fold.
    pub fn site(&self) -> Result<Site> {
        let folds = self.divisions.iter().take_while(|it| it.seed == self.divisions[0].seed);
        let rows = BTreeSet::from_iter(folds.flat_map(|it| &it.rows.train).copied());
        Ok(Site::learn(&self.scans.select(rows))?.0)
    }

    /// A division's training scans alone, divided again to choose swept settings.
    pub fn validation(&self, division: &Division) -> Result<Self> {
        let [train, _] = self.sides(division);
        let task = Self::held_out(train, self.validation, [division.seed]);
        let task =
            task.map_err(|cause| Error::Experiment(format!("to choose settings: {cause}")))?;
        Ok(Self { decided_by: self.decided_by, ..task })
    }

    /// The split that chose the test scans, unless they were given. It is never `Auto`.
    pub fn split(&self) -> Option<Split> {
        self.split
    }

    /// The SHA-256 of the scans' readings and labels.
    pub fn checksum(&self) -> &str {
        self.checksum.get_or_init(|| cache::checksum_of_scans(&self.scans))
    }
}

/// Such as `testing on 400 of 2000 scans, held out by device, with seeds 0 to 2`.
impl std::fmt::Display for Task {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Some((first, last)) = self.divisions.first().zip(self.divisions.last()) else {
            return formatter.write_str("testing on nothing");
        };
        let (Fold { train, test }, all) = (&first.rows, self.scans.len());
        match self.split.map(|split| split.description(&self.scans)) {
            None => write!(
                formatter,
                "training on {} scans, and testing on {}",
                train.len(),
                test.len()
            ),
            Some(how) if last.fold > 1 => {
                write!(formatter, "testing on {} folds of {all} scans, held out {how}", last.fold)
            }
            Some(how) => {
                write!(formatter, "testing on {} of {all} scans, held out {how}", test.len())
            }
        }?;
        match [first.seed, last.seed] {
            [first, last] if first == last => write!(formatter, ", with seed {first}"),
            [first, last] => write!(formatter, ", with each of the seeds {first} to {last}"),
        }?;
        if self.split.is_some()
            && self.divisions.get(last.fold).is_some_and(|it| it.rows == first.rows)
        {
            formatter.write_str(" on one split")?;
        }
        self.few_groups.map_or(Ok(()), |count| {
            let kind = if self.split == Some(Split::Device) { "devices" } else { "groups" };
            write!(
                formatter,
                "; the intervals speak only of the {kind} tested ({count}), and not of others"
            )
        })
    }
}
