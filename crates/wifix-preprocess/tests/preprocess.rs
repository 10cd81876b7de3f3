//! DBSCAN against linfa's, and the other stages against values worked out by hand.

use linfa::traits::Transformer;
use ndarray::Array2;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use wifix_core::{Dataset, Features, Region, Result, Run, TransformLearner};
use wifix_preprocess::{Dbscan, Powed, Reading, Role, Select, Strongest, ZScore};

proptest! {
    #![proptest_config(Config { cases: 100, rng_seed: RngSeed::Fixed(2), failure_persistence: None, ..Config::default() })]

    #[test]
    fn clusters_agree_with_linfa(rows in prop::collection::vec([-8..8_i8, -8..8, 0..3], 2..120), min_points in 2..7_usize) {
        // No distance between whole-numbered rows is near this radius.
        const RADIUS: f32 = 2.1;
        let cells: Vec<f32> = rows.iter().flatten().map(|&cell| cell.into()).collect();
        let records = Array2::from_shape_vec((rows.len(), 3), cells.clone())?;
        let theirs = linfa_clustering::Dbscan::params(min_points).tolerance(RADIUS).transform(&records)?;
        let dbscan = Dbscan { radius: Some(RADIUS), min_points, ..Dbscan::default() };
        let ours = dbscan.cluster(&Features::dense(3, cells)?, &Run::default())?;
        prop_assert_eq!(Vec::from_iter(ours.clusters.iter().map(|cluster| cluster.map(|number| number as usize))), theirs.to_vec());
    }
}

#[test]
fn both_readings_of_a_clustering() -> Result<()> {
    use Region::{Core, Edge, Noise};
    let features = Features::dense(1, vec![1.0, 2.0, 3.0, 11.0, 12.0, 13.0, 30.0])?;
    let dbscan = Dbscan { radius: Some(1.5), min_points: 3, ..Dbscan::default() };
    let clustering = dbscan.cluster(&features, &Run::default())?;
    assert_eq!(clustering.regions(Reading::Textbook), [Edge, Core, Edge, Edge, Core, Edge, Noise]);
    assert_eq!(clustering.regions(Reading::Label), [Noise, Noise, Noise, Core, Core, Core, Edge]);
    Ok(())
}

#[test]
fn the_chosen_radius_makes_the_wanted_share_core() -> Result<()> {
    let features = Features::dense(1, (0..100).map(|step| (step * step) as f32 / 100.0).collect())?;
    let dbscan = Dbscan { core_share: 0.7, min_points: 3, ..Dbscan::default() };
    let roles = dbscan.cluster(&features, &Run::default())?.roles;
    assert_eq!(roles.iter().filter(|&&role| role == Role::Core).count(), 70);
    Ok(())
}

fn transformed(learner: &dyn TransformLearner) -> Result<Vec<f32>> {
    let mut readings = Features::sparse(3);
    readings.push([(0, -50.0), (2, -99.0)]);
    readings.push([(0, -99.0), (1, -50.0)]);
    let transform =
        learner.fit(&Dataset::with_classes(readings.clone(), vec![0, 1])?, &Run::default())?;
    Ok(transform.apply(&readings)?.to_dense())
}

#[test]
fn transforms_give_the_right_values_and_leave_unheard_absent() -> Result<()> {
    assert_eq!(transformed(&ZScore {})?, [1.0, 0.0, -1.0, -1.0, 1.0, 0.0]);
    assert_eq!(transformed(&Powed { exponent: 1.0 })?, [0.5, 0.0, 0.01, 0.01, 0.5, 0.0]);
    assert_eq!(transformed(&Powed { exponent: 2.0 })?[0], 0.25);
    assert_eq!(transformed(&Strongest { count: 2 })?, [1.0, 0.0, 0.5, 0.5, 1.0, 0.0]);
    assert_eq!(
        transformed(&Select { keep_strongest: 1, ..Select::default() })?,
        [-50.0, 0.0, -99.0, -50.0]
    );
    Ok(())
}
