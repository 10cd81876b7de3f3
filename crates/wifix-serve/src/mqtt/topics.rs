//! The names of topics, and what Home Assistant is told of a device.

use serde_json::{Value, json};
use wifix::Label;

/// Where Home Assistant says that it has started.
pub(super) const HOME_ASSISTANT_STATUS: &str = "homeassistant/status";

pub(super) struct Topics {
    site: String,
}

/// A name as one level of a topic, in the letters that Home Assistant allows in an id.
///
/// Any other byte becomes `_` and its hex, so no name is a wildcard and no two share a topic.
pub(super) fn id(name: &Label) -> String {
    let escape = |byte: u8| match byte {
        b'a'..=b'z' | b'0'..=b'9' | b'-' => char::from(byte).to_string(),
        _ => format!("_{byte:02x}"),
    };
    Some(String::from_iter(name.canonical().bytes().map(escape)))
        .filter(|id| !id.is_empty())
        .unwrap_or("_".into())
}

impl Topics {
    pub fn new(site: &str) -> Self {
        Self { site: id(&site.into()) }
    }

    pub fn client(&self) -> String {
        format!("wifix-{}", self.site)
    }

    pub fn status(&self) -> String {
        format!("wifix/{}/status", self.site)
    }

    pub fn device(&self, id: &str) -> String {
        format!("wifix/{}/devices/{id}", self.site)
    }

    /// The topic and the message that make a device appear in Home Assistant.
    ///
    /// Users' text is only in the device's name, which is not a template.
    pub fn discovery(&self, id: &str, name: &str) -> (String, Value) {
        // No id has two underscores in a row.
        let unique = format!("wifix__{}__{id}", self.site);
        let message = json!({
            "device": { "identifiers": [unique], "name": name, "model": "Wi-Fi position" },
            "origin": { "name": "wifix", "sw_version": env!("CARGO_PKG_VERSION") },
            "availability_topic": self.status(),
            "state_topic": self.device(id),
            "components": {
                "place": {
                    "platform": "sensor",
                    "unique_id": format!("{unique}__place"),
                    "name": "Place",
                    "icon": "mdi:map-marker",
                    "value_template": "{{ value_json.where }}",
                    "json_attributes_topic": self.device(id),
                },
                "presence": {
                    "platform": "binary_sensor",
                    "unique_id": format!("{unique}__presence"),
                    "name": "Presence",
                    "device_class": "presence",
                    "value_template": "{{ {'located': 'ON', 'away': 'OFF'}.get(value_json.state) }}",
                },
            },
        });
        (format!("homeassistant/device/{unique}/config"), message)
    }
}
