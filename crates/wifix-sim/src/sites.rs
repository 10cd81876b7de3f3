//! The ready-made sites.

use wifix_core::Label;

use crate::Simulation;
use crate::layout::{Block, even_share};
use crate::simulation::{Labelling, Plan};

const LIBRARY: [[&str; 6]; 3] = [
    ["foyer", "cafe", "loans desk", "cloakroom", "newspapers", "children's books"],
    ["reading room", "history", "science", "maps", "fiction", "study hall"],
    ["archive", "rare books", "bindery", "offices", "seminar room", "music"],
];
const WORKSHOP: [[&str; 6]; 2] = [
    ["reception", "woodwork", "metalwork", "stores", "paint shop", "loading bay"],
    ["electronics", "print room", "studio", "canteen", "classroom", "meeting room"],
];

const CAMPUS_FLOORS: usize = 4;
const CAMPUS_ROOMS: [usize; 2] = [6, 3];
/// This density makes a scan hear about 25 access points.
const CAMPUS_ACCESS_POINTS_A_BUILDING: usize = 44;

impl Simulation {
    /// A library of three floors and a workshop of two, with named rooms and a court between them.
    ///
    /// It has 300 surveyed points, 3 m apart indoors, and 44 access points. The court is floor `0`
    /// of the building `outdoors`.
    pub fn demo(seed: u64) -> Self {
        let building = |name: &str, corner, rooms: &[[&str; 6]]| Block {
            name: name.into(),
            corner,
            size: [27.0, 18.0],
            grid: [3, 2],
            rooms: rooms.as_flattened().iter().map(Label::from).collect(),
            indoors: true,
        };
        let court = Block {
            name: "outdoors".into(),
            corner: [27.0, 0.0],
            size: [27.0, 22.5],
            grid: [1, 1],
            rooms: vec!["court".into()],
            indoors: false,
        };
        let plans = vec![
            alike_floors(building("library", [0.0, 0.0], &LIBRARY), 8, 54),
            alike_floors(building("workshop", [54.0, 0.0], &WORKSHOP), 8, 54),
            alike_floors(court, 4, 30),
        ];
        Self::build(seed, plans, Labelling::Full)
    }

    /// Four-storey buildings with exactly this many access points and surveyed points in all.
    ///
    /// There is a building for every 44 access points, so a scan hears 20 to 30 at any size.
    pub fn campus(seed: u64, access_points: usize, points: usize) -> Self {
        let buildings = (access_points / CAMPUS_ACCESS_POINTS_A_BUILDING).max(1);
        let columns = buildings.isqrt();
        let plan = |number: usize| {
            let name = format!("B{}", number + 1);
            let room_names = |floor: usize| {
                let name = &name;
                (1..=CAMPUS_ROOMS[0] * CAMPUS_ROOMS[1])
                    .map(move |room| Label::from(format!("{name}-{floor}{room:02}")))
            };
            let by_floor = |total: usize| {
                let here = even_share(total, buildings, number);
                (0..CAMPUS_FLOORS).map(|floor| even_share(here, CAMPUS_FLOORS, floor)).collect()
            };
            let block = Block {
                name: name.as_str().into(),
                corner: [(number % columns) as f64 * 90.0, (number / columns) as f64 * 60.0],
                size: [54.0, 27.0],
                grid: CAMPUS_ROOMS,
                rooms: (0..CAMPUS_FLOORS).flat_map(room_names).collect(),
                indoors: true,
            };
            Plan { block, access_points: by_floor(access_points), points: by_floor(points) }
        };
        Self::build(seed, (0..buildings).map(plan).collect(), Labelling::Full)
    }

    /// A `kitchen`, a `living room` and a `bedroom` in a row, labelled with place names only.
    ///
    /// Each room is one surveyed point. There are six access points.
    pub fn home(seed: u64) -> Self {
        let flat = Block {
            name: "home".into(),
            corner: [0.0, 0.0],
            size: [15.0, 4.5],
            grid: [3, 1],
            rooms: ["kitchen", "living room", "bedroom"].map(Label::from).into(),
            indoors: true,
        };
        Self::build(seed, vec![alike_floors(flat, 6, 3)], Labelling::PlacesOnly)
    }
}

fn alike_floors(block: Block, access_points: usize, points: usize) -> Plan {
    let floors = block.floors();
    Plan { block, access_points: vec![access_points; floors], points: vec![points; floors] }
}
