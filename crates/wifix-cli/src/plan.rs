//! A floor plan, as an option gives it.

use anyhow::{Result, bail};
use wifix::Label;
use wifix::eval::FloorPlan;
use wifix_survey::read_image;

pub const SHAPE: &str = "IMAGE@LEFT,BOTTOM,RIGHT,TOP[,FLOOR[,BUILDING]]";

pub fn read(text: &str) -> Result<FloorPlan> {
    let (path, place) = text.rsplit_once('@').unwrap_or_default();
    let parts: Vec<&str> = place.splitn(6, ',').map(str::trim).collect();
    let numbers = parts.iter().take(4).filter_map(|edge| edge.parse().ok());
    let Ok(edges) = Vec::from_iter(numbers).try_into() else {
        bail!(
            "expected an image, `@` and the four numbers of its edges, such as plan.png@0,0,40,25"
        );
    };
    let mut plan = FloorPlan::new(&read_image(path.as_ref())?, edges)?;
    [plan.floor, plan.building] =
        [4, 5].map(|part| parts.get(part).filter(|name| !name.is_empty()).map(Label::from));
    Ok(plan)
}
