//! `.xlsx` and `.ods` workbooks.

use std::io::{Cursor, Write};

use wifix_core::Labels;
use wifix_ingest::ReadOptions;
use zip::write::SimpleFileOptions;

use crate::*;

const SURVEY: &str = "Survey of May\n\nx,y,room,p,q\n1.5,2,hall,-40,\n3,4,\"den\",-60.5,-70\n";

/// The name and the text of each file in a workbook.
pub type Members = Vec<(String, String)>;

pub fn zipped(members: &[(String, impl AsRef<[u8]>)]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in members {
        zip.start_file(name, SimpleFileOptions::default()).unwrap();
        zip.write_all(text.as_ref()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// Each line of a table as `row` wraps it, and each cell as `cell` writes it.
fn grid(table: &str, row: &str, cell: impl Fn(&str, String) -> String) -> String {
    let line = |(number, line): (usize, &str)| {
        let cells = ('A'..).zip(line.split(',').map(|cell| cell.trim_matches('"')));
        let cells = cells.map(|(letter, text)| cell(text, format!("{letter}{}", number + 1)));
        format!("<{row}>{}</{row}>", String::from_iter(cells))
    };
    table.lines().enumerate().map(line).collect()
}

/// A cell that starts with `@` is a date, given as its serial day.
pub fn xlsx(sheets: &[(&str, &str)]) -> Members {
    let cell = |text: &str, at: String| match (text.strip_prefix('@'), text.parse::<f64>()) {
        _ if text.is_empty() => String::new(),
        (Some(days), _) => format!(r#"<c r="{at}" s="1"><v>{days}</v></c>"#),
        (_, Ok(_)) => format!(r#"<c r="{at}"><v>{text}</v></c>"#),
        _ => format!(r#"<c r="{at}" t="inlineStr"><is><t>{text}</t></is></c>"#),
    };
    let kind = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let (mut members, mut names, mut links) = (Members::new(), String::new(), String::new());
    for (id, (name, table)) in sheets.iter().enumerate() {
        names += &format!(r#"<sheet name="{name}" sheetId="{id}" r:id="s{id}"/>"#);
        links += &format!(
            r#"<Relationship Id="s{id}" Type="{kind}/worksheet" Target="worksheets/{id}.xml"/>"#
        );
        let rows = grid(table, "row", cell);
        let sheet = format!("<worksheet><sheetData>{rows}</sheetData></worksheet>");
        members.push((format!("xl/worksheets/{id}.xml"), sheet));
    }
    let root =
        format!(r#"<Relationship Id="w" Type="{kind}/officeDocument" Target="xl/workbook.xml"/>"#);
    let styles =
        r#"<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="22"/></cellXfs></styleSheet>"#;
    let others = [
        ("_rels/.rels", format!("<Relationships>{root}</Relationships>")),
        (
            "xl/workbook.xml",
            format!(r#"<workbook xmlns:r="{kind}"><sheets>{names}</sheets></workbook>"#),
        ),
        ("xl/_rels/workbook.xml.rels", format!("<Relationships>{links}</Relationships>")),
        ("xl/styles.xml", styles.into()),
    ];
    members.extend(others.map(|(name, text)| (name.into(), text)));
    members
}

pub fn ods(sheets: &[(&str, &str)]) -> Members {
    let cell = |text: &str, _| match text.parse::<f64>() {
        _ if text.is_empty() => "<table:table-cell/>".into(),
        Ok(_) => format!(r#"<table:table-cell office:value-type="float" office:value="{text}"/>"#),
        _ => format!(
            r#"<table:table-cell office:value-type="string"><text:p>{text}</text:p></table:table-cell>"#
        ),
    };
    let sheet = |(name, table): &(&str, &str)| {
        let rows = grid(table, "table:table-row", cell);
        format!(r#"<table:table table:name="{name}">{rows}</table:table>"#)
    };
    let content = String::from_iter(sheets.iter().map(sheet));
    let members = [
        ("content.xml", format!("<office:spreadsheet>{content}</office:spreadsheet>")),
        ("mimetype", "application/vnd.oasis.opendocument.spreadsheet".into()),
        ("META-INF/manifest.xml", "<manifest:manifest/>".into()),
    ];
    members.map(|(name, text)| (name.into(), text)).into()
}

fn of_sheet(name: &str) -> ReadOptions {
    ReadOptions { sheet: Some(name.into()), ..ReadOptions::default() }
}

#[test]
fn a_sheet_gives_what_its_csv_gives() {
    let others =
        [("Notes", "Taken in May"), ("Routers", "ap,x,y\np,-20,4\nq,-31,7"), ("Blank", "")];
    for book in [xlsx, ods] {
        assert_eq!(scans(zipped(&book(&[("May", SURVEY)]))), scans(SURVEY));
        let among_others = zipped(&book(&[&others[..], &[("May", SURVEY)]].concat()));
        assert_eq!(scans(among_others), scans(SURVEY));
    }
}

#[test]
fn several_sheets_with_scans_need_a_choice() {
    let june = "room,p\nshed,-50\n";
    for book in [xlsx, ods].map(|book| zipped(&book(&[("May", SURVEY), ("June", june)]))) {
        refused(&book, &["--sheet NAME", "`May`, `June`"]);
        assert_eq!(scans_with(&book, &of_sheet("june")), scans(june));
        assert_eq!(scans_with(&book, &of_sheet("1")), scans(SURVEY));
        refused_with(&book, &of_sheet("July"), &["`July`", "`May`, `June`"]);
    }
}

#[test]
fn a_fault_is_named_by_sheet_row_and_column() {
    let book = zipped(&xlsx(&[("May", &SURVEY.replace("-60.5", "weak"))]));
    refused(book, &["input, sheet `May`, row 5, column 4 (`p`)", "`weak`"]);
    refused(zipped(&[("survey.csv".into(), SURVEY)]), &["unpack"]);
    refused(&zipped(&xlsx(&[("May", SURVEY)]))[..200], &["cannot be read as a workbook"]);
}

#[test]
fn dates_and_merged_cells_are_read_as_they_are_shown() {
    let mut book = xlsx(&[("May", "room,time,p\nhall,@45322.395833333,-40\n,,-41\nden,,-70")]);
    let merged = r#"</sheetData><mergeCells><mergeCell ref="A2:A3"/></mergeCells>"#;
    book[0].1 = book[0].1.replace("</sheetData>", merged);
    let hall = Labels::place("hall");
    let expected =
        [Labels { time: Some(1_706_693_400.0), ..hall.clone() }, hall, Labels::place("den")];
    assert_eq!(load(zipped(&book)).survey.labels(), expected);
}

#[test]
fn a_formula_gives_its_saved_value_or_an_error() {
    let with = |cell: &str| {
        let mut book = xlsx(&[("May", SURVEY)]);
        book[0].1 = book[0].1.replace(r#"<c r="E5"><v>-70</v></c>"#, cell);
        zipped(&book)
    };
    assert_eq!(scans(with(r#"<c r="E5"><f>D5-9.5</f><v>-70</v></c>"#)), scans(SURVEY));
    assert_eq!(scans(with(r#"<c r="E5" t="str"><f>""</f><v></v></c>"#))[1].readings.len(), 1);
    refused(with(r#"<c r="E5"><f>D5-9.5</f><v/></c>"#), &["row 5, column 5", "no saved value"]);
}

#[test]
fn a_stray_cell_far_out_costs_little_and_a_bomb_is_refused() {
    let mut book = xlsx(&[("May", SURVEY)]);
    let stray = r#"<row><c r="XFD900000" t="inlineStr"><is><t> </t></is></c></row></sheetData>"#;
    book[0].1 = book[0].1.replace("</sheetData>", stray);
    assert_eq!(scans(zipped(&book)), scans(SURVEY));
    book[0].1 += &" ".repeat(60 << 20);
    refused(zipped(&book), &["once decompressed"]);
}
