//! Fixes as a polars `DataFrame`.

use polars::prelude::{Column, DataFrame};
use wifix_core::{Fix, FixRecord};

use crate::error::{Result, decode};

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
