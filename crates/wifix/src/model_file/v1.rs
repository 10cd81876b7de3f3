//! From format version 1 to 2.
//!
//! Version 1 left the constants that its answers depend on in the code, so they are written in
//! here, as release 0.1.0 had them. Never retune them. Some stages also changed their layout.

use rmpv::Value;
use wifix_core::{Result, Site, store};
use wifix_live::BayesFilter;

/// The fields of a struct.
type Fields = Vec<(Value, Value)>;

const RADIO_MAP: [(&str, f32); 26] = [
    ("uncut_level", 12.0),
    ("cut_level", 25.0),
    // Every scan counted as whole.
    ("whole_readings", 1.0),
    ("shortfall", 0.8),
    ("outlier", 0.0015),
    ("strength_weight", 0.014),
    ("usual_level", 15.0),
    ("loud_level", 50.0),
    ("temperature", 0.36),
    ("crowding", 0.15),
    ("offset_freedom", 4.0),
    ("stretch_by_offset", 0.01),
    ("fit_precision", 2.6896),
    ("fit_narrowness", 0.3),
    ("deafness", 0.075),
    ("least_hearing", 0.3),
    ("tent_height", 4.5),
    ("tent_rise", 0.08),
    ("tent_loud_level", 40.0),
    ("tent_slope", 0.27),
    ("tent_least", 0.5),
    ("rough_offset", 9.0),
    ("rough_cost", 1.0),
    ("margin", 7.0),
    ("negligible", 0.01),
    ("softness", 4.5),
];
const LOCAL_RIDGE: [(&str, f32); 5] =
    [("fall", 8.0), ("softness", 4.5), ("kernel_width", 0.5), ("ridge", 0.02), ("reach", 20.0)];

/// The contents of a model file, in version 2. What is malformed stays so, for loading to refuse.
pub(super) fn migrate(contents: &[u8]) -> Result<Vec<u8>> {
    let mut tree = store::to_tree(contents)?;
    visit(&mut tree);
    if let Value::Map(contents) = &mut tree {
        put_tracker(contents)?;
    }
    store::from_tree(&tree)
}

/// Version 1 stored no tracker, so it gets the default one for its surveyed points.
fn put_tracker(contents: &mut Fields) -> Result<()> {
    let Some(site) = get(contents, "site") else { return Ok(()) };
    let site: Site = store::from_bytes(&store::from_tree(site)?)?;
    site.validate()?;
    let tracker = BayesFilter::default().fit_to_points(&site);
    put(contents, "tracker", store::to_tree(&store::to_bytes(&tracker)?)?);
    Ok(())
}

/// A fitted stage is a map with one entry, from its name to its contents.
fn visit(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(visit),
        Value::Map(entries) => {
            entries.iter_mut().for_each(|entry| visit(&mut entry.1));
            match entries.as_mut_slice() {
                [(name, Value::Map(stage))] => upgrade(name.as_str().unwrap_or_default(), stage),
                [(name, network)] if name.as_str() == Some("network") => upgrade_layers(network),
                _ => {}
            }
        }
        _ => {}
    }
}

fn upgrade(name: &str, stage: &mut Fields) {
    match name {
        "affine" => upgrade_affine(stage),
        "projection" => within(stage, "map", upgrade_affine),
        "boosting" => rename(stage, "learning_rate", "weight"),
        "regression" => within(stage, "map", |map| rename(map, "boosting", "ensemble")),
        "dnn" => get(stage, "network").into_iter().for_each(upgrade_layers),
        "imputer" => {
            get(stage, "network").into_iter().for_each(upgrade_layers);
            within(stage, "scale", |scale| put(scale, "floor", 3.0_f32));
        }
        "svm" => {
            rename(stage, "support", "rows");
            nest(stage, "support", &["gamma", "rows"]);
            put(stage, "sharpness", 2.0_f32);
        }
        "fuse" => {
            if let Some(Value::Array(weights)) = get(stage, "weights") {
                maps(weights).for_each(|weight| rename(weight, "beliefs", "probabilities"));
            }
            let floats = [("spread_power", 2.5), ("agreed_spreads", 2.0)];
            put_constants(stage, &floats, &[("least_points", 0)]);
        }
        "radio-map" => {
            let counts =
                [("cell_budget", 600), ("least_tiles", 12), ("rough_readings", u32::MAX as usize)];
            put_constants(stage, &RADIO_MAP, &counts);
            let bytes = [("levels", 32), ("sharpnesses", 49), ("peaks", 29), ("silences", 0)];
            let lanes = |(key, byte): (&str, u8)| (key.into(), vec![Value::from(byte); 16].into());
            put(stage, "stray", Value::Map(bytes.map(lanes).into()));
        }
        "local-ridge" => {
            rename(stage, "scale", "scaler");
            within(stage, "scaler", |scaler| complete_scaler(scaler, 200.0, 2.3, damped()));
            nest(stage, "fingerprints", &["scaler", "index"]);
            put_constants(stage, &LOCAL_RIDGE, &[("voters", 24)]);
        }
        "augmented-network" => {
            put_squaring_scaler(stage, 60.0, "unit".into());
            nest(stage, "fingerprints", &["scaler", "index"]);
            put_constants(stage, &[("sharpness", 1.3), ("softness", 4.5)], &[("candidates", 48)]);
        }
        "calibrate" => {
            within(stage, "familiar", |familiar| put_squaring_scaler(familiar, 200.0, damped()));
            rename(stage, "familiar", "fingerprints");
            within(stage, "trust", upgrade_certainty);
            rename(stage, "trust", "certainty");
        }
        _ => {}
    }
}

/// One set of regressions served every scan, on four predictors each. A scan was unknown if its
/// novelty was above a limit, and that took nothing off its confidence.
fn upgrade_certainty(certainty: &mut Fields) {
    const NOVELTY: usize = 3;
    const NEGLIGIBLE_LOG_ODDS: f32 = -20.0;
    let spread_out = |line: &mut Fields, places: &[usize]| {
        if let Some(Value::Array(slopes)) = get(line, "slopes") {
            let mut all = vec![Value::from(0.0_f32); 17];
            places.iter().zip(slopes.drain(..)).for_each(|(&place, slope)| all[place] = slope);
            *slopes = all;
        }
    };
    within(certainty, "radius", |line| spread_out(line, &[0, 1, 4, 5]));
    within(certainty, "area", |line| spread_out(line, &[2, NOVELTY, 4, 5]));
    let mut elsewhere = Fields::new();
    put(&mut elsewhere, "intercept", NEGLIGIBLE_LOG_ODDS);
    put(&mut elsewhere, "slopes", vec![Value::from(1.0_f32)]);
    spread_out(&mut elsewhere, &[NOVELTY]);
    put(certainty, "elsewhere", elsewhere);
    if let Some(limit) = take(certainty, "novelty_limit").and_then(|limit| limit.as_f64()) {
        put(certainty, "unknown_above", limit as f32 + NEGLIGIBLE_LOG_ODDS);
    }
    nest(certainty, "regressions", &["radius", "area", "elsewhere", "unknown_above"]);
    get(certainty, "regressions").into_iter().for_each(|set| *set = vec![set.clone(); 3].into());
    let limits = [
        ("readings", Value::from(0)),
        ("mean_height", 0.into()),
        ("unlisted", f32::MAX.into()),
        ("lists_all", false.into()),
    ];
    let limits = limits.map(|(key, limit)| (key.into(), limit));
    put(certainty, "limits", Value::Map(limits.into()));
}

fn upgrade_layers(network: &mut Value) {
    if let Value::Array(layers) = network {
        maps(layers).for_each(|layer| nest(layer, "map", &["outputs", "parameters"]));
    }
}

/// The offsets become the last row of the weights.
fn upgrade_affine(map: &mut Fields) {
    if let (Some(Value::Binary(mut parameters)), Some(Value::Array(offsets))) =
        (take(map, "weights"), take(map, "offsets"))
    {
        let floats = offsets.iter().map(|offset| offset.as_f64().unwrap_or(f64::NAN) as f32);
        parameters.extend(floats.flat_map(f32::to_le_bytes));
        put(map, "outputs", offsets.len());
        put(map, "parameters", Value::Binary(parameters));
    }
}

fn damped() -> Value {
    Value::Map(vec![("damp".into(), 0.4_f32.into())])
}

fn complete_scaler(scaler: &mut Fields, ceiling: f32, exponent: f32, normalisation: Value) {
    put(scaler, "ceiling", ceiling);
    put(scaler, "exponent", exponent);
    put(scaler, "normalisation", normalisation);
}

/// Replaces the field `silence` by a whole scaler.
fn put_squaring_scaler(fields: &mut Fields, ceiling: f32, normalisation: Value) {
    nest(fields, "scaler", &["silence"]);
    within(fields, "scaler", |scaler| {
        put(scaler, "weights", Value::Binary(Vec::new()));
        complete_scaler(scaler, ceiling, 2.0, normalisation);
    });
}

fn put_constants(stage: &mut Fields, floats: &[(&str, f32)], counts: &[(&str, usize)]) {
    let floats = floats.iter().map(|&(key, float)| (key.into(), float.into()));
    let counts = counts.iter().map(|&(key, count)| (key.into(), count.into()));
    put(stage, "constants", Value::Map(floats.chain(counts).collect()));
}

fn maps(items: &mut [Value]) -> impl Iterator<Item = &mut Fields> {
    items
        .iter_mut()
        .filter_map(|item| if let Value::Map(fields) = item { Some(fields) } else { None })
}

fn get<'a>(fields: &'a mut Fields, key: &str) -> Option<&'a mut Value> {
    fields.iter_mut().find(|field| field.0.as_str() == Some(key)).map(|field| &mut field.1)
}

fn put(fields: &mut Fields, key: &str, value: impl Into<Value>) {
    fields.push((key.into(), value.into()));
}

fn take(fields: &mut Fields, key: &str) -> Option<Value> {
    let index = fields.iter().position(|field| field.0.as_str() == Some(key))?;
    Some(fields.remove(index).1)
}

fn within(fields: &mut Fields, key: &str, change: impl FnOnce(&mut Fields)) {
    if let Some(Value::Map(inner)) = get(fields, key) {
        change(inner);
    }
}

fn rename(fields: &mut Fields, old: &str, new: &str) {
    if let Some(value) = take(fields, old) {
        put(fields, new, value);
    }
}

/// Moves some fields into a new struct.
fn nest(fields: &mut Fields, key: &str, moved: &[&str]) {
    let inner = moved.iter().filter_map(|&key| Some((key.into(), take(fields, key)?))).collect();
    put(fields, key, Value::Map(inner));
}
