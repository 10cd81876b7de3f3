//! What the name of a column or a field tells about it.

use crate::error::{Error, quoted};
use crate::role::{NAMES, Role};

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

const AVERAGES: &str = "mean avg average median";

/// What stands before the number of a transmitter.
const TRANSMITTERS: &str = "ap wap mac rssi rss bs beacon wifi router gateway gw ble b";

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

    /// Whether it is one of the names that may mean a place, such as `label`.
    pub fn is_vague_place(&self) -> bool {
        rank(VAGUE_PLACES, &self.key).is_some()
    }

    /// The rank of a name that may well mean a place, such as `label` or `location status`.
    pub fn vague_place(&self) -> Option<usize> {
        let stems = ["location", "room", "zone", "place"];
        let has_stem = stems.iter().any(|stem| self.key.contains(stem)) && self.role.is_none();
        rank(VAGUE_PLACES, &self.key).or(has_stem.then_some(usize::MAX))
    }

    /// Whether it is a numbered transmitter, such as `WAP012` or `BS 3`.
    pub fn is_numbered_access_point(&self) -> bool {
        is_numbered_access_point(&self.key)
    }

    /// Whether it names some other measurement, such as `mag_x` or `AccY`.
    pub fn is_other_quantity(&self) -> bool {
        // `AP1 mean` is a summary of a signal, which is as good as one.
        let of_a_signal = || self.words.iter().any(|word| is_numbered_access_point(word));
        self.words.iter().any(|word| is_quantity(word) && !(is_average(word) && of_a_signal()))
    }

    /// Whether it is made of technical words alone. `noise floor` is; the network `Sky-Max` is not.
    pub fn is_technical(&self) -> bool {
        self.words.iter().all(|word| {
            let word = if is_numbered_access_point(word) { "ap" } else { stem(word) };
            word.is_empty()
                || is_quantity(word)
                || role_named(word).is_some()
                || rank(QUALIFIERS, word).is_some()
        })
    }

    /// Whether one of its words names one of these roles, as in `esp_timestamp`.
    pub fn has_word_for(&self, roles: &[Role]) -> bool {
        self.words.iter().filter_map(|word| role_named(word)).any(|(role, _)| roles.contains(&role))
    }

    /// Whether it names the usual value of some readings, such as `MeanRSS`.
    pub fn is_average_signal(&self) -> bool {
        let is_signal = |word| role_named(word).is_some_and(|(role, _)| role == Role::Signal);
        AVERAGES.split(' ').any(|average| {
            self.key.strip_prefix(average).or(self.key.strip_suffix(average)).is_some_and(is_signal)
        })
    }

    /// The name without its final number.
    pub fn stem(&self) -> &str {
        stem(&self.key)
    }

    pub fn words(&self) -> &[String] {
        &self.words
    }

    pub fn is(&self, key: &str) -> bool {
        self.key == key
    }
}

fn stem(word: &str) -> &str {
    word.trim_end_matches(|c: char| c.is_ascii_digit())
}

fn is_numbered_access_point(word: &str) -> bool {
    stem(word).len() < word.len() && rank(TRANSMITTERS, stem(word)).is_some()
}

fn is_average(word: &str) -> bool {
    rank(AVERAGES, word).is_some()
}

fn is_quantity(word: &str) -> bool {
    let is_named = |word: &str| {
        rank(OTHER_QUANTITIES, word).is_some() || SENSORS.iter().any(|name| word.starts_with(name))
    };
    is_named(word) || word.strip_suffix(['x', 'y', 'z']).is_some_and(is_named)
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

impl std::str::FromStr for Role {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        Name::new(name).role().map(|(role, _)| role).ok_or_else(|| {
            let roles = NAMES.map(|(role, _)| role.to_string()).join(", ");
            Error::invalid(format!("{} is not one of {roles}", quoted(name)))
        })
    }
}
