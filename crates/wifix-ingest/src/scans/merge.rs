//! Surveys that keep each access point, or each network, in a file of its own.

use std::collections::BTreeMap;

use foldhash::HashSet;
use wifix_core::{Labels, Source, Survey};

use crate::error::{Error, Result};
use crate::limits;
use crate::value::labels::{Spot, is_labelled, spot};

/// The scans of some files, no two of which have an access point in common.
#[derive(Default)]
pub(super) struct Disjoint {
    /// Each file's scans, with the source of its first.
    pub files: Vec<(Survey, Source)>,
    access_points: HashSet<String>,
    scans: usize,
}

impl Disjoint {
    /// Takes in a block of scans, or hands it back if an earlier file has one of its access points.
    pub fn add(&mut self, block: Survey, first: &Source) -> Result<Option<Survey>> {
        self.scans += block.len();
        limits::check_held(self.scans, 0, 0)?;
        if let Some((scans, _)) = self.files.last_mut().filter(|last| last.1.file == first.file) {
            scans.append(&block);
        } else if block.access_points().iter().any(|name| self.access_points.contains(name)) {
            return Ok(Some(block));
        } else {
            self.access_points.extend(block.access_points().iter().cloned());
            self.files.push((block, first.clone()));
        }
        Ok(None)
    }

    /// The files' scans paired off in turn at each spot, or `None` if they are of different spots.
    pub fn merged(&self) -> Result<Option<Survey>> {
        let is_single = |(scans, _): &(Survey, Source)| scans.access_points().len() == 1;
        let are_single = self.files.iter().all(is_single);
        let (mut survey, mut numbers) =
            (Survey::default(), BTreeMap::<(Spot, usize), usize>::new());
        let mut merged = Vec::<(Vec<(u32, f32)>, &Labels)>::new();
        for (scans, _) in &self.files {
            let ours =
                Vec::from_iter(scans.access_points().iter().map(|it| survey.access_point(it)));
            let mut turns = BTreeMap::<Spot, usize>::new();
            for (scan, labels) in scans.labels().iter().enumerate() {
                if !are_single && !is_labelled(labels) {
                    return Ok(None);
                }
                let turn = turns.entry(spot(labels)).and_modify(|turn| *turn += 1).or_default();
                let number = *numbers.entry((spot(labels), *turn)).or_insert(merged.len());
                merged.extend((number == merged.len()).then_some((Vec::new(), labels)));
                let readings = scans.readings(scan).iter();
                merged[number].0.extend(readings.map(|&(it, dbm)| (ours[it as usize], dbm)));
            }
        }
        let scans: usize = self.files.iter().map(|(scans, _)| scans.len()).sum();
        let share_spots = merged.len() * 11 <= scans * 10;
        if share_spots && !self.files.iter().any(is_single) {
            Err(Error::invalid(
                "its files share positions or places, but no access points; if they are of \
                 different buildings, add --column building=@file, and if they hold parts of the \
                 same scans, put their rows in one table",
            ))
        } else if share_spots {
            merged
                .into_iter()
                .for_each(|(heard, labels)| survey.push_numbered(heard, labels.clone()));
            Ok(Some(survey))
        } else if are_single && self.files.len() > 1 {
            Err(Error::invalid(
                "each file holds one access point, and they share too few positions or places to \
                 make scans of; put their rows in one table with a `scan` column",
            ))
        } else {
            Ok(None)
        }
    }
}
