use wifix_core::{Features, Labels, Result, Scan, Site, Survey, store};

#[test]
fn a_batch_is_stored_whole_however_wide_it_is() -> Result<()> {
    for last in [7, 65_535, 65_536] {
        let mut batch = Features::sparse(last as usize + 1);
        batch.push([(3, 1.0), (5, 2.0), (last, 3.0)]);
        assert_eq!(store::from_bytes::<Features>(&store::to_bytes(&batch)?)?, batch);
    }
    Ok(())
}

#[test]
fn readings_of_other_access_points_are_counted_for_each_row() -> Result<()> {
    let scan = |names: &[&str]| Scan::new(names.iter().map(|name| (name, -60.0)));
    let survey = ["hall", "den"].map(|place| scan(&["a", "b"]).with(Labels::place(place)));
    let (site, _) = Site::learn(&Survey::from_iter(survey))?;
    let scans = Survey::from_iter([scan(&["a"]), scan(&["b", "x", "y"])]);
    let batch = site.features(&scans).with_unavailable([0]).select([1, 0]);
    assert_eq!([batch.unlisted(0), batch.unlisted(1)], [2, 0]);
    Ok(())
}
