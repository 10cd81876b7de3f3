//! The results as text, as one HTML page, and as Markdown.

use std::fmt;
use std::path::Path;

use anyhow::Result;
use wifix::eval::{Page, Table};

use super::Paper;

const TITLE: &str = "Reproducing the two papers";
const INTRODUCTION: &str = "Each row sets a paper's figure beside the mean and variance of ours \
    under that paper's protocol, and beside the same models' mean on the site's official test \
    scans. Neither paper's headline accuracy reproduces on public data. The official column is the \
    one that says what to expect in use.";
const USAGE: &str = "```sh
cargo xtask reproduce                # fetches the surveys, writes target/reproduce/report.html
cargo xtask reproduce area-table-5   # one experiment; each heading below has its name
cargo xtask reproduce --runs 10      # finished runs are cached until the program changes
cargo xtask reproduce --quick        # everything, small
cargo xtask reproduce --docs         # also rewrites this page
```

A whole run takes about 23 minutes on two AMD Zen 3 cores.";

/// What one experiment found.
#[derive(Default)]
pub struct Section {
    name: &'static str,
    title: String,
    blocks: Vec<Block>,
}

enum Block {
    Text(String),
    Table(Table),
    Plot(String),
}

impl Section {
    pub fn new(title: &str) -> Self {
        Self { title: title.into(), ..Self::default() }
    }

    pub fn named(self, name: &'static str) -> Self {
        Self { name, ..self }
    }

    pub fn text(self, text: impl Into<String>) -> Self {
        self.with(Block::Text(text.into()))
    }

    pub fn table(self, table: Table) -> Self {
        self.with(Block::Table(table))
    }

    pub fn plot(self, svg: String) -> Self {
        self.with(Block::Plot(svg))
    }

    fn with(mut self, block: Block) -> Self {
        self.blocks.push(block);
        self
    }
}

impl fmt::Display for Section {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(formatter, "== {} ({})", self.title, self.name)?;
        self.blocks.iter().try_for_each(|block| match block {
            Block::Text(text) => writeln!(formatter, "\n{text}"),
            Block::Table(table) => writeln!(formatter, "\n{table}"),
            Block::Plot(_) => Ok(()),
        })
    }
}

/// Every result, by paper.
#[derive(Default)]
pub struct Document {
    /// How the figures were made.
    pub method: String,
    papers: Vec<(&'static Paper, Vec<Section>)>,
}

impl Document {
    pub fn add_paper(&mut self, paper: &'static Paper, sections: Vec<Section>) {
        if !sections.is_empty() {
            self.papers.push((paper, sections));
        }
    }

    pub fn write_html(&self, path: &Path) -> Result<()> {
        let mut page = Page::new(TITLE).text(INTRODUCTION).text(&self.method);
        for (paper, sections) in &self.papers {
            page = paper.protocol.iter().fold(page.heading(paper.title), Page::text);
            for section in sections {
                page = section.blocks.iter().fold(page.heading(&section.title), |page, block| {
                    match block {
                        Block::Text(text) => page.text(text),
                        Block::Table(table) => page.table(table),
                        Block::Plot(svg) => page.plot(svg),
                    }
                });
            }
        }
        write(path, &page.finish())
    }

    pub fn write_markdown(&self, docs: &Path) -> Result<()> {
        let mut parts =
            vec![format!("# {TITLE}"), INTRODUCTION.into(), USAGE.into(), self.method.clone()];
        for (paper, sections) in &self.papers {
            parts.push(format!("## {}", paper.title));
            parts.extend(paper.protocol.iter().map(|text| text.to_string()));
            for Section { name, title, blocks } in sections {
                parts.push(format!("### {title} (`{name}`)"));
                let mut plots = 0;
                for block in blocks {
                    parts.push(match block {
                        Block::Text(text) => text.clone(),
                        Block::Table(table) => table.markdown(),
                        Block::Plot(svg) => {
                            plots += 1;
                            let image = format!("images/reproduction/{name}-{plots}.svg");
                            write_whole(&docs.join(&image), svg.as_bytes())?;
                            format!("![{title}]({image})")
                        }
                    });
                }
            }
        }
        write(&docs.join("reproduction.md"), &(parts.join("\n\n") + "\n"))
    }
}

fn write_whole(path: &Path, bytes: &[u8]) -> Result<()> {
    path.parent().map(std::fs::create_dir_all).transpose()?;
    Ok(wifix::write_whole(path, bytes)?)
}

fn write(path: &Path, text: &str) -> Result<()> {
    write_whole(path, text.as_bytes())?;
    println!("Wrote {}", path.display());
    Ok(())
}
