//! One scan, and what a surveyor may record about it.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

/// The one spelling under which an access point is matched.
///
/// A BSSID becomes lower case with colons. Any other name is trimmed and put in lower case.
pub fn access_point_id(name: &str) -> String {
    let name = name.trim().to_lowercase();
    // The service spells every reading of every request, and nearly all need no more than this.
    let is_bssid_letter = |byte: u8| byte.is_ascii_hexdigit() || b":-. ".contains(&byte);
    let is_spelt = name.len() == 17
        && name.bytes().enumerate().all(|(index, byte)| (byte == b':') == (index % 3 == 2));
    if is_spelt || !name.bytes().all(is_bssid_letter) {
        return name;
    }
    let groups: Vec<&str> = name.split([':', '-', '.', ' ']).collect();
    // Some tools drop the leading zero of an octet.
    let is_octets = groups.len() == 6 && groups.iter().all(|group| (1..=2).contains(&group.len()));
    let digits = groups.concat();
    if is_octets {
        groups.iter().map(|octet| format!("{octet:0>2}")).collect::<Vec<_>>().join(":")
    } else if digits.len() == 12 {
        (0..6).map(|octet| &digits[2 * octet..][..2]).collect::<Vec<_>>().join(":")
    } else {
        name
    }
}

/// The name of a floor, building, place or device.
///
/// It prints as it was written. It compares without regard to letter case, full-width letters, curly
/// apostrophes or a final full stop, and `2.0` and `02` equal `2`.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Label(Arc<str>);

impl Label {
    /// The text as it was written.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The one spelling of all the labels that equal it.
    pub fn canonical(&self) -> String {
        self.key().collect()
    }

    fn key(&self) -> impl Iterator<Item = char> {
        let text = self.0.trim().trim_end_matches('.');
        let whole = text.split_once('.').filter(|(whole, fraction)| {
            whole.parse::<i64>().is_ok() && fraction.bytes().all(|digit| digit == b'0')
        });
        let text = whole.map_or(text, |(whole, _)| whole);
        let is_padded = text.starts_with('0') && text.bytes().all(|byte| byte.is_ascii_digit());
        let zeros =
            if is_padded { text.find(|digit| digit != '0').unwrap_or(text.len() - 1) } else { 0 };
        let narrow = |letter: char| match letter {
            '！'..='～' => char::from((u32::from(letter) - u32::from('！')) as u8 + b'!'),
            '‘' | '’' => '\'',
            _ => letter,
        };
        text[zeros..].chars().map(narrow).flat_map(char::to_lowercase)
    }
}

impl<T: AsRef<str>> From<T> for Label {
    fn from(text: T) -> Self {
        Self(text.as_ref().into())
    }
}

impl std::fmt::Display for Label {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.pad(&self.0)
    }
}

impl PartialEq for Label {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Label {}

impl PartialOrd for Label {
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Label {
    fn cmp(&self, other: &Self) -> std::cmp::Ordering {
        if self.0 == other.0 { std::cmp::Ordering::Equal } else { self.key().cmp(other.key()) }
    }
}

/// Where on a floor, or on the Earth.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Position {
    /// A flat frame of the surveyor's choosing.
    Metres {
        /// Along the first axis.
        x: f64,
        /// Along the second axis.
        y: f64,
    },
    /// Latitude and longitude.
    Degrees {
        /// North of the equator.
        lat: f64,
        /// East of Greenwich.
        lon: f64,
    },
}

/// What is known about a scan besides its readings. A scan to locate needs none of it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Labels {
    /// Its coordinates.
    pub position: Option<Position>,
    /// Its floor.
    pub floor: Option<Label>,
    /// Its building.
    pub building: Option<Label>,
    /// Its room or other named place.
    pub place: Option<Label>,
    /// The device that took it.
    pub device: Option<Label>,
    /// When it was taken, in seconds since 1970.
    pub time: Option<f64>,
    /// Metres east and north since that device's last scan, by its step counter or odometry.
    pub moved: Option<[f32; 2]>,
    /// Its id in its user's own file.
    pub id: Option<Label>,
    /// What it is held out with by [`Split::Group`](crate::Split::Group), such as a day or a route.
    pub group: Option<Label>,
}

impl Labels {
    /// Labels with coordinates in metres and nothing else.
    pub fn at(x: f64, y: f64) -> Self {
        Self { position: Some(Position::Metres { x, y }), ..Self::default() }
    }

    /// Labels with a place name and nothing else.
    pub fn place(name: &str) -> Self {
        Self { place: Some(name.into()), ..Self::default() }
    }
}

/// What one device heard at one moment. An access point that was not heard is absent.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Scan {
    /// Strength in dBm by access point.
    pub readings: BTreeMap<String, f32>,
    /// What else is known.
    pub labels: Labels,
}

impl Scan {
    /// An unlabelled scan. An access point named twice keeps its stronger reading.
    pub fn new<N: AsRef<str>>(heard: impl IntoIterator<Item = (N, f32)>) -> Self {
        let mut readings = BTreeMap::new();
        for (name, dbm) in heard {
            let strongest = readings.entry(access_point_id(name.as_ref())).or_insert(dbm);
            *strongest = dbm.max(*strongest);
        }
        Self { readings, labels: Labels::default() }
    }

    /// The same readings with these labels.
    pub fn with(self, labels: Labels) -> Self {
        Self { labels, ..self }
    }
}
