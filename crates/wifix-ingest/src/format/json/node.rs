//! One level of a JSON value. What lies inside stays text until it is needed, so memory follows
//! the readings and not the fields that are ignored.

use std::borrow::Cow;
use std::fmt;

use serde::de::{self, Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use crate::error::{Error, Result, shortened};
use crate::limits;

pub(super) enum Node<'a> {
    Object(Vec<(String, &'a RawValue)>),
    List(Vec<&'a RawValue>),
}

impl<'a> Node<'a> {
    /// `None` for a value that is neither an object nor a list.
    pub fn of(value: &'a RawValue) -> Result<Option<Self>> {
        let parse = || serde_json::from_str(value.get()).map_err(invalid);
        is_nested(value).then(parse).transpose()
    }
}

pub(super) fn is_nested(value: &RawValue) -> bool {
    value.get().starts_with(['{', '['])
}

/// A number, a string or null, as the text that a table's cell would have.
pub(super) fn scalar(value: &RawValue) -> Result<Cow<'_, str>> {
    match value.get().as_bytes().first() {
        Some(b'"') => serde_json::from_str::<String>(value.get()).map(Cow::from).map_err(invalid),
        Some(b'n') => Ok("".into()),
        Some(b'-' | b'0'..=b'9') => Ok(value.get().into()),
        _ => Err(Error::invalid("expected a number or a string")),
    }
}

/// The parser's message without its position, which is relative to the value.
pub(super) fn invalid(error: serde_json::Error) -> Error {
    let message = error.to_string();
    let cause = message.rsplit_once(" at line ").filter(|_| error.line() > 0);
    let cause = shortened(cause.map_or(&*message, |(cause, _)| cause), 300);
    Error::invalid(if error.is_data() { cause } else { format!("not valid JSON: {cause}") })
}

impl<'de> Deserialize<'de> for Node<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Level)
    }
}

struct Level;

impl<'de> Visitor<'de> for Level {
    type Value = Node<'de>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object with `readings`, or a list")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Self::Value, A::Error> {
        let mut items = Vec::new();
        while let Some(item) = list.next_element()? {
            items.push(item);
            limits::check_held(items.len(), 0, 0).map_err(de::Error::custom)?;
        }
        Ok(Node::List(items))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let mut members = Vec::new();
        while let Some(member) = map.next_entry()? {
            members.push(member);
            limits::check_held(0, 0, members.len()).map_err(de::Error::custom)?;
        }
        Ok(Node::Object(members))
    }
}
