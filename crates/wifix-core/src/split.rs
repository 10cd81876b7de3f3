//! Ways to hold part of a survey out of training.

mod stretches;

use rand::seq::SliceRandom;

pub use stretches::Walks;

use crate::{Error, Label, Labels, Position, Result, Run, Survey};

/// A survey is split by stretch if more than this share of its scans are nearly alone at their point.
const WALKED_SHARE: f64 = 0.1;

/// What a split keeps together.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Split {
    /// `Stretch` for a survey that was walked, and `Point` for any other.
    #[default]
    Auto,
    /// The scans of one surveyed point. With place names only, a run of each place's scans.
    Point,
    /// The scans of one walk, or of one block of neighbouring points.
    Stretch,
    /// The scans with one `group` label or, if none has any, those of one file.
    Group,
    /// The scans of one device.
    Device,
    /// The scans of one period.
    Time,
    /// Nothing. Repeats of one scan fall on both sides, so errors come out far too low.
    Random,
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
        let fold = self.fold(survey, share, run)?;
        Ok((survey.select(fold.train), survey.select(fold.test)))
    }

    /// Holds out about `share` of a survey's scans. By time, those are the latest.
    pub fn fold(self, survey: &Survey, share: f64, run: &Run) -> Result<Fold> {
        if !(share > 0.0 && share < 1.0) {
            return Err(Error::Data(format!(
                "the share to hold out must be between 0 and 1, not {share}"
            )));
        }
        let split = self.resolved(survey);
        let mut groups = split.groups(survey)?;
        let held_out = if split.cuts_places(survey) {
            let kept = |rows: &[usize]| {
                let wanted = (rows.len() as f64 * (1.0 - share)).round() as usize;
                wanted.min(rows.len() - 1).max(1)
            };
            groups.iter().flat_map(|rows| &rows[kept(rows)..]).copied().collect()
        } else {
            let wanted = groups.iter().map(Vec::len).sum::<usize>() as f64 * share;
            if split == Self::Time {
                groups[1..].reverse();
            } else {
                groups.shuffle(&mut run.rng());
            }
            let mut rows = Vec::new();
            // One group always stays.
            for group in groups.into_iter().skip(1) {
                if (rows.len() as f64) < wanted {
                    rows.extend(group);
                }
            }
            rows
        };
        Self::holding_out(held_out, survey).ok_or_else(|| split.too_few("to hold some out"))
    }

    /// Cuts a survey into `count` parts of about one size, and holds out each in turn.
    pub fn folds(self, survey: &Survey, count: usize, run: &Run) -> Result<Vec<Fold>> {
        let split = self.resolved(survey);
        let too_few = || split.too_few(&format!("for {count} folds"));
        if count < 2 {
            return Err(Error::Data("there must be at least 2 folds".into()));
        } else if count > survey.len() {
            return Err(too_few());
        }
        let (mut groups, mut parts) = (split.groups(survey)?, vec![Vec::new(); count]);
        if split.cuts_places(survey) {
            for rows in groups.iter().filter(|rows| rows.len() > 1) {
                (0..rows.len()).for_each(|at| parts[at * count / rows.len()].push(rows[at]));
            }
        } else if split == Self::Time {
            let mut earlier = 0;
            for rows in groups {
                parts[earlier * count / survey.len()].extend(&rows);
                earlier += rows.len();
            }
        } else {
            groups.shuffle(&mut run.rng());
            for rows in groups {
                parts.iter_mut().min_by_key(|part| part.len()).ok_or_else(too_few)?.extend(rows);
            }
        }
        parts.into_iter().map(|part| Self::holding_out(part, survey).ok_or_else(too_few)).collect()
    }

    /// The split that `Auto` stands for on this survey. Any other is itself.
    pub fn resolved(self, survey: &Survey) -> Self {
        let is_walked = || {
            let points = groups(survey.len(), |scan| point_key(&survey.labels()[scan]));
            let sizes = points.iter().map(Vec::len);
            let alone: usize = sizes.filter(|&it| it <= stretches::MOST_SCANS_ON_THE_WAY).sum();
            alone as f64 > WALKED_SHARE * survey.len() as f64
                && Self::Stretch.groups(survey).is_ok_and(|stretches| stretches.len() > 1)
        };
        match self {
            Self::Auto if is_walked() => Self::Stretch,
            Self::Auto => Self::Point,
            other => other,
        }
    }

    /// For each scan, the number of the walk or point whose scans err alike. By group or device, it is that.
    ///
    /// With place names only, a place's `n` scans are cut into runs of about `√n`.
    pub fn clusters(self, survey: &Survey) -> Result<Vec<u32>> {
        let mut numbers = vec![0; survey.len()];
        let split = if matches!(self, Self::Group | Self::Device) { self } else { Self::Point };
        let mut clusters = split.groups(survey)?;
        if split.cuts_places(survey) {
            let runs = clusters.iter().flat_map(|rows| rows.chunks(rows.len().isqrt()));
            clusters = runs.map(Vec::from).collect();
        }
        // Stretches come last, and so replace the points that they hold.
        if split == Self::Point && Self::Auto.resolved(survey) == Self::Stretch {
            clusters.extend(Self::Stretch.groups(survey)?);
        }
        for (number, scans) in (0..).zip(clusters) {
            scans.into_iter().for_each(|scan| numbers[scan] = number);
        }
        Ok(numbers)
    }

    /// The word for it in options and files.
    pub fn name(self) -> &'static str {
        self.wording()[0]
    }

    /// How scans are held out of this survey, such as `by device`.
    pub fn description(self, survey: &Survey) -> &'static str {
        match self.resolved(survey) {
            split if split.cuts_places(survey) => "as a run of each place's scans",
            Self::Group if !has_groups(survey) => "by file",
            split => split.wording()[2],
        }
    }

    /// Its name, what it keeps together, and its description.
    fn wording(self) -> [&'static str; 3] {
        match self {
            Self::Auto => ["auto", "", ""],
            Self::Point => ["point", "points", "by surveyed point"],
            Self::Stretch => ["stretch", "walks or points", "by walk, or block of points"],
            Self::Group => ["group", "groups or files", "by group"],
            Self::Device => ["device", "devices", "by device"],
            Self::Time => ["time", "distinct times", "by time"],
            Self::Random => ["random", "scans", "at random, which flatters every pipeline"],
        }
    }

    /// A place that is held out whole could never be named, so each gives up some scans.
    fn cuts_places(self, survey: &Survey) -> bool {
        self == Self::Point && survey.labels().iter().all(|labels| labels.position.is_none())
    }

    /// The scans that stay together. By time, the earliest come first.
    fn groups(self, survey: &Survey) -> Result<Vec<Vec<usize>>> {
        let (labels, scans) = (survey.labels(), survey.len());
        let require = |name: &str, has: fn(&Labels) -> bool| {
            labels.iter().position(|labels| !has(labels)).map_or(Ok(()), |scan| {
                Err(Error::Data(format!("{} has no {name} to split by", survey.source(scan))))
            })
        };
        Ok(match self {
            _ if scans == 0 => return Err(Error::Empty("there are no scans to split")),
            Self::Auto | Self::Point => groups(scans, |scan| point_key(&labels[scan])),
            Self::Stretch => stretches::of_scans(labels)?,
            Self::Group if has_groups(survey) => {
                require("group", |labels| labels.group.is_some())?;
                groups(scans, |scan| &labels[scan].group)
            }
            Self::Group => groups(scans, |scan| survey.source(scan).file),
            Self::Device => groups(scans, |scan| &labels[scan].device),
            Self::Time => {
                require("time", |labels| labels.time.is_some())?;
                let time = |scan: &usize| labels[*scan].time.unwrap_or_default();
                let mut order = Vec::from_iter(0..scans);
                order.sort_by(|a, b| time(a).total_cmp(&time(b)));
                order.chunk_by(|a, b| time(a) == time(b)).map(Vec::from).collect()
            }
            Self::Random => groups(scans, |scan| scan),
        })
    }

    /// `None` if a side would be empty.
    fn holding_out(mut rows: Vec<usize>, survey: &Survey) -> Option<Fold> {
        rows.sort_unstable();
        let fold = Fold::new(survey.len(), |row| rows.binary_search(&row).is_ok());
        (!fold.train.is_empty() && !fold.test.is_empty()).then_some(fold)
    }

    fn too_few(self, purpose: &str) -> Error {
        let advice = match self {
            Self::Group => "; give several files, or name a column with --column group=NAME",
            _ => "",
        };
        Error::Data(format!("the survey has too few {} {purpose}{advice}", self.wording()[1]))
    }
}

impl std::str::FromStr for Split {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        use Split::*;
        let all = [Auto, Point, Stretch, Group, Device, Time, Random];
        all.into_iter().find(|split| split.name().eq_ignore_ascii_case(name)).ok_or_else(|| {
            Error::Data(format!("a split is one of {}", all.map(Self::name).join(", ")))
        })
    }
}

fn has_groups(survey: &Survey) -> bool {
    survey.labels().iter().any(|labels| labels.group.is_some())
}

fn point_key(labels: &Labels) -> (Option<[u64; 2]>, [&Option<Label>; 3]) {
    (labels.position.map(Position::to_bits), [&labels.building, &labels.floor, &labels.place])
}

fn groups<K: Ord>(rows: usize, key: impl Fn(usize) -> K) -> Vec<Vec<usize>> {
    let mut groups = std::collections::BTreeMap::<K, Vec<usize>>::new();
    (0..rows).for_each(|row| groups.entry(key(row)).or_default().push(row));
    groups.into_values().collect()
}
