//! Fixes and labels as a polars `DataFrame`.

use polars::prelude::{Column, DataFrame};
use wifix_core::{Fix, FixRecord, Label, Labels};

use crate::error::{Result, decode};
use crate::write::coordinate_cells;

/// One row for each fix, with the columns of `wifix locate`. A cell that does not apply is null.
///
/// An `unknown` fix shows only its status, unless `best_guess` is set.
pub fn fixes_to_frame(fixes: &[Fix], best_guess: bool) -> Result<DataFrame> {
    let records = (1..).zip(fixes).map(|(scan, fix)| FixRecord::new(scan, fix, best_guess));
    let records = Vec::from_iter(records);
    let numbers = |name: &str, field: fn(&FixRecord) -> Option<f64>| {
        Column::new(name.into(), Vec::from_iter(records.iter().map(field)))
    };
    let texts = |name: &str, field: for<'a> fn(&FixRecord<'a>) -> Option<&'a str>| {
        Column::new(name.into(), Vec::from_iter(records.iter().map(field)))
    };
    let columns = vec![
        Column::new("scan".into(), Vec::from_iter(1..=fixes.len() as u64)),
        texts("status", |fix| Some(fix.status)),
        numbers("x", |fix| fix.x),
        numbers("y", |fix| fix.y),
        numbers("lat", |fix| fix.lat),
        numbers("lon", |fix| fix.lon),
        texts("floor", |fix| fix.floor),
        texts("building", |fix| fix.building),
        texts("place", |fix| fix.place),
        numbers("confidence", |fix| fix.confidence),
        numbers("radius", |fix| fix.radius),
    ];
    decode("a table", || DataFrame::new(fixes.len(), columns))
}

/// One row for each scan, with a column for each label that some scan has.
pub fn labels_to_frame(labels: &[Labels]) -> Result<DataFrame> {
    let numbers = |name: &str, field: &dyn Fn(&Labels) -> Option<f64>| {
        Column::new(name.into(), Vec::from_iter(labels.iter().map(field)))
    };
    let texts = |name: &str, field: fn(&Labels) -> &Option<Label>| {
        let cells = labels.iter().map(|it| field(it).as_ref().map(Label::as_str));
        Column::new(name.into(), Vec::from_iter(cells))
    };
    let coordinate = |(axis, name): (usize, &str)| numbers(name, &|it| coordinate_cells(it)[axis]);
    let mut columns =
        Vec::from_iter(["x", "y", "lat", "lon"].into_iter().enumerate().map(coordinate));
    columns.extend([
        texts("floor", |it| &it.floor),
        texts("building", |it| &it.building),
        texts("place", |it| &it.place),
        texts("device", |it| &it.device),
        numbers("time", &|it| it.time),
        numbers("moved_east", &|it| Some(it.moved?[0].into())),
        numbers("moved_north", &|it| Some(it.moved?[1].into())),
        texts("group", |it| &it.group),
        texts("id", |it| &it.id),
    ]);
    columns.retain(|column| column.null_count() < column.len());
    decode("a table", || DataFrame::new(labels.len(), columns))
}
