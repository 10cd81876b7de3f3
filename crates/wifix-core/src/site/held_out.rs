//! Labelled scans from outside the survey, in the site's numbers.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::{Area, Site};
use crate::frame::Frame;
use crate::{Dataset, Error, Label, Labels, Point, Points, Position, Result, Row, Survey};

impl Site {
    /// Labelled scans that are not part of the `survey`, as a dataset with a point for each scan.
    ///
    /// Those that hear none of the site's access points are left out.
    pub fn held_out(&self, scans: &Survey, survey: &Dataset) -> Result<Dataset> {
        let features = self.features(scans);
        let rows =
            Vec::from_iter((0..scans.len()).filter(|&row| !features.row(row).values.is_empty()));
        if rows.is_empty() {
            return Err(Error::Empty("no scan hears an access point of the survey"));
        }
        let key = |scan: Row<'_>| {
            Vec::from_iter(scan.iter().map(|(column, dbm)| (column, dbm.to_bits())))
        };
        let surveyed = BTreeSet::from_iter(survey.features().rows().map(key));
        // With few access points, some scans equal a surveyed one by chance.
        let copies = rows.iter().filter(|&&row| surveyed.contains(&key(features.row(row)))).count();
        if 10 * copies > 9 * rows.len() {
            return Err(Error::Data(format!(
                "{copies} of its scans are in the survey: give scans taken apart from it"
            )));
        }
        let mut levels = vec![0; self.areas.len()];
        self.points.iter().for_each(|point| levels[point.area as usize] = point.level);
        let point = |&row: &usize| {
            let labels = &scans.labels()[row];
            let refuse = |fault: &str| Error::Data(format!("{} {fault}", scans.source(row)));
            let project = |frame: Frame| {
                let xy =
                    labels.position.filter(|it| it.is_valid()).and_then(|it| frame.project(it));
                xy.ok_or_else(|| match frame.origin {
                    Position::Metres { .. } => {
                        refuse("has no coordinates as x and y, which the survey has")
                    }
                    Position::Degrees { .. } => {
                        refuse("has no coordinates as lat and lon, which the survey has")
                    }
                })
            };
            let xy = self.frame.map(project).transpose()?.unwrap_or_default();
            let area = self.area_number(labels).map_err(|fault| refuse(&fault))?;
            Ok(Point { xy, level: levels[area], area: area as u32 })
        };
        let points =
            Points::new(rows.iter().map(point).collect::<Result<_>>()?, self.frame.is_some());
        let targets = (0..rows.len() as u32).collect();
        Dataset::new(features.select(rows), targets, Arc::new(points))
    }

    /// The area that some labels name. Kinds of label that the survey lacks do not count.
    fn area_number(&self, labels: &Labels) -> Result<usize, String> {
        let kept = |label: &Option<Label>, part: fn(&Area) -> &Option<Label>| {
            label.clone().filter(|_| self.areas.iter().any(|area| part(area).is_some()))
        };
        let area = Area {
            building: kept(&labels.building, |area| &area.building),
            floor: kept(&labels.floor, |area| &area.floor),
            place: kept(&labels.place, |area| &area.place),
        };
        self.areas.binary_search(&area).map_err(|_| {
            let parts = [("building", area.building), ("floor", area.floor), ("place", area.place)];
            let named =
                parts.into_iter().filter_map(|(kind, name)| Some(format!("{kind} `{}`", name?)));
            match Vec::from_iter(named).join(", ") {
                named if named.is_empty() => {
                    "names no floor, building or place, as the survey does".into()
                }
                named => format!("is labelled {named}, and no surveyed scan is labelled just so"),
            }
        })
    }
}
