//! What a column can hold, and the names that people give it.

use crate::Error;
use crate::error::quoted;

/// What a column of a table holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Role {
    /// Metres along the first axis.
    X,
    /// Metres along the second axis.
    Y,
    /// Height in metres, which gives the floor when the floor height is known.
    Z,
    /// Degrees north.
    Lat,
    /// Degrees east.
    Lon,
    /// The floor.
    Floor,
    /// The building.
    Building,
    /// The room or other named place.
    Place,
    /// The device that scanned.
    Device,
    /// When it scanned.
    Time,
    /// The day, where the time of day has a column of its own.
    Date,
    /// The id that groups a long table's rows, or joins a table to its labels.
    Scan,
    /// The access point of a long table's row.
    AccessPoint,
    /// The network name of a long table's row.
    Network,
    /// Strength in dBm: one access point's in a wide table, or the row's in a long one.
    Signal,
    /// Nothing of use.
    Ignore,
}

/// Each role's names, best first, without case or punctuation. The first is the role's own.
/// The five coordinates come first.
const NAMES: [(Role, &str); 16] = [
    (Role::X, "x ecoord easting"),
    (Role::Y, "y ncoord northing"),
    (Role::Z, "z height"),
    (Role::Lat, "lat latitude"),
    (Role::Lon, "lon lng long longitude"),
    (
        Role::Floor,
        "floor floorid floorno floornumber floornum floorname floorlevel floorindex level storey \
         story flr etage étage piso",
    ),
    (Role::Building, "building buildingid buildingname buildingno buildingnumber bldg bld"),
    (
        Role::Place,
        "place placename room roomname location locationname zonename zone areaname area region \
         placeid roomid roomno roomnumber roomlabel locationid locationlabel loc zoneid areaid \
         raum salle sala",
    ),
    (
        Role::Device,
        "device deviceid devicename devicemodel phone phoneid phonetype phonemodel phonename \
         smartphone model did user userid username",
    ),
    (
        Role::Time,
        "time timestamp datetime ts epoch unixtime scantime rxtime meastimestamp firstseen \
         createdat recordedat t",
    ),
    (Role::Date, "date day"),
    (
        Role::Scan,
        "scan scanid sampleid fingerprintid measurementid measid scanno scannumber scanindex \
         sample fingerprint measurement id",
    ),
    (
        Role::AccessPoint,
        "ap bssid mac macaddress macaddr apid apmac apname accesspoint accesspointid wap wapid \
         beacon beaconid gateway gatewayid address \
         router routerid anchor anchorid transmitter",
    ),
    (Role::Network, "ssid essid network networkname"),
    (Role::Signal, "signal rssi rss dbm signalstrength signallevel strength rssivalue power"),
    (Role::Ignore, "ignore"),
];

/// What may stand before or after a coordinate's name, as in `pos_x` or `GPS latitude`.
const QUALIFIERS: &str = "pos position coord coords coordinate coordinates loc location true real \
    actual gt groundtruth truth ref reference rp label point grid map local global pose target \
    user axis utm gps current";

/// Coordinates only with a qualifier, since an access point may well be called `north`.
const BEARINGS: [(Role, &str); 2] = [(Role::X, "east"), (Role::Y, "north")];

/// Names that mean a place only in a table that has no other kind of location.
const VAGUE_PLACES: &str = "label labels class target cell cellid cid point pointid rp rpid \
    refpoint referencepoint position pos spot grid poi";

/// Words in the names of other measurements, which can be negative numbers as well.
const OTHER_QUANTITIES: &str = "acc gyr mag magn compass gravity ori azimuth pitch roll yaw \
    heading bearing angle direction temp temperature humidity pressure altitude alt elevation \
    depth offset noise snr sinr rsrq rsrp tx txpower mean avg average median min max std sum \
    total error accuracy speed distance dist rtt battery index unnamed comment comments note \
    notes count channel freq frequency x y z lat lon lng latitude longitude";

/// How the names of a phone's other sensors start.
const SENSORS: [&str; 5] = ["accel", "gyro", "magnet", "orientation", "rotation"];

/// Units that may end a column's name, with their size in metres where they are lengths.
const UNITS: [(&str, f64); 16] = [
    ("m", 1.0),
    ("meter", 1.0),
    ("meters", 1.0),
    ("metres", 1.0),
    ("cm", 0.01),
    ("mm", 0.001),
    ("km", 1000.0),
    ("ft", 0.3048),
    ("feet", 0.3048),
    ("deg", 1.0),
    ("degrees", 1.0),
    ("dbm", 1.0),
    ("db", 1.0),
    ("s", 1.0),
    ("ms", 1.0),
    ("utc", 1.0),
];

/// A column's name without its letter case, punctuation and unit.
pub(crate) struct Name {
    words: Vec<String>,
    key: String,
    role: Option<(Role, usize)>,
    /// Metres in one of the column's units.
    pub scale: f64,
}

impl Name {
    pub fn new(name: &str) -> Self {
        let name = spaced(name);
        let words = name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
        let mut words: Vec<_> = words.take(16).map(str::to_lowercase).collect();
        let last = words.last().filter(|_| words.len() > 1);
        let scale = last.and_then(|last| unit(last)).inspect(|_| drop(words.pop()));
        let key = words.concat();
        Self { role: role_named(&key), key, words, scale: scale.unwrap_or(1.0) }
    }

    /// The role that this is a usual name for, and its rank among that role's names.
    pub fn role(&self) -> Option<(Role, usize)> {
        self.role
    }

    /// The rank of a name that may well mean a place, such as `label` or `location status`.
    pub fn vague_place(&self) -> Option<usize> {
        let stems = ["location", "room", "zone", "place"];
        let has_stem = stems.iter().any(|stem| self.key.contains(stem)) && self.role.is_none();
        rank(VAGUE_PLACES, &self.key).or(has_stem.then_some(usize::MAX))
    }

    /// Whether it is a numbered transmitter, such as `WAP012` or `BS 3`.
    pub fn is_numbered_access_point(&self) -> bool {
        let stem = self.stem();
        let stems = "ap wap mac rssi rss bs beacon wifi router gateway gw ble b";
        stem.len() < self.key.len() && rank(stems, stem).is_some()
    }

    /// Whether it names some other measurement, such as `mag_x` or `AccY`.
    pub fn is_other_quantity(&self) -> bool {
        let is_sensor = |word: &str| SENSORS.iter().any(|sensor| word.starts_with(sensor));
        let is_other = |word: &str| rank(OTHER_QUANTITIES, word).is_some() || is_sensor(word);
        let of_an_axis = |word: &str| word.strip_suffix(['x', 'y', 'z']).is_some_and(is_other);
        // `AP1 mean` is a summary of a signal, which is as good as one.
        let is_summary = |word: &str| rank("mean avg average median", word).is_some();
        let of_a_signal = self.words.iter().any(|word| Self::new(word).is_numbered_access_point());
        let mut words = self.words.iter().filter(|word| !(of_a_signal && is_summary(word)));
        words.any(|word| is_other(word) || of_an_axis(word))
    }

    /// The name without its final number.
    pub fn stem(&self) -> &str {
        self.key.trim_end_matches(|c: char| c.is_ascii_digit())
    }

    pub fn words(&self) -> &[String] {
        &self.words
    }

    pub fn is(&self, key: &str) -> bool {
        self.key == key
    }
}

/// The name with its camelCase words set apart. A short start, as in `dBm` or `iPhone`, stays.
fn spaced(name: &str) -> String {
    let (mut spaced, mut small_letters) = (String::with_capacity(name.len()), 0);
    for letter in name.chars() {
        if letter.is_uppercase() && small_letters >= 2 {
            spaced.push(' ');
        }
        small_letters = if letter.is_lowercase() { small_letters + 1 } else { 0 };
        spaced.push(letter);
    }
    spaced
}

fn role_named(key: &str) -> Option<(Role, usize)> {
    // Most columns of a wide table are numbered, and no role's name has a digit.
    if key.len() > 32 || key.contains(|c: char| c.is_ascii_digit()) {
        return None;
    }
    let among = |roles: &[(Role, &str)], key: &str| {
        roles.iter().find_map(|&(role, names)| Some((role, rank(names, key)?)))
    };
    let qualified = || {
        let mut qualifiers = QUALIFIERS.split_ascii_whitespace().enumerate();
        qualifiers.find_map(|(order, word)| {
            let rest = key.strip_prefix(word).or(key.strip_suffix(word))?;
            let (axis, _) = among(&NAMES[..5], rest).or_else(|| among(&BEARINGS, rest))?;
            Some((axis, 10 + order))
        })
    };
    among(&NAMES, key).or_else(qualified)
}

/// The size of a unit, if the word is one.
pub(crate) fn unit(word: &str) -> Option<f64> {
    UNITS.iter().find(|(unit, _)| *unit == word).map(|&(_, scale)| scale)
}

fn rank(names: &str, key: &str) -> Option<usize> {
    names.split_ascii_whitespace().position(|name| name == key)
}

impl std::fmt::Display for Role {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let names = NAMES.iter().find(|(role, _)| role == self);
        formatter.write_str(names.and_then(|(_, names)| names.split(' ').next()).unwrap_or(""))
    }
}

impl std::str::FromStr for Role {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        Name::new(name).role().map(|(role, _)| role).ok_or_else(|| {
            let roles = NAMES.map(|(role, _)| role.to_string()).join(", ");
            Error::invalid(format!("{} is not one of {roles}", quoted(name)))
        })
    }
}
