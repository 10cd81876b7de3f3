//! Holds a client's JSON to the OpenAPI document.
//!
//! Files are read leniently, with notes on what was assumed. A client sees no notes, so here a
//! field of the wrong type is refused, and one that the document does not name is dropped unread.

use serde_json::Value;

/// A field's name, what it must be in words, and the test of that. Null always passes.
pub(super) type Field = (&'static str, &'static str, fn(&Value) -> bool);

pub(super) const STRENGTH: &str = "a number of dBm, 0 or below";

pub(super) fn is_strength(value: &Value) -> bool {
    value.is_null() || value.as_f64().is_some_and(|dbm| dbm <= 0.0)
}

/// Leaves only these fields in an object, and checks them.
pub(super) fn keep(object: &mut Value, fields: &[Field]) -> Result<(), String> {
    let found = object.as_object_mut().ok_or("expected a JSON object")?;
    found.retain(|name, value| !value.is_null() && fields.iter().any(|field| field.0 == name));
    for (name, expected, holds) in fields {
        if !found.get(*name).is_none_or(holds) {
            return Err(format!("`{name}` must be {expected}"));
        }
    }
    Ok(())
}
