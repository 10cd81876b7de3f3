//! What the survey heard at each point, for the models that work on raw readings.

use wifix_core::{Answer, Dataset, Point, Xy, geometric_median};

/// Each profile lists this many of the nearest.
const NEIGHBOURS: usize = 24;
/// An access point's steadiness is judged between each point and this many others.
const STEADY_NEIGHBOURS: usize = 4;
/// Spots within this many spacings are averaged. Those further off only pull, as in a median.
const AVERAGED_SPACINGS: f32 = 4.5;

/// One point's summary of one access point.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Heard {
    pub column: u32,
    /// The share of the point's scans that heard it.
    pub rate: f32,
    /// Its mean level in those scans.
    pub level: f32,
    pub variance: f32,
}

/// One surveyed point and its scans.
#[derive(Debug)]
pub(crate) struct Profile {
    pub number: u32,
    pub point: Point,
    pub rows: Vec<usize>,
    /// In ascending order of column.
    pub heard: Vec<Heard>,
    /// The nearest profiles on its level, itself first, with their distances.
    pub neighbours: Vec<(u32, f32)>,
}

#[derive(Debug)]
pub(crate) struct Profiles {
    /// In ascending order of point number.
    pub all: Vec<Profile>,
    /// The dBm of a reading that is barely heard. A level is in dB above it.
    pub faint: f32,
    /// The usual distance between neighbouring points.
    pub spacing: f32,
    width: usize,
}

impl Profiles {
    pub fn of(data: &Dataset) -> Self {
        let (classes, readings, faint) = (data.classes(), data.features(), data.faint_reading());
        let [rates, levels, squares] =
            [0, 1, 2].map(|power| classes.means(&readings.map(|_, dbm| (dbm - faint).powi(power))));
        let heard = |class: usize| {
            let moments = levels.row(class).values.iter().zip(squares.row(class).values);
            let summary = |((column, rate), (level, square)): ((u32, f32), (&f32, &f32))| {
                let level = level / rate;
                Heard { column, rate, level, variance: (square / rate - level * level).max(0.0) }
            };
            rates.row(class).iter().zip(moments).map(summary).collect()
        };
        let neighbourhoods = data.points().neighbourhoods(&classes.points, NEIGHBOURS);
        let profile = |(class, (rows, neighbours))| {
            let number: u32 = classes.points[class];
            let point = data.points()[number as usize];
            Profile { number, point, rows, heard: heard(class), neighbours }
        };
        Self {
            all: classes.rows().into_iter().zip(neighbourhoods).enumerate().map(profile).collect(),
            faint,
            spacing: data.points().spacing(&classes.points, 2).unwrap_or(1.0),
            width: readings.width(),
        }
    }

    /// The profile of a point that has scans.
    pub fn at(&self, point: u32) -> &Profile {
        &self.all[self.all.partition_point(|profile| profile.number < point)]
    }

    /// For each access point, the chance that it is heard near a spot where it was heard once.
    ///
    /// It is low for a phone's hotspot, or an access point that only some devices can hear.
    pub fn steadiness(&self) -> Vec<f32> {
        // With little to go on, the chance is 1 in 4.
        let mut tallies = vec![(0.5, 2.0); self.width];
        for profile in &self.all {
            // A place has no neighbours, so its own scans are compared.
            let others = profile.neighbours.iter().skip(usize::from(profile.neighbours.len() > 1));
            for &(other, _) in others.take(STEADY_NEIGHBOURS) {
                let there = &self.all[other as usize].heard;
                for here in &profile.heard {
                    let (again, once) = &mut tallies[here.column as usize];
                    let found = there.binary_search_by_key(&here.column, |heard| heard.column);
                    *again += found.map_or(0.0, |entry| here.rate * there[entry].rate);
                    *once += here.rate;
                }
            }
        }
        tallies.iter().map(|(again, once)| again / once).collect()
    }
}

/// The answer for some spots, each with the point that it stands for, its position and its weight.
pub(crate) fn settle(spots: impl Iterator<Item = (u32, Xy, f32)>, spacing: f32) -> Answer {
    let (beliefs, positions): (Vec<_>, Vec<_>) =
        spots.map(|(point, xy, weight)| ((point, weight), (xy, weight))).unzip();
    let position = geometric_median(&positions, AVERAGED_SPACINGS * spacing);
    Answer { position: Some(position), ..Answer::from_weights(beliefs) }
}
