//! Which columns are the position, and whether it is in metres or in degrees.

use super::columns::Columns;
use crate::error::{Error, Result};
use crate::notes::Notes;
use crate::role::Role::{self, *};
use crate::value::cell::decimals;

/// No site is this many degrees across: it is over 200 km.
const WIDEST_SITE: f64 = 2.0;
/// So many scans are not all taken at points that are a kilometre apart.
const MANY_ROWS: usize = 100;

impl Columns<'_> {
    /// The roles of the two coordinates, east first, and whether the options gave one.
    pub fn axes(&self) -> ([Role; 2], bool) {
        let is_given = |axes: [Role; 2]| axes.iter().any(|&axis| self.column(axis).is_some());
        let has = |axes: [Role; 2]| {
            axes.iter().all(|&axis| self.best(axis).is_some_and(|column| self.is_filled(column)))
        };
        let (degrees_given, metres_given) = (is_given([Lon, Lat]), is_given([X, Y]));
        let is_degrees = degrees_given || has([Lon, Lat]) && !has([X, Y]) && !metres_given;
        (if is_degrees { [Lon, Lat] } else { [X, Y] }, degrees_given || metres_given)
    }

    pub fn check_position(
        &mut self,
        axes: [Role; 2],
        is_given: bool,
        notes: &mut Notes,
    ) -> Result<()> {
        let (only, missing) = match axes.map(|axis| self.column(axis)) {
            [Some(east), Some(north)] if !is_given && axes[0] == Lon => {
                return self.check_degrees([east, north], notes);
            }
            [Some(east), None] => (east, axes[1]),
            [None, Some(north)] => (north, axes[0]),
            _ => return Ok(()),
        };
        if is_given || self.best(Place).is_none() {
            return Err(Error::invalid(format!(
                "column {} has no second coordinate; name it with --column {missing}=NAME, or \
                 leave this one out with {}",
                self.head.describe(only),
                self.advice([(Ignore, only)])
            )));
        }
        self.give(only, Ignore);
        Ok(())
    }

    /// A column's median, the range of most of its numbers, and their most decimals.
    fn spread(&self, column: usize) -> (f64, f64, i32) {
        let mut values = self.numbers(column);
        values.sort_by(f64::total_cmp);
        let decile = |n: usize| values.get(values.len() * n / 10).copied().unwrap_or(0.0);
        (decile(5), decile(9) - decile(1), values.iter().map(|&it| decimals(it)).max().unwrap_or(0))
    }

    pub fn is_like_degrees(&self, column: usize) -> bool {
        let (middle, span, decimals) = self.spread(column);
        middle.abs() <= 180.0 && span < WIDEST_SITE.min(middle.abs() / 10.0) && decimals >= 3
    }

    /// Columns called latitude and longitude often hold metres.
    fn check_degrees(&mut self, axes: [usize; 2], notes: &mut Notes) -> Result<()> {
        let [east, north] = axes.map(|column| self.spread(column));
        let is_on_globe = east.0.abs() <= 360.0 && north.0.abs() <= 90.0;
        let (span, decimals) = (east.1.max(north.1), east.2.max(north.2));
        // Data sets that copy UJIIndoorLoc's columns copy its use of these two names as well.
        let is_like_uji =
            self.names.iter().any(|name| name.is("spaceid") || name.is("relativeposition"));
        // A hundredth of a degree is a kilometre.
        let (is_coarse, is_wide) = (decimals <= 2, span > WIDEST_SITE);
        let names =
            format!("columns {} and {}", self.head.describe(axes[0]), self.head.describe(axes[1]));
        if !is_on_globe
            || decimals == 0 && span > 0.0
            || is_coarse && is_wide
            || is_like_uji && (is_coarse || is_wide)
        {
            self.give(axes[0], X);
            self.give(axes[1], Y);
            notes.remark(format!("{names} cannot be a site's degrees, so they are read as metres"));
        } else if is_wide || is_coarse && self.sample.len() >= MANY_ROWS {
            return Err(Error::invalid(format!(
                "as degrees, {names} would {}; say which they are with {} (metres) or {} (degrees)",
                if is_wide {
                    "span hundreds of kilometres"
                } else {
                    "be exact to a kilometre only"
                },
                self.advice([X, Y].into_iter().zip(axes)),
                self.advice([Lon, Lat].into_iter().zip(axes)),
            )));
        }
        Ok(())
    }
}
