//! Access point health on a real site.

use wifix::Pipeline;

#[test]
#[ignore = "needs the public surveys"]
fn faults_put_into_ujiindoorloc_are_found_and_distrusting_them_helps() {
    let pipeline = Pipeline::built_in(Pipeline::DEFAULT).unwrap();
    let table = xtask::bench::live::health::measure(&pipeline, 0).unwrap();
    let figure = |row: usize, column: usize| {
        table.rows[row][column].trim_end_matches('%').parse::<f64>().unwrap()
    };
    let [found, wrong, trusting, distrusting] = [2, 3, 4, 5];
    // One scan that changes its building is 0.9% of the summed error.
    assert!(figure(0, distrusting) <= 1.015 * figure(0, trusting), "{table}");
    for faulty in [1, 2] {
        assert!(figure(faulty, found) >= 80.0 && figure(faulty, wrong) <= 10.0, "{table}");
        assert!(figure(faulty, distrusting) < figure(faulty, trusting), "{table}");
    }
}
