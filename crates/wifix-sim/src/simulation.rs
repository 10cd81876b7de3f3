//! A site, and the ways of taking scans on it.

use rand::RngExt;
use wifix_core::{Label, Labels, Rng, Run, Survey};

use crate::layout::{Block, Spot, random_shares};
use crate::radio::AccessPoint;
use crate::scanner::{Air, Day, Device, SECONDS_A_SCAN, Scanner};

const WALKING_PACE: f64 = 1.2;
const SURVEYORS: usize = 3;
const VISITORS: usize = 4;

/// Each use of chance has a stream of its own, so that one never shifts another.
#[derive(Clone, Copy)]
enum Stream {
    AccessPoints,
    Survey,
    Visits,
    Walk,
    Phone,
}

/// A block with how many access points and surveyed points each of its floors has.
pub(crate) struct Plan {
    pub block: Block,
    pub access_points: Vec<usize>,
    pub points: Vec<usize>,
}

/// What the surveyor writes down.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Labelling {
    Full,
    PlacesOnly,
}

/// A simulated site. The same seed always gives the same site and the same scans.
#[derive(Debug, Clone)]
pub struct Simulation {
    run: Run,
    labelling: Labelling,
    /// Never empty.
    blocks: Vec<Block>,
    access_points: Vec<AccessPoint>,
    /// For each block, the access points that may be heard in it.
    in_reach: Vec<Vec<u32>>,
    /// The surveyed points, each with its block.
    points: Vec<(usize, Spot)>,
}

impl Simulation {
    pub(crate) fn build(seed: u64, plans: Vec<Plan>, labelling: Labelling) -> Self {
        let run = Run::seeded(seed);
        let mut rng = run.part(Stream::AccessPoints as usize).rng();
        let (mut access_points, mut points) = (Vec::new(), Vec::new());
        for (number, plan) in plans.iter().enumerate() {
            for floor in 0..plan.block.floors() {
                let mounts = plan.block.spread(plan.access_points[floor], floor);
                access_points.extend(mounts.map(|near| AccessPoint::new(number, near, &mut rng)));
                let surveyed = plan.block.spread(plan.points[floor], floor);
                points.extend(surveyed.map(|spot| (number, spot)));
            }
        }
        let blocks: Vec<Block> = plans.into_iter().map(|plan| plan.block).collect();
        let reaching = |block| {
            let numbered = (0..).zip(&access_points);
            numbered.filter(|entry| entry.1.may_reach(block)).map(|entry| entry.0).collect()
        };
        let in_reach = blocks.iter().map(reaching).collect();
        Self { run, labelling, blocks, access_points, in_reach, points }
    }

    /// Labelled scans at every surveyed point, by three devices in turn.
    ///
    /// Where only places are named, a point is a room, and each scan is taken anywhere in it.
    pub fn survey(&self, scans_per_point: usize) -> Survey {
        let (mut scanner, mut rng) = self.scanner(Day::Survey, Stream::Survey, 0);
        let devices = devices("surveyor", SURVEYORS, &mut rng);
        for (point, &(block, spot)) in self.points.iter().enumerate() {
            let mut air = self.air(block, spot);
            for device in devices.iter().cycle().skip(point % SURVEYORS).take(scans_per_point) {
                if self.labelling == Labelling::PlacesOnly {
                    let anywhere = self.blocks[block].spot_in_room(point, random_shares(&mut rng));
                    air = self.air(block, anywhere);
                }
                scanner.scan(&air, device);
            }
        }
        scanner.finish()
    }

    /// Labelled scans at random spots off the survey's grid, by four other devices, a month later.
    pub fn visits(&self, count: usize) -> Survey {
        let (mut scanner, mut rng) = self.scanner(Day::Later, Stream::Visits, 0);
        let devices = devices("visitor", VISITORS, &mut rng);
        let levels = self.levels();
        for device in devices.iter().cycle().take(count) {
            let (block, floor) = levels[rng.random_range(0..levels.len())];
            let spot = self.blocks[block].random_spot(floor, &mut rng);
            scanner.scan(&self.air(block, spot), device);
        }
        scanner.finish()
    }

    /// The device `walker-N` strolling round one floor at 1.2 m/s, with a scan every 2 seconds.
    ///
    /// Walkers take the site's floors in turn. A longer walk begins as the shorter one does.
    pub fn walk(&self, walker: usize, steps: usize) -> Survey {
        let (mut scanner, mut rng) = self.scanner(Day::Later, Stream::Walk, walker);
        let device = Device::new(&format!("walker-{walker}"), &mut rng);
        let levels = self.levels();
        let (block, floor) = levels[walker % levels.len()];
        let mut anywhere = || self.blocks[block].random_spot(floor, &mut rng);
        let (mut here, mut goal) = (anywhere(), anywhere());
        for _ in 0..steps {
            scanner.scan(&self.air(block, here), &device);
            let share = WALKING_PACE * SECONDS_A_SCAN / here.distance(goal);
            if share >= 1.0 {
                here = std::mem::replace(&mut goal, anywhere());
            } else {
                here.x += share * (goal.x - here.x);
                here.y += share * (goal.y - here.y);
            }
        }
        scanner.finish()
    }

    /// One labelled scan at each spot, 2 seconds apart, by the device `phone`, a month later.
    ///
    /// Repeat a spot for a phone that lies still. A spot outside every building is treated, and
    /// labelled, as part of the nearest room.
    ///
    /// ```
    /// let home = wifix_sim::Simulation::home(1);
    /// let lying_still = home.scans_at(vec![home.by_a_wall(); 50]);
    /// assert_eq!(lying_still.len(), 50);
    /// ```
    pub fn scans_at(&self, spots: impl IntoIterator<Item = Spot>) -> Survey {
        let (mut scanner, mut rng) = self.scanner(Day::Later, Stream::Phone, 0);
        let device = Device::new("phone", &mut rng);
        for spot in spots {
            let gap = |block: usize| self.blocks[block].gap(spot);
            let nearest = (0..self.blocks.len()).min_by(|&a, &b| gap(a).total_cmp(&gap(b)));
            scanner.scan(&self.air(nearest.unwrap_or(0), spot), &device);
        }
        scanner.finish()
    }

    /// The device `phone` walking from a lift and back on one floor after another, with no scans
    /// during the 15 seconds of each ride. `None` if the first building has one floor.
    pub fn lift_rides(&self, rides: usize) -> Option<Survey> {
        const SCANS_A_FLOOR: usize = 16;
        const RIDE_SECONDS: f64 = 15.0;
        let (lift, floors) = (self.blocks[0].spot_in_room(0, [0.5, 0.5]), self.blocks[0].floors());
        let spot = |scan: usize| {
            let steps_out = SCANS_A_FLOOR / 2 - (scan % SCANS_A_FLOOR).abs_diff(SCANS_A_FLOOR / 2);
            let x = lift.x + WALKING_PACE * SECONDS_A_SCAN * steps_out as f64;
            Spot { x, floor: scan / SCANS_A_FLOOR % floors, ..lift }
        };
        let mut scans = self.scans_at((0..(rides + 1) * SCANS_A_FLOOR).map(spot));
        for (ride, labels) in scans.labels_mut().chunks_mut(SCANS_A_FLOOR).enumerate() {
            let times = labels.iter_mut().filter_map(|labels| labels.time.as_mut());
            times.for_each(|time| *time += RIDE_SECONDS * ride as f64);
        }
        (floors > 1).then_some(scans)
    }

    /// A spot in the site's first room, a hand's breadth from the wall to its second.
    pub fn by_a_wall(&self) -> Spot {
        let wall = self.blocks[0].spot_in_room(0, [1.0, 0.5]);
        Spot { x: wall.x - 0.1, ..wall }
    }

    /// The middle of the room with this name.
    pub fn middle_of(&self, place: &str) -> Option<Spot> {
        let place = Label::from(place);
        self.blocks.iter().find_map(|block| {
            let room = block.rooms.iter().position(|room| *room == place)?;
            Some(block.spot_in_room(room, [0.5, 0.5]))
        })
    }

    /// A scanner, and a generator for choosing its devices and spots.
    fn scanner(&self, day: Day, stream: Stream, number: usize) -> (Scanner<'_>, Rng) {
        let run = self.run.part(stream as usize).part(number);
        (Scanner::new(&self.access_points, day, run.part(0).rng()), run.part(1).rng())
    }

    /// Every floor of every block.
    fn levels(&self) -> Vec<(usize, usize)> {
        let floors =
            |block: usize| (0..self.blocks[block].floors()).map(move |floor| (block, floor));
        (0..self.blocks.len()).flat_map(floors).collect()
    }

    fn air(&self, block: usize, spot: Spot) -> Air {
        let level = |&number: &u32| {
            Some((number, self.access_points[number as usize].level(&self.blocks, block, spot)?))
        };
        let labels = self.blocks[block].labels(spot);
        Air {
            labels: match self.labelling {
                Labelling::Full => labels,
                Labelling::PlacesOnly => Labels { place: labels.place, ..Labels::default() },
            },
            levels: self.in_reach[block].iter().filter_map(level).collect(),
        }
    }
}

fn devices(role: &str, count: usize, rng: &mut Rng) -> Vec<Device> {
    (1..=count).map(|number| Device::new(&format!("{role}-{number}"), rng)).collect()
}
