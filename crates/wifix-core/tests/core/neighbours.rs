use proptest::collection::vec;
use proptest::prelude::*;
use wifix_core::{Features, Metric, Point, Points, distance};
use wifix_math::NeighbourIndex;

const WIDTH: usize = 9;

/// Whole numbers, so that distances are exact and ties are common.
fn row() -> impl Strategy<Value = Vec<f32>> {
    vec((-6..5).prop_map(|level: i32| level.max(0) as f32), WIDTH)
}

/// Empty columns past the last make the search take the rows for sparse.
fn sparse(rows: &[Vec<f32>], width: usize) -> Features {
    let mut features = Features::sparse(width);
    rows.iter().for_each(|row| features.push((0..).zip(row.clone()).filter(|cell| cell.1 != 0.0)));
    features
}

fn plain_distance(metric: Metric, a: &[f32], b: &[f32], down: usize) -> f32 {
    let sum = |term: fn(f32, f32) -> f32| {
        a.iter().zip(b).skip(down).map(|(&a, &b)| term(a, b)).sum::<f32>()
    };
    match metric {
        Metric::Euclidean => sum(|a, b| (a - b).powi(2)).sqrt(),
        Metric::Manhattan => sum(|a, b| (a - b).abs()),
        Metric::Sorensen => sum(|a, b| (a - b).abs()) / sum(|a, b| a + b).max(1e-9),
    }
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn search_finds_what_comparing_every_row_finds(
        mut rows in vec(row(), 1..80), query in row(), count in 1..20_usize, down in 0..3_usize,
        width in prop_oneof![Just(WIDTH), Just(10 * WIDTH)],
    ) {
        rows[0][WIDTH - 1] = 1.0;
        let queries = sparse(std::slice::from_ref(&query), width).with_unavailable(0..down as u32);
        for metric in [Metric::Euclidean, Metric::Manhattan, Metric::Sorensen] {
            let mut expected: Vec<(f32, u32)> = rows.iter().map(|row| plain_distance(metric, row, &query, down) + 0.0).zip(0..).collect();
            expected.sort_by(|a, b| a.0.total_cmp(&b.0));
            expected.truncate(count);
            let index = NeighbourIndex::new(sparse(&rows, width), metric)?;
            let mut searcher = index.searcher(queries.unavailable());
            let found = searcher.nearest(queries.row(0), count).iter();
            prop_assert_eq!(found.map(|near| (near.distance, near.row)).collect::<Vec<_>>(), expected);
        }
    }

    #[test]
    fn rows_far_from_zero_keep_their_distances(
        rows in vec(row(), 1..40), width in prop_oneof![Just(WIDTH), Just(10 * WIDTH)],
    ) {
        let far = Vec::from_iter(rows.iter().map(|row| row.iter().map(|cell| cell + 1e4).collect()));
        let index = NeighbourIndex::new(sparse(&far, width), Metric::Euclidean)?;
        for near in index.searcher(&[]).nearest(index.rows().row(0), rows.len()) {
            let plain = plain_distance(Metric::Euclidean, &rows[0], &rows[near.row as usize], 0);
            prop_assert_eq!(near.distance, plain);
        }
    }

    #[test]
    fn a_neighbourhood_holds_the_nearest_points_of_its_level(spots in vec((0..30, 0..30, 0..2_u32), 1..60)) {
        let point = |&(x, y, level): &(i32, i32, u32)| Point { xy: [x as f32, y as f32], level, area: level };
        let points = Points::new(spots.iter().map(point).collect(), true);
        let all = Vec::from_iter(0..points.len() as u32);
        for (own, found) in points.iter().zip(points.neighbourhoods(&all, 5)) {
            let on_level = points.iter().filter(|other| other.level == own.level);
            let mut expected: Vec<f32> = on_level.map(|other| distance(own.xy, other.xy)).collect();
            expected.sort_by(f32::total_cmp);
            expected.truncate(5);
            prop_assert_eq!(found.iter().map(|near| near.1).collect::<Vec<_>>(), expected);
        }
    }
}
