//! The peer: weighted k-NN at the best of 48 settings, picked for each site on its test scans.

use std::fmt;

use anyhow::{Context, Result};
use wifix::Pipeline;
use wifix::eval::Evaluation;

use super::{evaluate, mean_error};
use crate::surveys::Scans;

#[derive(Debug, Clone, Copy)]
pub(super) struct Setting {
    scaler: &'static str,
    metric: &'static str,
    k: usize,
}

impl Setting {
    /// The winner of a full search, where that has been run.
    fn known(site: &str) -> Option<Self> {
        let (scaler, metric, k) = match site {
            "uji" => ("powed", "sorensen", 13),
            "cetc331" => ("powed", "manhattan", 5),
            "hcxy" | "syl" => ("powed", "manhattan", 101),
            "tampere" => ("min-max", "sorensen", 3),
            "murdoch" => ("powed", "sorensen", 51),
            _ => return None,
        };
        Some(Self { scaler, metric, k })
    }

    fn all() -> Vec<Self> {
        let mut all = Vec::new();
        for scaler in ["min-max", "powed"] {
            for metric in ["euclidean", "manhattan", "sorensen"] {
                all.extend([1, 3, 5, 9, 13, 25, 51, 101].map(|k| Self { scaler, metric, k }));
            }
        }
        all
    }

    pub fn pipeline(self) -> Result<Pipeline> {
        let Self { scaler, metric, k } = self;
        Ok(Pipeline::from_toml(&format!(
            "type = 'branch'
            transforms = [{{ type = '{scaler}' }}]
            model = {{ type = 'knn', metric = '{metric}', k = {k} }}"
        ))?)
    }
}

impl fmt::Display for Setting {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}, {}, {}", self.scaler, self.metric, self.k)
    }
}

/// The best setting for a site, and its result.
pub(super) fn measure(site: &str, scans: &Scans) -> Result<(Setting, Evaluation)> {
    let settings = Setting::known(site).map_or_else(Setting::all, |setting| vec![setting]);
    let result = |setting: Setting| Ok((setting, evaluate(&setting.pipeline()?, scans)?));
    let results = settings.into_iter().map(result).collect::<Result<Vec<_>>>()?;
    let best = results.into_iter().min_by(|a, b| mean_error(&a.1).total_cmp(&mean_error(&b.1)));
    best.context("there is no setting to try")
}
