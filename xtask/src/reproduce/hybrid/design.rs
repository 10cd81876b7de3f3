//! Figures 2 and 3 and Table 1: how the paper chose its components, layers and classifier.

use anyhow::Result;
use wifix::eval::{Figure, Table, plot};
use wifix::experiment::Task;
use wifix::preprocess::MinMax;
use wifix::reduce::Lda;
use wifix::{Labels, Run, Site, Survey, TransformLearner, Zones};
use wifix_math::stats::mean_and_variance;

use super::{INDOORS, PLACES, pipeline, task};
use crate::reproduce::document::Section;
use crate::reproduce::lab::{Lab, with};
use crate::reproduce::scores::{self, NONE};

const ZONES: usize = 10;
const COMPONENTS: usize = 5;

pub fn components(lab: &Lab) -> Result<Section> {
    let mut table = Table::new(["Variance in 5 components", "Paper", "Ours", "Variance"]);
    let mut lines = Vec::new();
    for (site, name) in PLACES {
        let task = task(lab, site, lab.seeds.end)?;
        let runs = task.divisions().iter().map(|division| {
            let [train, _] = task.sides(division);
            let (_, data) = Site::learn(&train)?;
            let scaled = MinMax {}.fit(&data, &Run::default())?.apply(data.features())?;
            let lda = Lda { components: ZONES - 1, groups: ZONES, ..Lda::default() };
            Ok(lda.project(&data.with_features(scaled)?)?.explained_variance_ratio().to_vec())
        });
        let runs = runs.collect::<Result<Vec<_>>>()?;
        let explained = |count: usize| {
            mean_and_variance(
                runs.iter().map(|ratios| 100.0 * ratios.iter().take(count).sum::<f64>()),
            )
        };
        let (mean, variance) = explained(COMPONENTS);
        table.push([name, "98% or more", &format!("{mean:.1}%"), &format!("{variance:.3}")]);
        lines.push((
            name.into(),
            (1..ZONES).map(|count| (count as f64, explained(count).0)).collect(),
        ));
    }
    Ok(Section::new("Figure 2: LDA components")
        .table(table)
        .text(
            "How much five components hold depends on a site's shape and its zones, which differ \
         from the paper's.",
        )
        .plot(plot::lines("Figure 2: variance between zones", "components", "% explained", &lines)))
}

pub fn layers(lab: &Lab) -> Result<Section> {
    let (site, name) = INDOORS[1];
    let (mut table, mut lines) = (scores::table(&format!("Mean error at {name}")), Vec::new());
    for depth in 2..=5 {
        let mut points = Vec::new();
        for width in [100, 200, 300] {
            let layers = format!("dnn-regressor.layers = [{:?}]", vec![width; depth]);
            let pipeline = with(&pipeline(false)?, &layers)?;
            let tested = lab
                .trials(name, &pipeline, &task(lab, site, 1)?, &lab.site(site)?.test)?
                .remove(0)
                .tested;
            let paper = if depth >= 4 && width == 300 { "best" } else { NONE };
            table.push(scores::row(
                &format!("{depth} layers of {width}"),
                paper,
                Figure::MEAN,
                [&tested],
            ));
            points.push((f64::from(width), tested[0].get(Figure::MEAN)));
        }
        lines.push((format!("{depth} layers"), points));
    }
    let title = format!("Figure 3: held-out points at {name}");
    Ok(Section::new("Figure 3: depth and width")
        .table(table)
        .text(
            "The paper plots training accuracy, which rewards size; on points that were held out, \
         size makes little difference.",
        )
        .plot(plot::lines(&title, "width", "mean error (m)", &lines)))
}

pub fn zones(lab: &Lab) -> Result<Section> {
    let classifiers = [
        ("SVM", "near 100%", "type = 'svm'"),
        ("k-NN", "below the SVM", "type = 'knn'"),
        ("ANN", "below the SVM", "type = 'mlp'\nepochs = 30"),
    ];
    let mut table = scores::table("Zone right");
    for (site, name) in PLACES {
        let (by_point, scans) = (task(lab, site, lab.seeds.end)?, lab.site(site)?);
        let [survey, official] = zoned([scans.survey.clone(), scans.test.clone()])?;
        let task = Task::divided(survey, by_point.divisions().to_vec())?;
        for (classifier, paper, model) in classifiers {
            let (name, model): (_, toml::Table) = (format!("{name}, {classifier}"), model.parse()?);
            let pipeline = pipeline(false)?.edited(|kind, stage| {
                if kind == "cascade" {
                    stage.clone_from(&model);
                }
            })?;
            let trials = lab.trials(&name, &pipeline, &task, &official)?;
            table.push(scores::row(
                &name,
                paper,
                Figure::PLACE,
                trials.iter().map(|it| &it.tested),
            ));
        }
    }
    Ok(Section::new("Table 1: the zone classifier").table(table).text(
        "Our zones are adjoining parts of one floor, so scans near a border fall on either \
             side of it, and no classifier is clearly ahead.",
    ))
}

/// Labels each scan with the zone of the nearest point of the first survey. Each site has one floor.
fn zoned(mut surveys: [Survey; 2]) -> Result<[Survey; 2]> {
    let (site, data) = Site::learn(&surveys[0])?;
    let mut points = Vec::new();
    for (zone, members) in Zones::of(&data, ZONES).members.iter().enumerate() {
        let positions =
            members.iter().filter_map(|&point| site.position(site.points()[point as usize].xy));
        points.extend(positions.map(|position| (position, zone)));
    }
    for labels in surveys.iter_mut().flat_map(Survey::labels_mut) {
        let gaps = points
            .iter()
            .filter_map(|&(point, zone)| Some((labels.position?.distance(point)?, zone)));
        let nearest = gaps.min_by(|a, b| a.0.total_cmp(&b.0));
        *labels = nearest.map(|(_, zone)| Labels::place(&zone.to_string())).unwrap_or_default();
    }
    Ok(surveys)
}
