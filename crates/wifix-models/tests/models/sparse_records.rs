//! Records in compressed sparse rows.

use ndarray::{Array1, Array2};
use proptest::prelude::*;
use wifix_models::{Csr, Error, FitFloats, FitLabels, Forest, Knn, Mlp, Records, Run};

use crate::uniform;

fn parts(table: &Array2<f64>) -> (Vec<usize>, Vec<u32>, Vec<f64>) {
    let (mut starts, mut entries) = (vec![0], (Vec::new(), Vec::new()));
    for row in table.rows() {
        entries.extend((0..).zip(row.iter().copied()).filter(|entry| entry.1 != 0.0));
        starts.push(entries.0.len());
    }
    (starts, entries.0, entries.1)
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 12,
        rng_seed: proptest::test_runner::RngSeed::Fixed(0),
        ..ProptestConfig::default()
    })]

    #[test]
    fn sparse_records_give_what_dense_ones_do(seed in 0..1000_u64, density in 0.02..0.4) {
        let mut table = uniform(60, 40, seed).mapv(|it| if it.abs() < density { it } else { 0.0 });
        // It is centred, and so has a value in the new row below, which has no entry for it.
        table.column_mut(3).assign(&Array1::linspace(1e6, 1e6 + 1.0, 60));
        let (targets, run) = (table.column(0).to_owned(), Run::default());
        let mut new = table.clone();
        new[(0, 3)] = 0.0;
        let [(starts, columns, values), new_parts] = [&table, &new].map(parts);
        let sparse = Records::Sparse(Csr::new(40, &starts, &columns, &values)?);
        let new_sparse = Records::Sparse(Csr::new(40, &new_parts.0, &new_parts.1, &new_parts.2)?);

        let knn = |records| Knn::default().fit_floats(records, targets.view(), &run);
        prop_assert_eq!(knn(sparse)?.try_predict(new_sparse)?, knn((&table).into())?.try_predict(&new)?);
        let labels = Array1::from_iter((0..60).map(|row: usize| row % 3));
        let mlp = |records| Mlp { epochs: 2, ..Mlp::default() }.fit_labels(records, labels.view(), &run);
        prop_assert_eq!(mlp(sparse)?.probabilities(new_sparse)?, mlp((&table).into())?.probabilities(&new)?);
    }
}

#[test]
fn malformed_rows_are_refused() {
    let cases: [(&[usize], &[u32]); 5] = [
        (&[], &[0, 1]),
        (&[0, 3], &[0, 1]),
        (&[2, 0], &[0, 1]),
        (&[0, 2], &[1, 1]),
        (&[0, 2], &[0, 5]),
    ];
    for (starts, columns) in cases {
        assert!(Csr::new(5, starts, columns, &[1.0, 2.0]).is_err(), "{starts:?} {columns:?}");
    }
}

#[test]
fn a_run_can_cancel_the_fit() {
    let run = Run::default().on_progress(|progress| progress.cancel());
    let records = uniform(20, 2, 0);
    let fitted = Forest::default().fit_floats((&records).into(), records.column(0), &run);
    assert!(matches!(fitted, Err(Error::Cancelled)));
}
