//! What a column or a field can hold, and the usual names for it.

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
    /// Metres east and north since that device's last scan, in one cell such as `[1.5, -0.2]`.
    Moved,
    /// Those metres east, in a column of their own.
    MovedEast,
    /// And those north.
    MovedNorth,
    /// A scan's own id. It groups a long table's rows, and joins a table to its labels.
    Scan,
    /// What a split by group keeps together.
    Group,
    /// The access point of a long table's row.
    AccessPoint,
    /// The network name of a long table's row.
    Network,
    /// Strength in dBm: one access point's in a wide table, or the row's in a long one.
    Signal,
    /// Cells that name their access points themselves, such as `0c:11:22:33:44:55=-58`.
    Readings,
    /// The kind of radio of a long table's row, which tells cell towers apart.
    Radio,
    /// Milliseconds since a long table's row was heard.
    Age,
    /// Metres by which a position in degrees may be wrong.
    Accuracy,
    /// Milliseconds since that position was measured.
    PositionAge,
    /// Nothing of use.
    Ignore,
}

/// Each role's names, best first, without case or punctuation. The first is the role's own.
/// The five coordinates come first.
pub(crate) const NAMES: [(Role, &str); 25] = [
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
    (Role::Moved, "moved"),
    (Role::MovedEast, "movedeast movedx moveddx"),
    (Role::MovedNorth, "movednorth movedy moveddy"),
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
    (Role::Group, "group"),
    (Role::Network, "ssid essid network networkname"),
    (Role::Signal, "signal rssi rss dbm signalstrength signallevel strength rssivalue power"),
    (Role::Readings, "readings"),
    (Role::Radio, "radio radiotype type technology"),
    (Role::Age, "age scanage wifiscanage bluetoothscanage"),
    (Role::Accuracy, "accuracy accuracymeters locationaccuracy positionaccuracy gpsaccuracy"),
    (Role::PositionAge, "positionage locationage gpsage"),
    (Role::Ignore, "ignore"),
];

impl Role {
    /// Whether it says where, when or by whom a scan was taken.
    pub(crate) fn is_label(self) -> bool {
        use Role::*;
        matches!(self, X | Y | Z | Lat | Lon | Floor | Building | Place | Device | Time | Date)
            || self == Group
            || self.is_of_motion()
    }

    pub(crate) fn is_of_motion(self) -> bool {
        matches!(self, Self::Moved | Self::MovedEast | Self::MovedNorth)
    }

    /// Whether it says what a scan heard.
    pub(crate) fn is_of_readings(self) -> bool {
        matches!(self, Self::AccessPoint | Self::Signal | Self::Readings)
    }
}

impl std::fmt::Display for Role {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let names = NAMES.iter().find(|(role, _)| role == self);
        formatter.write_str(match self {
            Self::MovedEast => "moved_east",
            Self::MovedNorth => "moved_north",
            _ => names.and_then(|(_, names)| names.split(' ').next()).unwrap_or(""),
        })
    }
}
