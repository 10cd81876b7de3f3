//! `nmcli dev wifi list`, terse or as a table.

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use super::raw::{Collector, Reading};
use super::scanner::{entry, finish, percentage, push};
use crate::bytes::text::{Text, is_remark};
use crate::error::{Error, Result, quoted};
use crate::value::cell;

const ADVICE: &str = "run `nmcli -t -f IN-USE,BSSID,SSID,FREQ,SIGNAL dev wifi list`";

/// What `ACTIVE` says of the connected access point and of the others. `IN-USE` has `*` and a blank.
const YES: [&str; 12] =
    ["*", "yes", "ja", "oui", "sí", "sì", "sim", "tak", "да", "はい", "是", "예"];
const NO: [&str; 12] =
    ["", "no", "nein", "nee", "nej", "non", "não", "nie", "нет", "いいえ", "否", "아니요"];

type Row = Vec<String>;

pub(super) fn is_own_line(line: &str) -> bool {
    is_header(line)
        || line.contains("\\:") && terse_fields(line).iter().any(|field| cell::is_bssid(field))
}

pub(super) fn read(mut text: Text, scans: &mut dyn Collector) -> Result<()> {
    let (mut rows, mut header) = (Vec::<Row>::new(), None);
    text.for_each_line(|line| {
        if is_header(line) {
            header = Some(Header::new(line));
        } else if line.starts_with("Error: ") {
            return Err(Error::invalid(format!("nmcli failed: {}", quoted(line))));
        } else if !is_remark(line) && (line.contains("\\:") || cell::find_bssid(line).is_some()) {
            // Any other line is a warning, which comes in the user's language.
            let fields = header.as_ref().map_or_else(|| terse_fields(line), |it| it.fields(line));
            if rows.first().is_some_and(|first| first.len() != fields.len()) {
                let reason = format!("the fields differ from those above; {ADVICE}");
                return Err(Error::invalid(reason));
            }
            push(&mut rows, fields)?;
        }
        Ok(())
    })?;
    let fields = header.map_or_else(|| Fields::by_values(&rows), |it| it.by_names(&rows));
    let fields = fields.ok_or_else(|| {
        Error::invalid(format!("cannot tell which field is the signal; {ADVICE}"))
    })?;
    check_backend(&rows, fields.bssid)?;
    if fields.connected.is_none() {
        scans.notes().remark(format!(
            "nothing shows which access point is connected, and nmcli rates that one up to 12 dB \
             low; {ADVICE}"
        ));
    }
    finish(rows.iter().map(|row| fields.reading(row)).collect(), scans)
}

/// With its iwd backend, NetworkManager makes up BSSIDs from a counter, anew at each start.
fn check_backend(rows: &[Row], bssid: usize) -> Result<()> {
    if rows.iter().any(|row| row[bssid].starts_with("00:01:02:00:")) {
        return Err(Error::invalid(
            "NetworkManager runs on iwd here, and makes up BSSIDs that change at each start; \
             scan with `sudo iw dev wlan0 scan` instead",
        ));
    }
    Ok(())
}

/// Which field of a row holds what. Their order is the user's.
struct Fields {
    bssid: usize,
    signal: usize,
    network: Option<usize>,
    connected: Option<usize>,
}

impl Fields {
    fn by_values(rows: &[Row]) -> Option<Self> {
        let width = rows.first()?.len();
        let bssid = (0..width).max_by_key(|&field| {
            (rows.iter().filter(|row| cell::is_bssid(&row[field])).count(), width - field)
        })?;
        let connected = connected_field(rows);
        let signal = signal_field(rows, width)?;
        let is_free = |field: &usize| *field != signal && Some(*field) != connected;
        let beside = bssid.checked_sub(1).into_iter().chain([bssid + 1]);
        let network = beside.filter(|field| *field < width).find(is_free);
        Some(Self { bssid, signal, network, connected })
    }

    fn reading(&self, row: &Row) -> Reading {
        let opted_out = row.iter().find(|field| field.ends_with("_nomap"));
        let network = opted_out.or(self.network.map(|field| &row[field]));
        let is_connected = self.connected.is_some_and(|field| YES.contains(&&*row[field]));
        let dbm = percentage(&row[self.signal]).map(|quality| {
            if is_connected {
                f32::from(quality) - 120.0
            } else {
                f32::from(3 * quality / 5) - 100.0
            }
        });
        Reading { dbm, ..entry(&row[self.bssid], network.map_or("", String::as_str)) }
    }
}

/// The field that is `IN-USE` or `ACTIVE`.
fn connected_field(rows: &[Row]) -> Option<usize> {
    let is_flag = |&field: &usize| {
        rows.iter().all(|row| YES.contains(&&*row[field]) || NO.contains(&&*row[field]))
    };
    let has_yes = |&field: &usize| rows.iter().any(|row| YES.contains(&&*row[field]));
    let flags = (0..rows.first()?.len()).filter(is_flag);
    flags.clone().find(has_yes).or(flags.min())
}

/// A channel or a name can be a small number too.
fn signal_field(rows: &[Row], width: usize) -> Option<usize> {
    let all = |field: usize, test: fn(&str) -> bool| rows.iter().all(|row| test(&row[field]));
    let is_channel = |text: &str| percentage(text).is_some_and(|n| n < 15 || n >= 32 && n % 4 == 0);
    let is_measure =
        |text: &str| text.contains(' ') && text.starts_with(|c: char| c.is_ascii_digit());
    let mut fields: Vec<_> =
        (0..width).filter(|&f| all(f, |text| percentage(text).is_some())).collect();
    // In the advised order the signal follows the frequency, and in the default one the rate.
    if fields.iter().any(|&field| !all(field, is_channel)) {
        fields.retain(|&field| !all(field, is_channel));
    }
    if fields.len() > 1 {
        fields.retain(|&field| field > 0 && all(field - 1, is_measure));
    }
    <[usize; 1]>::try_from(fields).ok().map(|[field]| field)
}

fn is_header(line: &str) -> bool {
    let has = |name| line.split(' ').any(|word| word == name);
    line.contains("  ") && has("BSSID") && has("SIGNAL")
}

/// The names of a table's columns, each with the column of the screen where it starts.
struct Header(Vec<(usize, String)>);

impl Header {
    fn new(line: &str) -> Self {
        let mut next = 0;
        let name = |piece: &str| {
            let start = next + piece.width() - piece.trim_start().width();
            next += piece.width() + 2;
            Some((start, piece.trim().to_owned())).filter(|(_, name)| !name.is_empty())
        };
        Self(line.split("  ").filter_map(name).take(32).collect())
    }

    /// nmcli pads by width on the screen, where some characters take two columns and some none.
    fn fields(&self, line: &str) -> Row {
        let (mut fields, mut column, mut field) = (vec![String::new(); self.0.len()], 0, 0);
        let mut is_after_space = true;
        for character in line.chars().take(1024) {
            // Terminals disagree about some emoji, so a cell may start a little off its column.
            let starts_here = |&(start, _): &(usize, String)| start <= column + 1;
            if is_after_space && character != ' ' {
                field = self.0.iter().rposition(starts_here).unwrap_or(0);
            }
            fields[field].push(character);
            (column, is_after_space) = (column + character.width().unwrap_or(0), character == ' ');
        }
        fields.iter().map(|field| field.trim().to_owned()).collect()
    }

    fn by_names(&self, rows: &[Row]) -> Option<Fields> {
        let named = |wanted: &str| self.0.iter().position(|(_, name)| name == wanted);
        let (bssid, signal) = (named("BSSID")?, named("SIGNAL")?);
        let connected = named("IN-USE").or(named("ACTIVE")).or_else(|| connected_field(rows));
        let is_aligned = rows.iter().all(|row| percentage(&row[signal]).is_some());
        is_aligned.then_some(Fields { bssid, signal, network: named("SSID"), connected })
    }
}

/// The fields of `nmcli -t`, which are separated by colons and escaped with backslashes.
fn terse_fields(line: &str) -> Row {
    let (mut fields, mut field) = (Vec::new(), String::new());
    let mut characters = line.trim_end().chars().take(1024);
    while let Some(character) = characters.next().filter(|_| fields.len() < 32) {
        match character {
            ':' => fields.push(std::mem::take(&mut field).trim().into()),
            '\\' => field.extend(characters.next()),
            _ => field.push(character),
        }
    }
    fields.push(field);
    fields
}
