//! The names behind the numbers that stages work with.

mod confine;
mod held_out;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};
use wifix_math::stats::totals;

use crate::frame::Frame;
use crate::{
    Alternative, Answer, Dataset, Error, Features, Fix, Label, Labels, Location, Origin, Point,
    Points, Position, Result, Size, Status, Survey, Xy, access_point_id,
};

const MAX_ALTERNATIVES: usize = 4;

/// One named place on one level, or the unnamed rest of that level.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Area {
    building: Option<Label>,
    floor: Option<Label>,
    place: Option<Label>,
}

impl Area {
    fn of(labels: &Labels) -> Self {
        Self {
            building: labels.building.clone(),
            floor: labels.floor.clone(),
            place: labels.place.clone(),
        }
    }
}

/// A surveyed site: its access points, its points, and what they are called.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Site {
    /// Sorted by name, so the order of a file's columns cannot matter.
    access_points: Vec<String>,
    areas: Vec<Area>,
    frame: Option<Frame>,
    points: Arc<Points>,
    #[serde(skip)]
    points_by_level: OnceLock<Vec<Vec<Point>>>,
}

impl Site {
    /// Learns a site from labelled scans, and gives them as a dataset of raw readings.
    ///
    /// Scans that hear nothing, and access points that nothing hears, are left out.
    pub fn learn(survey: &Survey) -> Result<(Self, Dataset)> {
        let frame = frame_of(survey)?;
        let scans: Vec<usize> =
            (0..survey.len()).filter(|&scan| !survey.readings(scan).is_empty()).collect();
        if scans.is_empty() {
            return Err(Error::Empty("no scan hears an access point"));
        }
        let labels = || scans.iter().map(|&scan| &survey.labels()[scan]);
        let areas = sorted_set(labels().map(Area::of));
        let levels = sorted_set(areas.iter().map(|area| (&area.building, &area.floor)));
        let devices = sorted_set(labels().map(|labels| &labels.device));

        let (mut numbers, mut points) = (BTreeMap::new(), Vec::new());
        let point_number = |labels: &Labels| {
            let xy = frame
                .zip(labels.position)
                .and_then(|(frame, position)| frame.project(position))
                .unwrap_or_default();
            let area = rank(&areas, &Area::of(labels));
            *numbers.entry((area, xy.map(|metres| (metres + 0.0).to_bits()))).or_insert_with(|| {
                points.push(Point {
                    xy,
                    area,
                    level: rank(&levels, &(&labels.building, &labels.floor)),
                });
                points.len() as u32 - 1
            })
        };
        let targets = labels().map(point_number).collect();
        let origins = labels().map(|labels| Origin {
            device: rank(&devices, &&labels.device),
            time: labels.time,
            moved: labels.moved,
        });

        let points = Arc::new(Points::new(points, frame.is_some()));
        let site = Self {
            access_points: heard_access_points(survey),
            areas,
            frame,
            points: points.clone(),
            points_by_level: OnceLock::new(),
        };
        let features = site.features(survey).select(scans.iter().copied());
        let dataset = Dataset::new(features, targets, points)?.with_origins(origins);
        if !dataset.has_two_classes() {
            let reason = "every scan is at one point or place; a survey needs at least two";
            return Err(Error::Data(reason.into()));
        }
        dataset.check_for_fit()?;
        Ok((site, dataset))
    }

    /// The access points that the survey heard. A feature's column is its index here.
    pub fn access_points(&self) -> &[String] {
        &self.access_points
    }

    /// The surveyed points.
    pub fn points(&self) -> &Points {
        &self.points
    }

    /// How many access points and surveyed points there are.
    pub fn size(&self) -> Size {
        Size { inputs: self.access_points.len(), points: self.points.len() }
    }

    /// The column of an access point, however its name is spelt.
    pub fn column(&self, name: &str) -> Option<u32> {
        self.column_of_id(name).or_else(|| self.column_of_id(&access_point_id(name)))
    }

    fn column_of_id(&self, id: &str) -> Option<u32> {
        self.access_points
            .binary_search_by(|known| known.as_str().cmp(id))
            .ok()
            .map(|column| column as u32)
    }

    /// One row of raw readings for each scan. Access points that the site lacks are only counted.
    pub fn features(&self, scans: &Survey) -> Features {
        let columns: Vec<_> =
            scans.access_points().iter().map(|id| self.column_of_id(id)).collect();
        let mut features = Features::sparse(self.access_points.len());
        for scan in 0..scans.len() {
            features.push(
                scans
                    .readings(scan)
                    .iter()
                    .filter_map(|&(number, dbm)| Some((columns[number as usize]?, dbm))),
            );
        }
        let unlisted = |scan| (scans.readings(scan).len() - features.row(scan).values.len()) as u32;
        let unlisted = (0..scans.len()).map(unlisted).collect();
        features.with_unlisted(unlisted)
    }

    /// The survey's coordinates of a position in the site's frame, if it had any.
    pub fn position(&self, xy: Xy) -> Option<Position> {
        self.frame.map(|frame| frame.position(xy))
    }

    /// Where a point is, in the survey's own terms.
    pub fn location(&self, point: Point) -> Location {
        Location { position: self.position(point.xy), ..self.area(point.area) }
    }

    /// Where every surveyed point is.
    pub fn locations(&self) -> Vec<Location> {
        self.points.iter().map(|&point| self.location(point)).collect()
    }

    fn area(&self, area: u32) -> Location {
        let named =
            |Area { building, floor, place }| Location { position: None, building, floor, place };
        self.areas.get(area as usize).cloned().map(named).unwrap_or_default()
    }

    /// Where a model's answer puts a scan, with a position inside the area that it names.
    pub fn spot(&self, answer: &Answer) -> Result<Point> {
        let decision = answer.decide(&self.points)?;
        Ok(Point {
            xy: self.confine(answer, &decision),
            level: decision.level,
            area: decision.area,
        })
    }

    /// Puts a model's answer in the survey's own terms.
    pub fn fix(&self, answer: &Answer) -> Result<Fix> {
        let spot = self.spot(answer)?;
        let (location, certainty) = (self.location(spot), answer.certainty);
        let alternatives = match location.place {
            Some(_) => self.alternatives(answer, spot.area),
            None => Vec::new(),
        };
        Ok(Fix {
            status: if certainty.is_some_and(|certainty| certainty.unknown) {
                Status::Unknown
            } else {
                Status::Located
            },
            best_guess: Some(location),
            confidence: certainty.map(|certainty| certainty.confidence),
            radius: certainty.and_then(|certainty| certainty.radius),
            alternatives,
        })
    }

    fn alternatives(&self, answer: &Answer, chosen: u32) -> Vec<Alternative> {
        let mut others = totals(
            answer
                .probabilities
                .iter()
                .map(|&(point, chance)| (self.points[point as usize].area, chance)),
        );
        others.retain(|&(area, chance)| area != chosen && chance > 0.0);
        others.sort_by(|a, b| b.1.total_cmp(&a.1));

        let doubt: f32 = others.iter().map(|other| other.1).sum();
        let scale = answer.certainty.map_or(1.0, |certainty| certainty.other_areas / doubt);
        let alternative = |&(area, chance): &(u32, f32)| Alternative {
            location: self.area(area),
            probability: chance * scale,
        };
        others.iter().take(MAX_ALTERNATIVES).map(alternative).collect()
    }

    /// Refuses a loaded site whose parts do not agree.
    pub fn validate(&self) -> Result<()> {
        self.points.validate(self.points.len())?;
        Error::intact(self.access_points.is_sorted_by(|a, b| a < b), "access point list")?;
        Error::intact(self.points.area_count() <= self.areas.len(), "place names")?;
        Error::intact(self.frame.is_none_or(|frame| frame.origin.is_valid()), "origin")
    }
}

/// The frame around the scans' positions, or `None` for a survey of place names only.
fn frame_of(survey: &Survey) -> Result<Option<Frame>> {
    let refuse = |scan, fault: &str| Err(Error::Data(format!("{} {fault}", survey.source(scan))));
    let labels = survey.labels();
    let positions: Vec<Position> = labels.iter().filter_map(|labels| labels.position).collect();
    if positions.is_empty() {
        return match labels.iter().position(|labels| labels.place.is_none()) {
            None => Ok(None),
            Some(scan) => {
                refuse(scan, "has no position: a survey needs x and y, lat and lon, or place")
            }
        };
    }
    if let Some(scan) =
        labels.iter().position(|labels| !labels.position.is_some_and(Position::is_valid))
    {
        return refuse(scan, "has no valid coordinates, though other scans have them");
    }
    let mixed = || Error::Data("the survey mixes x and y with latitude and longitude".into());
    let frame = Frame::around(&positions).ok_or_else(mixed)?;
    frame.stray(&positions).map_or(Ok(Some(frame)), |(scan, metres)| {
        let kilometres = metres / 1000.0;
        refuse(
            scan,
            &format!(
                "lies alone, {kilometres:.0} km from the rest: correct or remove its position"
            ),
        )
    })
}

fn heard_access_points(survey: &Survey) -> Vec<String> {
    let mut heard = vec![false; survey.access_points().len()];
    (0..survey.len())
        .flat_map(|scan| survey.readings(scan))
        .for_each(|reading| heard[reading.0 as usize] = true);
    sorted_set(
        survey
            .access_points()
            .iter()
            .zip(heard)
            .filter(|entry| entry.1)
            .map(|entry| entry.0.clone()),
    )
}

/// Of equal items, such as two spellings of one label, the first is kept.
fn sorted_set<T: Ord>(items: impl Iterator<Item = T>) -> Vec<T> {
    let mut set = BTreeSet::new();
    items.for_each(|item| _ = set.insert(item));
    set.into_iter().collect()
}

fn rank<T: Ord>(sorted: &[T], item: &T) -> u32 {
    sorted.partition_point(|other| other < item) as u32
}
