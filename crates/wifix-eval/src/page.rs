//! One HTML page that needs nothing but itself.

use maud::{Markup, PreEscaped, html};

use crate::Table;
use crate::format::one_line;

/// A builder for a self-contained page with no scripts. All text given to it is escaped.
///
/// ```
/// use wifix_eval::{Page, plot};
///
/// let errors = [("knn".to_owned(), 6.5), ("forest".to_owned(), 8.1)];
/// let html = Page::new("Results")
///     .heading("Accuracy")
///     .text("Lower is better.")
///     .plot(plot::bars("Mean error", "metres", &errors))
///     .finish();
/// assert!(html.contains("<h2>Accuracy</h2>"));
/// ```
#[derive(Debug, Clone)]
#[must_use]
pub struct Page {
    title: String,
    body: String,
}

impl Page {
    /// How every page starts, which tells a report from other files. Its policy lets the page load
    /// nothing and run nothing, whatever ends up in it.
    pub const OPENING: &str = concat!(
        r#"<!DOCTYPE html><html lang="en"><head><meta charset="utf-8">"#,
        r#"<meta name="viewport" content="width=device-width, initial-scale=1">"#,
        r#"<meta http-equiv="Content-Security-Policy" "#,
        r#"content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">"#,
    );

    /// An empty page under this title.
    pub fn new(title: impl AsRef<str>) -> Self {
        Self { title: one_line(title.as_ref()), body: String::new() }
    }

    /// Starts a section.
    pub fn heading(self, heading: impl AsRef<str>) -> Self {
        self.markup(html! { h2 { (one_line(heading.as_ref())) } })
    }

    /// Adds a paragraph.
    pub fn text(self, text: impl AsRef<str>) -> Self {
        self.markup(html! { p { (one_line(text.as_ref())) } })
    }

    /// Adds a table.
    pub fn table(self, table: &Table) -> Self {
        // The style sheet cannot count columns, so it is told how much room they need.
        let room = format!("font-size: {}px", 10 * table.header.len());
        self.markup(html! { div.card.table style=(room) { (PreEscaped(table.html())) } })
    }

    /// Adds an SVG from [`plot`](crate::plot), as it is. Plots in a row sit two abreast.
    pub fn plot(self, svg: impl AsRef<str>) -> Self {
        self.markup(html! { figure.card.half { (PreEscaped(svg.as_ref())) } })
    }

    pub(crate) fn has(&self, text: &str) -> bool {
        self.body.contains(text)
    }

    pub(crate) fn markup(mut self, markup: Markup) -> Self {
        self.body.push_str(&markup.0);
        self
    }

    /// The whole document.
    pub fn finish(self) -> String {
        let rest = html! {
            title { (self.title) }
            style { (PreEscaped(include_str!("page.css"))) }
            (PreEscaped("</head>"))
            body { main { h1 { (self.title) } (PreEscaped(self.body)) } }
        };
        format!("{}{}</html>", Self::OPENING, rest.0)
    }
}
