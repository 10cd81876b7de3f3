//! Cells that name their access points: `ap7:-58`, several of those, or a list in JSON or Python.

use super::json;
use super::raw::Reading;
use crate::error::{Error, Result, quoted};
use crate::value::cell;

/// Each access point in a cell with its strength as written, or `None` if it holds something else.
pub(crate) fn split(text: &str) -> Option<Vec<(&str, &str)>> {
    let is_number = |(_, value): &(&str, &str)| cell::signal(value).is_some();
    let pair = |text| {
        let (name, value) = str::rsplit_once(text, [':', '='])?;
        Some((name.trim(), value.trim())).filter(|pair| !pair.0.is_empty()).filter(is_number)
    };
    let mut pairs = Vec::new();
    for part in text.split([';', '|', ',']).filter(|part| !part.trim().is_empty()) {
        // A space lies between two pairs, or within the name of a network.
        let spaced: Option<Vec<_>> = part.split_whitespace().map(pair).collect();
        pairs.extend(spaced.or_else(|| Some(vec![pair(part)?]))?);
    }
    Some(pairs)
}

/// Whether a cell is a list or a dictionary.
pub(crate) fn is_list(text: &str) -> bool {
    text.starts_with(['[', '{'])
}

/// The readings in a list, as JSON writes it or as Python prints it.
pub(crate) fn listed(text: &str) -> Result<Vec<Reading>> {
    json::readings_in(&python_as_json(text))
}

/// Whether a cell clearly holds readings, and not a time of day or a ratio.
pub(crate) fn holds_readings(text: &str) -> bool {
    let is_usual = |dbm: f32| (cell::WEAKEST..=cell::STRONGEST_USUAL).contains(&dbm);
    if is_list(text) {
        return listed(text).is_ok_and(|all| all.iter().any(|it| it.dbm.is_some_and(is_usual)));
    }
    let has_strength = |(_, value): &(&str, &str)| cell::signal(value).is_some_and(is_usual);
    text.contains([':', '=']) && split(text).is_some_and(|pairs| pairs.iter().any(has_strength))
}

pub(crate) fn not_readings(text: &str) -> Error {
    Error::invalid(format!("{} is not an access point and its dBm, like `ap7:-58`", quoted(text)))
}

/// Python prints as JSON does, but for its quotes, its tuples and three words.
fn python_as_json(text: &str) -> String {
    let (mut json, mut rest) = (String::with_capacity(text.len()), text);
    loop {
        let (outside, string) = rest.split_at(rest.find(['\'', '"']).unwrap_or(rest.len()));
        let words =
            [("None", "null"), ("True", "true"), ("False", "false"), ("(", "["), (")", "]")];
        json += &words.iter().fold(outside.to_owned(), |it, (from, to)| it.replace(from, to));
        let mut characters = string.chars();
        let Some(quote) = characters.next() else { return json };
        json.push('"');
        while let Some(character) = characters.next().filter(|&character| character != quote) {
            match (character, characters.clone().next()) {
                ('\\', Some('\'')) => json.extend(characters.next()),
                ('\\', Some('x')) => json.extend(characters.next().map(|_| "\\u00")),
                ('\\', _) => json.extend(['\\'].into_iter().chain(characters.next())),
                ('"', _) => json.push_str("\\\""),
                _ => json.push(character),
            }
        }
        json.push('"');
        rest = characters.as_str();
    }
}
