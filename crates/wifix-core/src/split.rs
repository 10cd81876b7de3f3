//! Ways to hold part of a survey out of training.

use rand::seq::SliceRandom;

use crate::{Dataset, Error, Label, Labels, Position, Result, Run, Survey};

/// What a split keeps together.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Split {
    /// Nothing. Repeats of one scan fall on both sides, so errors come out far too low.
    Random,
    /// The scans of one surveyed point. With place names only, each place's last scans are held out.
    #[default]
    Point,
    /// The scans of one device.
    Device,
    /// The latest scans.
    Time,
}

/// Row numbers on each side of a split, ascending.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Fold {
    /// To train on.
    pub train: Vec<usize>,
    /// Held out.
    pub test: Vec<usize>,
}

impl Fold {
    /// Holds out those of `rows` rows that `is_held_out` picks.
    pub fn new(rows: usize, is_held_out: impl Fn(usize) -> bool) -> Self {
        let (test, train) = (0..rows).partition(|&row| is_held_out(row));
        Self { train, test }
    }
}

impl Split {
    /// Holds out about `share` of a survey's scans, and gives the training and the test survey.
    pub fn survey(self, survey: &Survey, share: f64, run: &Run) -> Result<(Survey, Survey)> {
        if self == Self::Time
            && let Some(scan) = survey.labels().iter().position(|labels| labels.time.is_none())
        {
            return Err(Error::Data(format!("{} has no time to split by", survey.source(scan))));
        }
        let fold = self.labels(survey.labels(), share, run)?;
        Ok((survey.select(fold.train), survey.select(fold.test)))
    }

    /// Holds out about `share` of a dataset's rows.
    pub fn dataset(self, data: &Dataset, share: f64, run: &Run) -> Result<Fold> {
        let labels = data.origins().iter().zip(data.targets()).map(|(origin, &point)| Labels {
            position: data
                .points()
                .has_coordinates()
                .then_some(Position::Metres { x: point.into(), y: 0.0 }),
            place: Some(point.to_string().into()),
            device: Some(origin.device.to_string().into()),
            time: origin.time,
            ..Labels::default()
        });
        self.labels(&labels.collect::<Vec<_>>(), share, run)
    }

    fn labels(self, labels: &[Labels], share: f64, run: &Run) -> Result<Fold> {
        if !(share > 0.0 && share < 1.0) {
            return Err(Error::Data(format!(
                "the share to hold out must be between 0 and 1, not {share}"
            )));
        }
        let held_out = match self {
            Self::Random => draw(groups(labels.len(), |row| row), share, run),
            Self::Device => draw(groups(labels.len(), |row| &labels[row].device), share, run),
            Self::Time => latest(labels, share)?,
            Self::Point => {
                let points = groups(labels.len(), |row| point_key(&labels[row]));
                if labels.iter().any(|labels| labels.position.is_some()) {
                    draw(points, share, run)
                } else {
                    // A place that is held out whole could never be named.
                    let kept = |rows: &[usize]| {
                        let wanted = (rows.len() as f64 * (1.0 - share)).round() as usize;
                        wanted.min(rows.len() - 1).max(1)
                    };
                    points.iter().flat_map(|rows| &rows[kept(rows)..]).copied().collect()
                }
            }
        };
        let mut is_held_out = vec![false; labels.len()];
        held_out.into_iter().for_each(|row| is_held_out[row] = true);
        let fold = Fold::new(labels.len(), |row| is_held_out[row]);
        if fold.train.is_empty() || fold.test.is_empty() {
            let unit = match self {
                Self::Random => "scans",
                Self::Point => "points",
                Self::Device => "devices",
                Self::Time => "distinct times",
            };
            return Err(Error::Data(format!("the survey has too few {unit} to hold some out")));
        }
        Ok(fold)
    }
}

fn point_key(labels: &Labels) -> (Option<[u64; 2]>, [&Option<Label>; 3]) {
    (labels.position.map(Position::to_bits), [&labels.building, &labels.floor, &labels.place])
}

fn groups<K: Ord>(rows: usize, key: impl Fn(usize) -> K) -> Vec<Vec<usize>> {
    let mut groups = std::collections::BTreeMap::<K, Vec<usize>>::new();
    (0..rows).for_each(|row| groups.entry(key(row)).or_default().push(row));
    groups.into_values().collect()
}

/// Draws whole groups until they hold `share` of the rows, always leaving one.
fn draw(mut groups: Vec<Vec<usize>>, share: f64, run: &Run) -> Vec<usize> {
    let wanted = groups.iter().map(Vec::len).sum::<usize>() as f64 * share;
    groups.shuffle(&mut run.rng());
    let mut rows = Vec::new();
    for group in groups.into_iter().skip(1) {
        if rows.len() as f64 >= wanted {
            break;
        }
        rows.extend(group);
    }
    rows
}

fn latest(labels: &[Labels], share: f64) -> Result<Vec<usize>> {
    let times: Option<Vec<f64>> = labels.iter().map(|labels| labels.time).collect();
    let times = times.ok_or_else(|| Error::Data("some rows have no time to split by".into()))?;
    let mut sorted = times.clone();
    sorted.sort_by(f64::total_cmp);
    let first_held_out = sorted
        .get((sorted.len() as f64 * (1.0 - share)) as usize)
        .copied()
        .unwrap_or(f64::INFINITY);
    Ok((0..times.len()).filter(|&row| times[row] >= first_held_out).collect())
}
