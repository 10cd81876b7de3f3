//! What each surveyed point usually hears, and which point each scan sounds most like.

use wifix_core::{
    Dataset, Features, Fix, Labels, Location, Metric, Position, Result, Site, Source, Status,
    Survey, distance,
};
use wifix_math::stats::quantile;
use wifix_math::{Neighbour, NeighbourIndex};

use crate::Evaluation;
use crate::names::{Area, grouped};

pub(super) struct Fingerprints {
    pub site: Site,
    pub data: Dataset,
    /// Which scan each row is. Empty scans have no row.
    pub sources: Vec<Source>,
    /// The rows at each point.
    pub rows: Vec<Vec<usize>>,
    /// For each point, its [`usual_readings`].
    pub usual: Features,
    /// The rows, weighted so that strong readings count most.
    pub weighted: Features,
    /// The points, weighted in the same way.
    pub index: NeighbourIndex<Features>,
    /// The point that each row is most like. With coordinates, its own does not count.
    pub look_alikes: Vec<Neighbour>,
}

impl Fingerprints {
    pub fn of(survey: &Survey) -> Result<Self> {
        let (site, data) = Site::learn(survey)?;
        let rows = data.classes().rows();
        let mut usual = Features::sparse(data.features().width());
        rows.iter().for_each(|rows| usual.push(usual_readings(data.features(), rows)));

        let weakest = data.features().values().iter().copied().fold(f32::MAX, f32::min);
        let weight = |_, dbm: f32| (dbm - weakest + 1.0).powi(2);
        let weighted = data.features().map(weight);
        let index = NeighbourIndex::new(usual.map(weight), Metric::Sorensen)?;
        let mut searcher = index.searcher(&[]);
        let look_alike = |(row, &own)| {
            let counts = |near: &&Neighbour| near.row != own || !site.points().has_coordinates();
            let found = searcher.nearest(row, 2).iter().find(counts).copied();
            found.unwrap_or(Neighbour { row: own, distance: 1.0 })
        };
        let look_alikes = weighted.rows().zip(data.targets()).map(look_alike).collect();
        let heard = (0..survey.len()).filter(|&scan| !survey.readings(scan).is_empty());
        let sources = heard.map(|scan| survey.source(scan)).collect();
        Ok(Self { site, data, sources, rows, usual, weighted, index, look_alikes })
    }

    pub fn location(&self, point: u32) -> Location {
        self.site.location(self.site.points()[point as usize])
    }

    /// How far a row's point is from the one that it is most like.
    pub fn miss(&self, row: usize) -> f32 {
        distance(self.data.point(row).xy, self.site.points()[self.look_alikes[row].row as usize].xy)
    }

    /// Scores the look-alikes as fixes: each point's median one or, with names only, all of them.
    ///
    /// Where nothing was heard, there is a scan with no fix.
    pub fn self_check(&self, survey: &Survey) -> Option<Evaluation> {
        let median = |rows: &Vec<usize>| {
            let mut rows = rows.clone();
            rows.sort_by(|&a, &b| self.miss(a).total_cmp(&self.miss(b)));
            rows[(rows.len() - 1) / 2]
        };
        let rows: Vec<usize> = if self.site.points().has_coordinates() {
            self.rows.iter().map(median).collect()
        } else {
            (0..self.data.len()).collect()
        };
        let scored = |row: usize| {
            let Location { position, floor, building, place } =
                self.location(self.data.targets()[row]);
            let best_guess = Some(self.location(self.look_alikes[row].row));
            let fix = Fix { status: Status::Located, best_guess, ..Fix::NO_SIGNAL };
            (Labels { position, floor, building, place, ..Labels::default() }, fix)
        };
        let spots = grouped(0..survey.len(), |&scan| {
            let location = Location::from(&survey.labels()[scan]);
            (location.position.map(Position::to_bits), Area::of(&location))
        });
        let silent = spots.into_iter().flat_map(|((position, _), scans)| {
            let mut empty =
                Vec::from_iter(scans.iter().copied().filter(|&it| survey.readings(it).is_empty()));
            if position.is_some() {
                empty.truncate(usize::from(2 * empty.len() > scans.len()));
            }
            empty.into_iter().map(|scan| (survey.labels()[scan].clone(), Fix::NO_SIGNAL))
        });
        let (truth, fixes): (Vec<_>, Vec<_>) = rows.into_iter().map(scored).chain(silent).unzip();
        Evaluation::new(&truth, &fixes).ok()
    }
}

/// The median dBm of each access point that at least half of these rows hear. If none is heard so
/// often, those that are heard most stand in, so that every point has a fingerprint.
pub(super) fn usual_readings(features: &Features, rows: &[usize]) -> Vec<(u32, f32)> {
    let mut readings: Vec<_> = rows.iter().flat_map(|&row| features.row(row).iter()).collect();
    readings.sort_unstable_by_key(|reading| reading.0);
    let by_access_point = readings.chunk_by(|a, b| a.0 == b.0);
    let most = by_access_point.clone().map(<[_]>::len).max().unwrap_or(0);
    by_access_point
        .filter(|heard| heard.len() >= rows.len().div_ceil(2).min(most))
        .filter_map(|heard| Some((heard[0].0, quantile(heard.iter().map(|one| one.1), 0.5)?)))
        .collect()
}
