//! The JSON shapes that hold scans: ours, FIND3's, geosubmit's, and lists of `bssid` and `rssi`.

use serde_json::value::RawValue;
use wifix_core::Labels;

use super::fields::Fields;
use super::node::{Node, is_nested, scalar};
use super::readings::{NO_READINGS, entry, named_reading, readings, sensors};
use crate::error::{Error, Result, shortened};
use crate::format::raw::{RawScan, Reading, repeats};
use crate::notes::Notes;
use crate::options::ReadOptions;
use crate::role::Role;
use crate::value::cell;
use crate::value::labels::overlay;
use crate::value::time::TimeStyle;

/// The keys that are known to hold readings.
const READINGS: [&str; 3] = ["readings", "wifiaccesspoints", "wifi"];
/// An empty list under a key with one of these in it is a scan that hears nothing.
const RADIO_WORDS: [&str; 8] =
    ["aps", "access", "wifi", "network", "rssi", "signal", "beacon", "result"];
/// Other radios, whose entries look like those of Wi-Fi.
const OTHER_RADIOS: [&str; 5] = ["celltowers", "cells", "cellular", "towers", "bluetoothbeacons"];
const LONG_LIST: &str = "a list has the entries of several scans; save them as a CSV table, or \
                         group each scan's entries under `readings`";
/// How many levels down readings are looked for.
const DEEPEST: usize = 6;

/// What a JSON value turns out to hold.
pub(crate) enum Content {
    Nothing,
    /// One entry of a scanner's list, and whether it has a position or place of its own.
    Entry(Reading, bool),
    Scan(RawScan),
    /// An object with labels and no readings, which in a list of scans is one that heard nothing.
    Silent(RawScan),
    Scans(Vec<RawScan>),
}

type Members<'a> = Vec<(String, &'a RawValue)>;
type Found = (Option<Vec<Reading>>, Option<Vec<RawScan>>);

/// The members of an object, by what their keys say.
#[derive(Default)]
struct Parts<'a> {
    readings: Option<Vec<Reading>>,
    fields: Fields<'a>,
    /// Lists and objects under other keys, which are in lower case.
    others: Members<'a>,
    /// A scanner's own message of failure.
    complaint: Option<&'a RawValue>,
}

/// What some JSON is read for, and what is known of it.
#[derive(Clone, Copy)]
pub(crate) struct Context<'a> {
    pub options: &'a ReadOptions,
    /// It is a request to the service, so only `device` and `time` count as labels.
    pub is_request: bool,
    /// FIND3's Bluetooth readings count.
    pub has_bluetooth: bool,
    pub time_style: TimeStyle,
}

impl<'a> Context<'a> {
    pub fn of_file(options: &'a ReadOptions) -> Self {
        Self { options, is_request: false, has_bluetooth: true, time_style: TimeStyle::default() }
    }
}

pub(super) struct Shapes<'a> {
    context: Context<'a>,
    pub notes: Notes,
    /// The innermost item of a list in which an error arose.
    pub faulty_item: Option<&'a RawValue>,
}

impl<'a> Shapes<'a> {
    pub fn new(context: Context<'a>) -> Self {
        Self { context, notes: Notes::default(), faulty_item: None }
    }

    pub fn content(&mut self, node: Node<'a>, depth: usize) -> Result<Content> {
        match node {
            Node::List(items) => self.list(&items, depth),
            Node::Object(members) => self.object(members, depth),
        }
    }

    fn inside(&mut self, value: &'a RawValue, depth: usize) -> Result<Content> {
        let node = if depth < DEEPEST { Node::of(value)? } else { None };
        node.map_or(Ok(Content::Nothing), |node| self.content(node, depth + 1))
    }

    /// A list of scans, or a scanner's list of entries.
    fn list(&mut self, items: &[&'a RawValue], depth: usize) -> Result<Content> {
        let (mut readings, mut scans, mut stray) = (Vec::new(), Vec::new(), None);
        let mut is_heard = false;
        for (number, &item) in (1..).zip(items) {
            let content = self.inside(item, depth).map_err(|error| {
                self.faulty_item.get_or_insert(item);
                let is_numbered = self.context.is_request && depth == 0;
                if is_numbered { Error::invalid(format!("scan {number}: {error}")) } else { error }
            })?;
            is_heard |= matches!(content, Content::Scan(_) | Content::Scans(_));
            match content {
                Content::Entry(_, true) if depth == 0 => return Err(Error::invalid(LONG_LIST)),
                Content::Entry(reading, _) => readings.push(reading),
                Content::Scan(scan) | Content::Silent(scan) => scans.push(scan),
                Content::Scans(inner) => scans.extend(inner),
                Content::Nothing => stray = stray.or(Some((number, item))),
            }
        }
        if readings.len() > 2 && 2 * repeats(&readings) >= readings.len() {
            Err(Error::invalid(LONG_LIST))
        } else if is_heard && !readings.is_empty() {
            Err(Error::invalid("the list mixes scans with single readings"))
        } else if let Some((number, item)) = stray.filter(|_| is_heard) {
            self.faulty_item = Some(item);
            Err(Error::invalid(format!("scan {number}: {NO_READINGS}")))
        } else if is_heard {
            Ok(Content::Scans(scans))
        } else if !readings.is_empty() || items.is_empty() && !self.context.is_request {
            Ok(Content::Scan(RawScan::new(readings, Labels::default())))
        } else {
            Ok(Content::Nothing)
        }
    }

    /// A scan, an entry of a scanner's list, or a wrapper round some scans.
    fn object(&mut self, members: Members<'a>, depth: usize) -> Result<Content> {
        let Parts { mut readings, fields, others, complaint } = self.parts(members)?;
        let mut scans = None;
        if readings.is_none() {
            (readings, scans) = self.search(&others, depth)?;
        }
        let is_entry = fields.has_scalar(Role::AccessPoint) || fields.has_scalar(Role::Signal);
        match (readings, scans, complaint.filter(|_| depth == 0)) {
            (Some(_), Some(_), _) => Err(Error::invalid("the object mixes scans with readings")),
            (Some(readings), None, _) => self.scan(readings, &fields).map(Content::Scan),
            (None, Some(scans), _) => self.inherit(scans, &fields).map(Content::Scans),
            _ if is_entry => Ok(Content::Entry(entry(&fields)?, fields.has_location())),
            (.., Some(said)) => {
                let said = shortened(&scalar(said)?, 200);
                Err(Error::invalid(format!("the scanner failed, and says: {said}")))
            }
            _ if fields.has_labels() => self.scan(Vec::new(), &fields).map(Content::Silent),
            _ => Ok(Content::Nothing),
        }
    }

    fn parts(&self, members: Members<'a>) -> Result<Parts<'a>> {
        let (options, mut parts) = (self.context.options, Parts::default());
        let is_ours = members.iter().any(|(key, _)| key == "readings");
        // The service promises that beside `readings`, no other field holds any.
        let is_plain = self.context.is_request && is_ours;
        for (key, value) in members {
            let (lower, given) = (key.to_ascii_lowercase(), options.role_of(&key));
            let mut hear =
                |heard: Vec<Reading>| parts.readings.get_or_insert_default().extend(heard);
            if given == Some(Role::Ignore) || OTHER_RADIOS.contains(&&*lower) {
                continue;
            } else if is_plain && key != "readings" {
                parts.fields.add(key, value, options)?;
            } else if READINGS.contains(&&*lower) || given == Some(Role::Readings) {
                hear(readings(value, &key, options)?);
            } else if lower == "s" && is_nested(value) {
                hear(sensors(value, self.context.has_bluetooth, options)?);
            } else if cell::is_bssid(&key) {
                hear(vec![named_reading(key, value, options)?]);
            } else if lower == "api_error" || lower == "error" && value.get().starts_with('"') {
                parts.complaint = Some(value);
            } else {
                parts.others.extend(is_nested(value).then_some((lower, value)));
                parts.fields.add(key, value, options)?;
            }
        }
        if is_ours {
            parts.fields.prefer_own_location();
        }
        Ok(parts)
    }

    /// The readings and the scans under keys of any name.
    fn search(&mut self, others: &Members<'a>, depth: usize) -> Result<Found> {
        let (mut heard, mut scans): Found = (None, None);
        let (mut fault, mut holders) = (None, 0);
        for (key, value) in others {
            let is_usable = |it: &Reading| !it.access_point.is_empty() && it.dbm.is_some();
            let is_list = value.get().starts_with('[');
            match self.inside(value, depth) {
                Ok(Content::Scans(inner)) => scans.get_or_insert_default().extend(inner),
                // An id alone does not make a scan: each band of one may have it.
                Ok(Content::Scan(scan))
                    if Labels { id: None, group: None, ..scan.labels.clone() }
                        != Labels::default() =>
                {
                    scans.get_or_insert_default().push(scan);
                }
                Ok(Content::Scan(scan)) if scan.readings.iter().any(is_usable) => {
                    holders += 1;
                    heard.get_or_insert_default().extend(scan.readings);
                }
                Ok(_) if is_empty(value) && RADIO_WORDS.iter().any(|word| key.contains(word)) => {
                    heard.get_or_insert_default();
                }
                Ok(_) => {}
                Err(error) if is_list => return Err(error),
                // An object may be about something else, and only look like an entry.
                Err(error) => fault = fault.or(Some((error, self.faulty_item.take()))),
            }
        }
        // Under `kitchen` and `hall` they are two scans, and under `2.4GHz` and `5GHz` one.
        if holders > 1 && heard.as_ref().is_some_and(|heard| repeats(heard) > 0) {
            return Err(Error::invalid(
                "several keys hold readings of the same access points; write each scan as \
                 {\"place\":...,\"readings\":...}, or name the one key with --column readings=KEY",
            ));
        }
        if let Some((error, item)) = fault.filter(|_| holders == 0 && scans.is_none()) {
            self.faulty_item = item;
            return Err(error);
        }
        Ok((heard.filter(|_| holders > 0 || scans.is_none()), scans))
    }

    fn scan(&mut self, readings: Vec<Reading>, fields: &Fields) -> Result<RawScan> {
        if self.context.is_request {
            return Ok(RawScan::new(readings, fields.request_labels()?));
        }
        let (labels, gps) = fields.labels(self.context.time_style, &mut self.notes)?;
        Ok(RawScan { gps: Some(gps), ..RawScan::new(readings, labels) })
    }

    /// Scans take the labels of the object round them, such as the room of all of them.
    fn inherit(&mut self, mut scans: Vec<RawScan>, fields: &Fields) -> Result<Vec<RawScan>> {
        let shared = self.scan(Vec::new(), fields)?.labels;
        for scan in &mut scans {
            let own = std::mem::replace(&mut scan.labels, shared.clone());
            overlay(&mut scan.labels, &own);
        }
        Ok(scans)
    }
}

fn is_empty(value: &RawValue) -> bool {
    value.get()[1..].trim_start().len() == 1
}
