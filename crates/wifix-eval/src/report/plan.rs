//! An image of a floor, and where it lies.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use wifix_core::{Label, Position};

use crate::names::Area;
use crate::{Error, Result};

/// A floor plan to draw under a map. The report embeds it.
#[derive(Debug, Clone)]
pub struct FloorPlan {
    pub(super) data_url: String,
    edges: [f64; 4],
    /// The floor that it shows; without one, every floor.
    pub floor: Option<Label>,
    /// The building that it shows; without one, every building.
    pub building: Option<Label>,
}

impl FloorPlan {
    /// The largest image that a report embeds.
    pub const MAX_BYTES: usize = 20_000_000;

    /// An image of the type that its file `extension` names, for every floor.
    ///
    /// `edges` are its left, bottom, right and top in the survey's x and y, or in longitude and
    /// latitude. The map is drawn the way up that the image is.
    pub fn new(image: &[u8], extension: &str, edges: [f64; 4]) -> Result<Self> {
        let kind = match extension.to_lowercase().as_str() {
            "png" => "png",
            "jpg" | "jpeg" => "jpeg",
            "webp" => "webp",
            "svg" => "svg+xml",
            _ => return Err(Error::Plan("must be a .png, .jpg, .webp or .svg file".into())),
        };
        if image.is_empty() || image.len() > Self::MAX_BYTES {
            return Err(Error::Plan("must be neither empty nor over 20 MB".into()));
        }
        let [left, bottom, right, top] = edges;
        if !edges.iter().all(|edge| edge.abs() < 1e12) || left == right || bottom == top {
            return Err(Error::Plan("needs finite edges that enclose an area".into()));
        }
        let data_url = format!("data:image/{kind};base64,{}", STANDARD.encode(image));
        Ok(Self { data_url, edges, floor: None, building: None })
    }

    pub(super) fn shows(&self, level: &Area) -> bool {
        let [building, floor, _] = level.labels();
        let admits = |ours: &Option<Label>, theirs| ours.is_none() || ours.as_ref() == theirs;
        admits(&self.building, building) && admits(&self.floor, floor)
    }

    /// The image's top left and bottom right corners, in metres from `origin`.
    pub(super) fn corners(&self, origin: Position) -> Option<[[f64; 2]; 2]> {
        let [left, bottom, right, top] = self.edges;
        let corner = |x, y| match origin {
            Position::Metres { .. } => Position::Metres { x, y }.offset_from(origin),
            Position::Degrees { .. } => Position::Degrees { lat: y, lon: x }.offset_from(origin),
        };
        Some([corner(left, top)?, corner(right, bottom)?])
    }
}
