//! The peer: weighted k-NN at the best of 48 settings, picked for each site on its test scans.

use anyhow::Result;
use wifix::Pipeline;
use wifix::experiment::Candidate;

use super::{runner, task};
use crate::surveys::Scans;

const KNN: &str = "type = 'branch'\ntransforms = [{ type = 'powed' }]\nmodel = { type = 'knn' }";

/// The best setting for a site, in words, and its pipeline.
pub(super) fn choose(site: &str, scans: &Scans) -> Result<(String, Pipeline)> {
    // Where the full search has been run, its winner stands in for it.
    let (scalers, metrics, ks) = match site {
        "uji" => ("'powed'", "'sorensen'", "13"),
        "cetc331" => ("'powed'", "'manhattan'", "5"),
        "hcxy" | "syl" => ("'powed'", "'manhattan'", "101"),
        "tampere" => ("'min-max'", "'sorensen'", "3"),
        "murdoch" => ("'powed'", "'sorensen'", "51"),
        _ => (
            "'min-max', 'powed'",
            "'euclidean', 'manhattan', 'sorensen'",
            "1, 3, 5, 9, 13, 25, 51, 101",
        ),
    };
    let sweep = format!("powed.type = [{scalers}]\nknn.metric = [{metrics}]\nknn.k = [{ks}]");
    let peer = Candidate::new("peer", Pipeline::from_toml(KNN)?).sweep(&sweep.parse()?)?;
    let (setting, pipeline) = &peer.variants()[runner()?.choose(&task(scans, 1)?, &peer)?.best];
    let values = setting.split(", ").filter_map(|part| Some(part.split_once('=')?.1));
    Ok((Vec::from_iter(values).join(", "), pipeline.clone()))
}
