use proptest::prelude::*;
use wifix_eval::{Page, Table, plot};

use crate::{MARKUP, assert_stays_text, seeded};

#[test]
fn a_table_aligns_figures_to_the_right() {
    let mut table = Table::new(["Room", "Scans"]);
    table.push(["café|bar", "7"]);
    table.push(["hall"]);
    assert_eq!(table.to_string(), "Room      Scans\n--------  -----\ncafé|bar      7\nhall");
    assert_eq!(
        table.markdown(),
        "| Room | Scans |\n| --- | --: |\n| café\\|bar | 7 |\n| hall |  |"
    );
    assert!(table.html().contains(">café|bar</td><td class=\"figure\""));
}

#[test]
fn names_stay_text_in_tables_and_plots() {
    let mut table = Table::new([MARKUP]);
    table.push([MARKUP]);
    assert_eq!(table.to_string().lines().count(), 3);
    assert!(table.markdown().contains("\\<script\\>"));
    let line = (MARKUP.to_owned(), vec![(0.0, 1.0), (1.0, 2.0)]);
    let lines = plot::lines(MARKUP, MARKUP, MARKUP, &[line.clone(), line]);
    let bars = plot::bars(MARKUP, MARKUP, &[(MARKUP.into(), 1.0)]);
    let page = Page::new(MARKUP).heading(MARKUP).text(MARKUP).table(&table).plot(&lines).finish();
    [table.html(), lines, bars, page].iter().for_each(|document| assert_stays_text(document));
}

#[test]
fn plots_show_their_series_and_values() {
    let series = ["ours", "theirs"].map(|name| (name.to_owned(), vec![(0.0, 1.0), (9.0, 2.0)]));
    let lines = plot::lines("Loss", "epoch", "nats", &series);
    assert!(["Loss", "epoch", "nats", "ours", "theirs"].iter().all(|text| lines.contains(text)));
    let bars = plot::bars("Error", "m", &[("knn".into(), 6.5432), ("broken".into(), f64::NAN)]);
    assert!(bars.contains("\n6.54\n") && !bars.contains("broken"));
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn any_numbers_give_a_small_plot(
        points in prop::collection::vec((prop::num::f64::ANY, prop_oneof![prop::num::f64::ANY, 4e6..4.000001e6]), 0..4),
    ) {
        let named: Vec<_> = points.iter().map(|point| (String::new(), point.1)).collect();
        for svg in [plot::bars("", "", &named), plot::lines("", "", "", &[(String::new(), points)])] {
            prop_assert!(svg.starts_with("<svg") && svg.ends_with("</svg>\n") && svg.len() < 20_000);
        }
    }
}
