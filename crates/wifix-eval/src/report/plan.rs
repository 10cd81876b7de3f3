//! An image of a floor, and where it lies.

use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use imagesize::ImageType;
use wifix_core::{Label, Location, Position};

use crate::names::{Area, axes};
use crate::{Error, Result};

/// A plan is doubted if it holds less than this share of the points that it lies under,
const FEW_INSIDE: f64 = 0.5;
/// or if they span less than this share of both its sides.
const SMALL_SPAN: f64 = 0.1;

/// A floor plan to draw under a map. The report embeds it.
#[derive(Debug, Clone)]
pub struct FloorPlan {
    image: Arc<[u8]>,
    media_type: &'static str,
    edges: [f64; 4],
    /// The floor that it shows; without one, every floor.
    pub floor: Option<Label>,
    /// The building that it shows; without one, every building.
    pub building: Option<Label>,
}

impl FloorPlan {
    /// The largest image that a report embeds.
    pub const MAX_BYTES: usize = 20_000_000;

    /// A PNG, JPEG, WebP or SVG image, for every floor.
    ///
    /// `edges` are its left, bottom, right and top in the survey's x and y, or in longitude and
    /// latitude. The map is drawn the way up that the image is.
    pub fn new(image: &[u8], edges: [f64; 4]) -> Result<Self> {
        if image.len() > Self::MAX_BYTES {
            return Err(Error::Plan("is over 20 MB".into()));
        }
        let has = |ending: &[u8]| image.windows(ending.len()).rev().any(|bytes| bytes == ending);
        let media_type = match imagesize::blob_size(image).and(imagesize::image_type(image)) {
            Ok(ImageType::Png) if has(b"IEND") => "image/png",
            Ok(ImageType::Jpeg) if has(&[0xff, 0xd9]) => "image/jpeg",
            Ok(ImageType::Webp) => "image/webp",
            Ok(_) => return Err(Error::Plan("is cut short".into())),
            _ if is_svg(image) => "image/svg+xml",
            _ => return Err(Error::Plan("is not a PNG, JPEG, WebP or SVG image".into())),
        };
        let [left, bottom, right, top] = edges;
        if !edges.iter().all(|edge| edge.abs() < 1e12) || left == right || bottom == top {
            return Err(Error::Plan("needs finite edges that enclose an area".into()));
        }
        Ok(Self { image: image.into(), media_type, edges, floor: None, building: None })
    }

    /// The bytes of the image.
    pub fn image(&self) -> &Arc<[u8]> {
        &self.image
    }

    /// Such as `image/png`.
    pub fn media_type(&self) -> &'static str {
        self.media_type
    }

    /// Its left, bottom, right and top.
    pub fn edges(&self) -> [f64; 4] {
        self.edges
    }

    pub(super) fn data_url(&self) -> String {
        format!("data:{};base64,{}", self.media_type, STANDARD.encode(&self.image))
    }

    /// Refuses a plan that lies under none of these locations, and warns of one that fits badly.
    pub fn check(&self, locations: &[Location]) -> Result<Option<String>> {
        let shown = locations.iter().filter(|location| self.shows(&Area::level(location)));
        let positions = Vec::from_iter(shown.filter_map(|location| location.position));
        if positions.is_empty() {
            return Err(Error::Plan("matches no floor that has coordinates".into()));
        }
        let [xs, ys] = [0, 1].map(|axis| {
            let along = positions.iter().map(|&position| axes(position)[axis]);
            [along.clone().fold(f64::MAX, f64::min), along.fold(f64::MIN, f64::max)]
        });
        let [left, bottom, right, top] = self.edges;
        let digits = if matches!(positions[0], Position::Metres { .. }) { 1 } else { 6 };
        let extent = [xs[0], ys[0], xs[1], ys[1]].map(|edge| format!("{edge:.digits$}")).join(",");
        let doubt = |fault: &str| {
            format!("at {left},{bottom},{right},{top} {fault}, which lie within {extent}")
        };
        let inside = positions.iter().filter(|&&position| self.holds(position)).count();
        let span = f64::max(
            (xs[1] - xs[0]) / (right - left).abs(),
            (ys[1] - ys[0]) / (top - bottom).abs(),
        );
        let fault = match inside as f64 / positions.len() as f64 {
            0.0 => return Err(Error::Plan(doubt("holds none of the points"))),
            share if share < FEW_INSIDE => {
                format!("holds only {inside} of the {} points", positions.len())
            }
            _ if span < SMALL_SPAN => "is over ten times as large as the points".into(),
            _ => return Ok(None),
        };
        Ok(Some(format!("the floor plan {}; check its edges", doubt(&fault))))
    }

    pub(super) fn shows(&self, level: &Area) -> bool {
        let [building, floor, _] = level.labels();
        let admits = |ours: &Option<Label>, theirs| ours.is_none() || ours.as_ref() == theirs;
        admits(&self.building, building) && admits(&self.floor, floor)
    }

    pub(super) fn holds(&self, position: Position) -> bool {
        let ([left, bottom, right, top], [x, y]) = (self.edges, axes(position));
        (x - left) * (right - x) >= 0.0 && (y - bottom) * (top - y) >= 0.0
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

/// A browser shows only well-formed XML whose root is `svg` in SVG's namespace.
fn is_svg(image: &[u8]) -> bool {
    let options = roxmltree::ParsingOptions { allow_dtd: true, ..Default::default() };
    let text = String::from_utf8_lossy(image);
    roxmltree::Document::parse_with_options(&text, options)
        .is_ok_and(|it| it.root_element().has_tag_name(("http://www.w3.org/2000/svg", "svg")))
}
