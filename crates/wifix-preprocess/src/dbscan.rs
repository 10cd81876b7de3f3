//! Density clustering that tells core rows from border rows and noise.
//!
//! A row is core if `min_points` rows lie within `radius` of it, and core rows that near each other
//! share a cluster (Ester and others, 1996). Neighbours are searched for twice, once to count and
//! once to link, and never stored.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use wifix_core::{Error, Features, Metric, Region, Result, Run, Segmenter, Shape};
use wifix_math::stats::quantile;
use wifix_math::{NeighbourIndex, Searcher};

/// The rows that are looked at to choose a radius.
const RADIUS_SAMPLE: usize = 2000;

/// DBSCAN on Euclidean distance.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Dbscan {
    /// The neighbourhood's radius. Without it, the radius that makes `core_share` of the rows core.
    pub radius: Option<f32>,
    /// The rows, itself included, that a core row has within the radius.
    pub min_points: usize,
    /// The share of rows to make core when there is no `radius`.
    pub core_share: f32,
    /// How the clustering becomes regions.
    pub reading: Reading,
}

impl Default for Dbscan {
    fn default() -> Self {
        Self { radius: None, min_points: 8, core_share: 0.9, reading: Reading::Textbook }
    }
}

/// The two ways to read the area-segmentation paper's core, edge and noise.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Reading {
    /// Core, border and noise rows.
    Textbook,
    /// By the sign of scikit-learn's label: the first cluster is noise, the other clusters are
    /// core, and rows in no cluster are edge. It matches the paper's counts.
    Label,
}

/// What a row is to DBSCAN.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// It has enough neighbours.
    Core,
    /// It has a core neighbour.
    Border,
    /// Neither.
    Noise,
}

/// The result of DBSCAN.
#[derive(Debug, Clone, PartialEq)]
pub struct Clustering {
    /// The radius that was used.
    pub radius: f32,
    /// The role of each row.
    pub roles: Vec<Role>,
    /// The cluster of each row. Clusters are numbered in the order of their first core row.
    pub clusters: Vec<Option<u32>>,
}

impl Clustering {
    /// The region of each row.
    pub fn regions(&self, reading: Reading) -> Vec<Region> {
        let region = |(role, cluster): (&Role, &Option<u32>)| match (reading, role, cluster) {
            (Reading::Textbook, Role::Noise, _) | (Reading::Label, _, Some(0)) => Region::Noise,
            (Reading::Textbook, Role::Border, _) | (Reading::Label, _, None) => Region::Edge,
            _ => Region::Core,
        };
        self.roles.iter().zip(&self.clusters).map(region).collect()
    }
}

impl Dbscan {
    /// Clusters the rows. An absent entry counts as 0.
    pub fn cluster(&self, features: &Features, run: &Run) -> Result<Clustering> {
        self.check_settings()?;
        let index = NeighbourIndex::new(features.clone(), Metric::Euclidean)?;
        let radius = self.radius.unwrap_or_else(|| self.choose_radius(&index));
        run.report("clustering", 0, 2, None)?;

        // With two points or fewer to a core, any row that has a neighbour is core, so counting
        // and linking can share one search.
        let is_core = (self.min_points > 2).then(|| {
            search_rows(&index, 1, |searcher, row| {
                searcher.within(features.row(row), radius).len() >= self.min_points
            })
        });
        run.report("clustering", 1, 2, None)?;

        let sets = DisjointSets::new(features.len());
        let counts_as_core =
            |row: u32| is_core.as_ref().is_none_or(|is_core| is_core[row as usize]);
        let links = search_rows(&index, 1, |searcher, row| {
            let neighbours = searcher.within(features.row(row), radius);
            let cores = neighbours
                .iter()
                .map(|near| near.row)
                .filter(|&other| other as usize != row && counts_as_core(other));
            if is_core.as_ref().map_or(neighbours.len() >= self.min_points, |is_core| is_core[row])
            {
                cores
                    .filter(|&other| (other as usize) < row)
                    .for_each(|other| sets.unite(row as u32, other));
                return (Role::Core, Vec::new());
            }
            // Fewer than `min_points`, so these are cheap to keep.
            let cores: Vec<u32> = cores.collect();
            (if cores.is_empty() { Role::Noise } else { Role::Border }, cores)
        });
        run.report("clustering", 2, 2, None)?;

        let firsts: Vec<u32> = (0..)
            .zip(&links)
            .filter(|(row, link)| link.0 == Role::Core && sets.first(*row) == *row)
            .map(|(row, _)| row)
            .collect();
        let cluster_of =
            |core: u32| firsts.partition_point(|&first| first < sets.first(core)) as u32;
        let cluster = |(row, (role, cores)): (u32, &(Role, Vec<u32>))| match role {
            Role::Core => Some(cluster_of(row)),
            _ => cores.iter().map(|&core| cluster_of(core)).min(),
        };
        let clusters = (0..).zip(&links).map(cluster).collect();
        Ok(Clustering { radius, clusters, roles: links.into_iter().map(|link| link.0).collect() })
    }

    fn choose_radius(&self, index: &NeighbourIndex<Features>) -> f32 {
        let step = index.rows().len().div_ceil(RADIUS_SAMPLE);
        let reaches = search_rows(index, step, |searcher, row| {
            searcher
                .nearest(index.rows().row(row), self.min_points)
                .last()
                .map_or(0.0, |last| last.distance)
        });
        // The margin keeps the row that sets the radius inside it, whatever the rounding.
        quantile(reaches, self.core_share.into()).unwrap_or(0.0) * 1.0001
    }

    fn check_settings(&self) -> Result<()> {
        Error::require(
            self.radius.is_none_or(|radius| radius > 0.0),
            "dbscan",
            "needs a `radius` above 0",
        )?;
        Error::require(self.min_points > 0, "dbscan", "needs `min_points` of at least 1")?;
        Error::require(
            (0.0..=1.0).contains(&self.core_share),
            "dbscan",
            "needs a `core_share` from 0 to 1",
        )
    }
}

#[typetag::serde(name = "dbscan")]
impl Segmenter for Dbscan {
    fn check(&self, input: Shape) -> Result<()> {
        self.check_settings()?;
        input.require_scaled("dbscan")
    }

    fn segment(&self, features: &Features, run: &Run) -> Result<Vec<Region>> {
        Ok(self.cluster(features, run)?.regions(self.reading))
    }
}

/// Calls `search` for every `step`-th row, in parallel.
fn search_rows<T: Send>(
    index: &NeighbourIndex<Features>,
    step: usize,
    search: impl Fn(&mut Searcher<'_, Features>, usize) -> T + Sync + Send,
) -> Vec<T> {
    (0..index.rows().len())
        .into_par_iter()
        .step_by(step)
        .map_init(|| index.searcher(&[]), search)
        .collect()
}

/// Union-find that threads can share. A set's root is its lowest row, whatever the order of unions.
struct DisjointSets(Vec<AtomicU32>);

impl DisjointSets {
    fn new(rows: usize) -> Self {
        Self((0..rows as u32).map(AtomicU32::new).collect())
    }

    fn first(&self, mut row: u32) -> u32 {
        loop {
            let parent = self.0[row as usize].load(Relaxed);
            let grandparent = self.0[parent as usize].load(Relaxed);
            if grandparent == parent {
                return parent;
            }
            self.0[row as usize].fetch_min(grandparent, Relaxed);
            row = grandparent;
        }
    }

    fn unite(&self, a: u32, b: u32) {
        loop {
            let (a, b) = (self.first(a), self.first(b));
            let (low, high) = (a.min(b), a.max(b));
            if low == high
                || self.0[high as usize].compare_exchange(high, low, Relaxed, Relaxed).is_ok()
            {
                return;
            }
        }
    }
}
