use wifix_core::{Scan, Site, Size, Survey, store};
use wifix_live::{Baseline, Condition, Finding, Monitor};
use wifix_sim::Simulation;

struct Surveyed {
    simulation: Simulation,
    site: Site,
    baseline: Baseline,
}

impl Surveyed {
    fn new(simulation: Simulation, scans_a_point: usize) -> Self {
        let (site, data) = Site::learn(&simulation.survey(scans_a_point)).unwrap();
        Self { simulation, site, baseline: Baseline::fit(&data).unwrap() }
    }

    fn demo(seed: u64) -> Self {
        Self::new(Simulation::demo(seed), 5)
    }

    fn monitor(&self) -> Monitor {
        Monitor::new(&self.site, &self.baseline).unwrap()
    }

    fn review(&self, scans: &Survey) -> Monitor {
        Monitor::review(&self.site, &self.baseline, scans, |_| Ok(Vec::new())).unwrap()
    }

    /// Visits that do not hear these access points. Their numbers are the site's columns too.
    fn visits_without(&self, count: usize, silent: &[u32]) -> Survey {
        let mut scans = self.simulation.visits(count);
        scans.retain_readings(|number, _| !silent.contains(&number));
        scans
    }
}

fn by(device: Option<&str>, mut scans: Survey) -> Survey {
    scans.labels_mut().iter_mut().for_each(|labels| labels.device = device.map(Into::into));
    scans
}

fn edited(scans: &Survey, mut edit: impl FnMut(&mut Scan)) -> Survey {
    let mut scans: Vec<Scan> = scans.scans().collect();
    scans.iter_mut().for_each(&mut edit);
    scans.into_iter().collect()
}

fn summary(findings: &[Finding]) -> Vec<(Condition, &str)> {
    findings.iter().map(|found| (found.condition, found.access_point.as_str())).collect()
}

#[test]
fn a_sound_site_raises_no_alarm() {
    for seed in 0..5 {
        let demo = Surveyed::demo(seed);
        let scans = demo.simulation.visits(1000);
        let report = demo.review(&scans).report();
        assert_eq!((summary(&report.findings), report.healthy), (vec![], 44), "seed {seed}");
        let mut monitor = demo.monitor();
        for scan in 0..scans.len() {
            monitor.observe(&scans.select([scan]), &[], ());
            assert_eq!(monitor.distrusted(), [0_u32; 0], "seed {seed}, scan {scan}");
        }
    }
}

#[test]
fn silent_moved_and_new_access_points_are_told_apart() {
    let demo = Surveyed::demo(1);
    let names = demo.site.access_points();
    let scans = edited(&demo.visits_without(500, &[3]), |scan| {
        let heard = [10, 30].map(|column| scan.readings.remove(&names[column]));
        for (column, dbm) in [30, 10].into_iter().zip(heard) {
            scan.readings.extend(dbm.map(|dbm| (names[column].clone(), dbm)));
        }
        scan.readings.insert("newcomer".into(), -70.0);
    });
    let monitor = demo.review(&scans);
    let findings = monitor.report().findings;
    let expected = [
        (Condition::Silent, &*names[3]),
        (Condition::Moved, &names[10]),
        (Condition::Moved, &names[30]),
        (Condition::New, "newcomer"),
    ];
    assert_eq!(summary(&findings), expected);
    assert_eq!(monitor.distrusted(), [3, 10, 30]);
    assert_eq!((findings[0].found, &findings[0].building), (0, &Some("library".into())));
}

#[test]
fn one_device_cannot_get_an_access_point_distrusted() {
    let demo = Surveyed::demo(2);
    let lies = demo.visits_without(2000, &[3]);
    let report = demo.review(&by(Some("liar"), lies.clone())).report();
    assert_eq!((report.findings.len(), report.unconfirmed.len()), (0, 1));

    // Not even between honest scans, nor by leaving its name out.
    for name in [Some("liar"), None] {
        let (mut monitor, honest) = (demo.monitor(), demo.simulation.visits(40));
        for turn in 0..honest.len() {
            monitor.observe(&by(name, lies.select(turn * 50..(turn + 1) * 50)), &[], "its address");
            monitor.observe(&honest.select([turn]), &[], "another address");
            assert_eq!(monitor.distrusted(), [0_u32; 0]);
        }
    }
}

#[test]
fn phones_that_lack_a_band_do_not_outvote_one_that_hears_it() {
    let demo = Surveyed::demo(2);
    let (deaf, hearing) = (demo.visits_without(400, &[3]), demo.simulation.visits(400));
    let mut monitor = demo.monitor();
    for turn in 0..deaf.len() {
        monitor.observe(&by(Some("new phone"), hearing.select([turn])), &[], ());
        monitor.observe(
            &by(Some(["old phone", "old watch"][turn % 2]), deaf.select([turn])),
            &[],
            (),
        );
        assert_eq!(monitor.distrusted(), [0_u32; 0]);
    }
}

#[test]
fn tags_that_hear_one_band_get_nothing_distrusted() {
    // Two tags, and one that leaves its name out of every other scan.
    for (seed, names) in
        (0..4).flat_map(|seed| [(seed, [Some("a"), Some("b")]), (seed, [Some("a"), None])])
    {
        let demo = Surveyed::demo(seed);
        let mut scans = demo.visits_without(1000, &Vec::from_iter((0..44).step_by(2)));
        for (labels, name) in scans.labels_mut().iter_mut().zip(names.iter().cycle()) {
            labels.device = name.map(Into::into);
        }
        assert_eq!(summary(&demo.review(&scans).report().findings), [], "{seed}, {names:?}");
        let mut monitor = demo.monitor();
        for scan in 0..scans.len() {
            monitor.observe(&scans.select([scan]), &[], "their address");
            assert_eq!(monitor.distrusted(), [0_u32; 0], "{seed}, {names:?}, scan {scan}");
        }
    }
}

#[test]
fn two_phones_notice_a_wide_outage_of_what_they_heard_before() {
    let demo = Surveyed::demo(1);
    let (mut monitor, half) = (demo.monitor(), Vec::from_iter((0..44).step_by(2)));
    for silent in [&[][..], &half] {
        let mut scans = demo.visits_without(1000, silent);
        for (labels, name) in scans.labels_mut().iter_mut().zip(["a", "b"].iter().cycle()) {
            labels.device = Some(name.into());
        }
        monitor.observe(&scans, &[], ());
        assert_eq!(monitor.distrusted(), silent);
    }
}

#[test]
fn unnamed_scans_count_by_sender_in_a_stream_and_one_by_one_in_a_review() {
    let demo = Surveyed::demo(3);
    let scans = by(None, demo.visits_without(300, &[3]));
    assert_eq!(demo.review(&scans).distrusted(), [3]);
    let mut monitor = demo.monitor();
    monitor.observe(&scans, &[], "first");
    assert_eq!(monitor.distrusted(), [0_u32; 0]);
    monitor.observe(&scans, &[], "second");
    assert_eq!(monitor.distrusted(), [3]);
}

#[test]
fn a_part_of_the_site_that_nobody_visits_is_not_an_outage() {
    let campus = Surveyed::new(Simulation::campus(4, 256, 800), 3);
    let visits = campus.simulation.visits(2000);
    let in_one_building = |&scan: &usize| visits.labels()[scan].building == Some("B1".into());
    let scans = visits.select((0..visits.len()).filter(in_one_building));
    let mut monitor = campus.monitor();
    monitor.observe(&scans, &[], ());
    for report in [monitor.report(), campus.review(&scans).report()] {
        assert_eq!(summary(&report.findings), []);
        assert!(report.unobserved > 128, "{report:?}");
    }
}

#[test]
fn trust_is_lost_in_an_outage_and_returns_after_it() {
    let demo = Surveyed::demo(5);
    let mut monitor = demo.monitor();
    for silent in [&[][..], &[3, 20], &[20], &[]] {
        monitor.observe(&demo.visits_without(600, silent), &[], ());
        assert_eq!(monitor.distrusted(), silent);
    }
}

#[test]
fn trust_returns_even_when_too_little_is_trusted_to_match_by() {
    let home = Surveyed::new(Simulation::home(1), 30);
    let mut monitor = home.monitor();
    for silent in [&[0][..], &[0, 2], &[0, 2, 4]] {
        monitor.observe(&home.visits_without(300, silent), &[], ());
        assert_eq!(monitor.distrusted(), silent);
    }
    monitor.observe(&home.visits_without(300, &[1, 3, 5]), &[], ());
    assert!([0, 2, 4].iter().all(|column| !monitor.distrusted().contains(column)));
}

#[test]
fn a_flood_of_names_is_forgotten_and_a_regular_newcomer_is_not() {
    let (demo, mut passers_by) = (Surveyed::demo(6), 0..);
    let scans = edited(&demo.simulation.visits(400), |scan| {
        scan.readings.insert("regular".into(), -70.0);
        scan.readings.extend(
            passers_by.by_ref().take(50).map(|number| (format!("hotspot {number}"), -80.0)),
        );
    });
    let mut monitor = demo.monitor();
    monitor.observe(&scans, &[], ());
    assert_eq!(summary(&monitor.report().findings), [(Condition::New, "regular")]);
}

#[test]
fn scans_from_elsewhere_and_absurd_readings_are_no_evidence() {
    let demo = Surveyed::demo(7);
    let names = demo.site.access_points();
    let odd = [f32::INFINITY, f32::NEG_INFINITY, f32::MAX, f32::MIN]
        .map(|dbm| Scan::new(names.iter().map(|name| (name, dbm))));
    let scans = odd.into_iter().chain([Scan::default(), Scan::new([("elsewhere", -40.0)])]);
    let report = demo.review(&scans.collect()).report();
    assert_eq!((report.scans, report.scans_used, report.unobserved), (6, 0, 44));
}

#[test]
fn a_baseline_survives_storage_and_fits_one_site_only() {
    let demo = Surveyed::demo(1);
    let loaded: Baseline = store::from_bytes(&store::to_bytes(&demo.baseline).unwrap()).unwrap();
    assert_eq!(loaded, demo.baseline);
    let size = demo.site.size();
    assert!(loaded.validate(size).is_ok());
    assert!(loaded.validate(Size { inputs: size.inputs - 1, ..size }).is_err());
    assert!(loaded.validate(Size { points: size.points + 1, ..size }).is_err());
    assert!(Monitor::new(&Surveyed::new(Simulation::home(1), 3).site, &loaded).is_err());
}
