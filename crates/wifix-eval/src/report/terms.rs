//! The words that a page must explain, since its reader may have nothing else.

use maud::html;

use crate::Page;

/// A term, the text by which a page is known to use it, and its meaning.
const TERMS: [(&str, &str, &str); 13] = [
    ("Scan", "Scans", "The strengths of the access points that one device heard at one moment."),
    ("Fix", "fix", "Where a scan is said to have been taken."),
    (
        "Error",
        " error",
        "The horizontal distance from a fix to the true position, even on a wrong floor.",
    ),
    (
        "Percentile",
        "percentile",
        "The error that this share of the fixes stay within. The median is the 50th.",
    ),
    ("RMSE", "RMSE", "The root of the mean squared error. Large errors count for more in it."),
    (
        "EvAAL error",
        "EvAAL",
        "The error plus 4 m for each floor of difference and 50 m for a wrong building, after \
         the EvAAL positioning contest.",
    ),
    (
        "Radius",
        "adius",
        "The distance that a fix gives for itself, within which 95% of such scans should have \
         been taken.",
    ),
    (
        "Coverage, or within radius",
        "Within radius",
        "The share of scans that were within their own radius. It should be near 95%.",
    ),
    (
        "Tightest and widest quarter",
        "quarter",
        "The quarter of the fixes with the smallest radius, and with the largest. The first \
         should err less.",
    ),
    (
        "Confidence",
        "onfidence",
        "The chance that a fix gives itself of being wholly right: in the right building, floor \
         and place, and within its radius.",
    ),
    (
        "Unknown",
        "Unknown",
        "A scan that is unlike anything in the survey. A user gets no location for it, but its \
         best guess is scored if there is one.",
    ),
    (
        "No signal",
        "o signal",
        "A scan that heard no access point of the survey. It has no fix and no error, and is a \
         miss in every share.",
    ),
    (
        "Interval",
        "interval",
        "The range in which a figure would probably lie on other scans of the same kind, at 95% \
         confidence. If that of a difference holds 0, it is too close to call.",
    ),
];

/// The terms that the page has used so far.
pub(super) fn section(page: Page) -> Page {
    let used = Vec::from_iter(TERMS.iter().filter(|term| page.has(term.1)));
    page.heading("Terms").markup(html! { dl.card.terms {
        @for (term, _, meaning) in used { div { dt { (term) } dd { (meaning) } } }
    } })
}
