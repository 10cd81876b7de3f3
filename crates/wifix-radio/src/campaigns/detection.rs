//! Finds the moments in a survey at which many access points came into being.
//!
//! Neighbouring points hear much the same access points. So where they were surveyed on either side
//! of such a moment, the later one hears many that nothing before it did. Walking on to new ground
//! does not look like that, since the last point was already in range of what the next one hears.

use wifix_core::{Dataset, Result};

use crate::profiles::{Heard, Profile, Profiles};

/// A point is compared with this many of the nearest, if they are within this many spacings.
const NEIGHBOURS: usize = 8;
const REACH: f32 = 3.0;
/// A moment needs this many pairs of neighbours across it, and this share of the scans on each side.
const LEAST_PAIRS: f32 = 10.0;
const LEAST_SHARE: f32 = 0.1;
/// At the later points, this share of what is heard must be new.
const LEAST_NEW: f32 = 0.2;
/// A reading counts in full from this many dB above a faint one. Fainter ones come and go anyway.
const CLEAR: f32 = 20.0;
/// The survey is cut in two at most this many times over.
const DEPTH: usize = 2;

/// The scans between two such moments.
#[derive(Clone)]
struct Campaign {
    data: Dataset,
    /// The access points that were gone afterwards, ascending.
    retired: Vec<u32>,
}

/// The scans of each campaign. They are taken in order of time, or else of the survey's file.
///
/// There are none without coordinates, which tell what points are neighbours.
/// A campaign comes twice if access points were retired after it: as it was, and as it sounds now.
pub(super) fn campaigns(data: &Dataset) -> Result<Vec<Dataset>> {
    if !data.points().has_coordinates() {
        return Ok(Vec::new());
    }
    let mut order = Vec::from_iter(0..data.len());
    if let Some(times) = Option::<Vec<f64>>::from_iter(data.origins().iter().map(|it| it.time)) {
        order.sort_by(|&a, &b| times[a].total_cmp(&times[b]));
    }
    let whole = Campaign { data: data.select(&order), retired: Vec::new() };
    let mut all = Vec::new();
    for Campaign { data, retired } in divide(whole, DEPTH) {
        let now = (!retired.is_empty()).then(|| without(&data, &retired)).transpose()?;
        all.push(data);
        all.extend(now.filter(Dataset::has_two_classes));
    }
    Ok(all)
}

fn divide(whole: Campaign, depth: usize) -> Vec<Campaign> {
    let profiles = (depth > 0).then(|| Profiles::of(&whole.data));
    let cut = profiles.as_ref().and_then(|profiles| change_point(&whole.data, profiles));
    let Some((cut, profiles)) = cut.zip(profiles) else { return vec![whole] };
    let [mut earlier, later] = [0..cut, cut..whole.data.len()].map(|rows| Campaign {
        data: whole.data.select(&Vec::from_iter(rows)),
        retired: whole.retired.clone(),
    });
    if !(earlier.data.has_two_classes() && later.data.has_two_classes()) {
        return vec![whole];
    }
    earlier.retired.extend(retired(&whole.data, &profiles, cut));
    earlier.retired.sort_unstable();
    earlier.retired.dedup();
    [divide(earlier, depth - 1), divide(later, depth - 1)].concat()
}

/// Each point, with each of its neighbours that was surveyed wholly after it.
fn pairs(profiles: &Profiles) -> impl Iterator<Item = (&Profile, &Profile)> {
    profiles.all.iter().flat_map(move |earlier| {
        let near = earlier.neighbours.iter().take(1 + NEIGHBOURS);
        let near = near.filter(move |near| near.1 <= REACH * profiles.spacing);
        let pairs = near.map(move |near| (earlier, &profiles.all[near.0 as usize]));
        pairs.filter(|(earlier, later)| last_row(earlier) < later.rows[0])
    })
}

fn last_row(profile: &Profile) -> usize {
    profile.rows[profile.rows.len() - 1]
}

fn weight(heard: &Heard) -> f32 {
    heard.rate * (heard.level / CLEAR).clamp(0.0, 1.0)
}

/// The first row of the later campaign, if there are two.
fn change_point(data: &Dataset, profiles: &Profiles) -> Option<usize> {
    let by_column = data.features().transposed();
    // For each cut, how it differs from the one before in its pairs, what their later points hear,
    // and how much of that is new.
    let mut steps = vec![[0.0_f64; 3]; data.len() + 1];
    for (earlier, later) in pairs(profiles) {
        let from = last_row(earlier) + 1;
        let mut add = |part: usize, until: usize, weight: f32| {
            if until >= from {
                steps[from][part] += f64::from(weight);
                steps[until + 1][part] -= f64::from(weight);
            }
        };
        add(0, later.rows[0], 1.0);
        for heard in &later.heard {
            let first_heard = by_column.row(heard.column as usize).columns[0] as usize;
            add(1, later.rows[0], weight(heard));
            add(2, later.rows[0].min(first_heard), weight(heard));
        }
    }
    let sums = steps.iter().scan([0.0; 3], |sums, step| {
        *sums = [0, 1, 2].map(|part| sums[part] + step[part]);
        Some(sums.map(|sum| sum as f32))
    });
    let margin = (LEAST_SHARE * data.len() as f32) as usize;
    let cuts = sums.enumerate().take(data.len() - margin).skip(margin);
    let cuts =
        cuts.filter(|(_, [pairs, heard, new])| *pairs >= LEAST_PAIRS && *new > LEAST_NEW * heard);
    cuts.max_by(|a, b| a.1[2].total_cmp(&b.1[2])).map(|(cut, _)| cut)
}

/// The access points that were heard clearly beside the later campaign, and never in it.
fn retired(data: &Dataset, profiles: &Profiles, cut: usize) -> Vec<u32> {
    let mut expected = vec![0.0; data.features().width()];
    for (earlier, _) in pairs(profiles).filter(|it| last_row(it.0) < cut && cut <= it.1.rows[0]) {
        earlier.heard.iter().for_each(|heard| expected[heard.column as usize] += weight(heard));
    }
    let later = data.features().rows().skip(cut).flat_map(|row| row.columns);
    later.for_each(|&column| expected[column as usize] = 0.0);
    (0..).zip(expected).filter(|it| it.1 >= 1.0).map(|it| it.0).collect()
}

/// The scans without the `dropped` access points, if they hear any other.
fn without(data: &Dataset, dropped: &[u32]) -> Result<Dataset> {
    let scans = data.features().filter_columns(|column| dropped.binary_search(&column).is_err());
    let rows = Vec::from_iter((0..scans.len()).filter(|&row| !scans.row(row).values.is_empty()));
    Ok(data.with_features(scans)?.select(&rows))
}
