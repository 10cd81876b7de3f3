//! The list of an inspection's faults.

use maud::{Markup, html};

use crate::Fault;
use crate::format::shortened;

/// This many cases are in sight, and more are a click away.
const SHOWN: usize = 8;
const MOST_LISTED: usize = 2000;
const LONGEST_CASE: usize = 300;

pub(super) fn list(faults: &[Fault]) -> Markup {
    html! {
        @if faults.is_empty() { p { "No faults found." } }
        @for fault in faults {
            @let count = fault.cases.len();
            section.card.half.fault {
                h3 { (fault.heading()) }
                (cases(fault, 0..count.min(SHOWN)))
                @if count > SHOWN { details {
                    summary { "and " (count - SHOWN) " more" }
                    (cases(fault, SHOWN..count.min(MOST_LISTED)))
                    @if count > MOST_LISTED { p { code { "--json" } " lists the rest." } }
                } }
                @if let Some(numbers) = fault.scan_numbers().filter(|_| count > SHOWN) { p.numbers { (numbers) } }
                p { (fault.advice) }
            }
        }
    }
}

fn cases(fault: &Fault, range: std::ops::Range<usize>) -> Markup {
    html! { ul { @for case in range {
        li { b { (fault.kind.letter()) (case + 1) } " " (shortened(&fault.cases[case], LONGEST_CASE)) }
    } } }
}
