use wifix::eval::FloorPlan;
use wifix_survey::PlanFolder;

fn plan(floor: Option<&str>, right: f64) -> FloorPlan {
    let image = br#"<svg xmlns="http://www.w3.org/2000/svg"/>"#;
    let mut plan = FloorPlan::new(image, [0.0, 0.0, right, 5.0]).unwrap();
    plan.floor = floor.map(Into::into);
    plan
}

#[test]
fn a_floor_has_one_plan_which_follows_that_of_all_floors() {
    let folder = tempfile::tempdir().unwrap();
    let plans = PlanFolder::beside(&folder.path().join("home.jsonl"));
    let rights =
        || Vec::from_iter(plans.read(|fault| panic!("{fault}")).iter().map(|plan| plan.edges()[2]));
    assert!(rights().is_empty());
    for (floor, right) in [(Some("../1"), 1.0), (Some("02"), 2.0), (Some("2"), 3.0), (None, 4.0)] {
        plans.put(&plan(floor, right)).unwrap();
    }
    assert_eq!(rights(), [4.0, 1.0, 3.0]);
    plans.remove(&Some("../1".into()), &None).unwrap();
    assert_eq!(rights(), [4.0, 3.0]);
    assert!(plans.remove(&Some("../1".into()), &None).is_err());
    assert_eq!(plans, PlanFolder::beside(&folder.path().join("home.model")));
}
