//! The routers, around stand-in stages whose answers are known.

use serde::{Deserialize, Serialize};
use wifix_core::contract::{check_model, sample};
use wifix_core::{
    Answer, Branch, Dataset, Error, Features, Form, Learner, Model, Points, Region, Result, Run,
    Segmenter, Shape, Size, Transform, TransformLearner, Trial, distance,
};
use wifix_routing::{Cascade, CoreEdge, Fuse};

/// Any failure fails the test.
type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

/// Answers with the position of the nearest training row, moved `east`, and `points` near it.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
struct Nearest {
    east: f32,
    points: usize,
}

fn nearest(east: f32, points: usize) -> Branch {
    Branch::new(Nearest { east, points })
}

#[derive(Debug, Serialize, Deserialize)]
struct FittedNearest(Nearest, Features, Vec<u32>, Points);

#[typetag::serde(name = "nearest")]
impl Learner for Nearest {
    fn check(&self, _: Shape) -> Result<()> {
        Error::require(self.points > 0, "nearest", "needs `points`")
    }

    fn fit(&self, data: &Dataset, _: &Run) -> Result<Box<dyn Model>> {
        self.check_for(data)?;
        let (rows, points) = (data.features().clone(), Points::clone(data.points()));
        Ok(Box::new(FittedNearest(*self, rows, data.targets().to_vec(), points)))
    }
}

#[typetag::serde(name = "nearest")]
impl Model for FittedNearest {
    fn predict(&self, features: &Features) -> Result<Vec<Answer>> {
        let Self(settings, rows, targets, points) = self;
        let index = wifix_math::NeighbourIndex::new(rows.clone(), wifix_core::Metric::Euclidean)?;
        let around =
            points.neighbourhoods(&Vec::from_iter(0..points.len() as u32), settings.points);
        features.check(rows.width())?;
        let answer = |row| {
            let point = targets[index.searcher(&[]).nearest(row, 1)[0].row as usize] as usize;
            let [x, y] = points[point].xy;
            let weights = around[point].iter().map(|near| (near.0, 1.0));
            Answer { position: Some([x + settings.east, y]), ..Answer::from_weights(weights) }
        };
        Ok(features.rows().map(answer).collect())
    }

    fn validate(&self, size: Size) -> Result<()> {
        size.admit(self.1.width(), &self.2)
    }
}

/// Doubles every value. As a segmenter, it puts the first half of the rows in the core.
#[derive(Debug, Serialize, Deserialize)]
struct Plain {}

#[typetag::serde(name = "plain")]
impl TransformLearner for Plain {
    fn check(&self, input: Shape) -> Result<Form> {
        Ok(input.form)
    }

    fn fit(&self, _: &Dataset, _: &Run) -> Result<Box<dyn Transform>> {
        Ok(Box::new(Self {}))
    }
}

#[typetag::serde(name = "plain")]
impl Transform for Plain {
    fn apply(&self, features: &Features) -> Result<Features> {
        features.check(12).map(|()| features.map(|_, value| 2.0 * value))
    }

    fn validate(&self, inputs: usize) -> Result<usize> {
        Ok(inputs)
    }
}

#[typetag::serde(name = "plain")]
impl Segmenter for Plain {
    fn check(&self, _: Shape) -> Result<()> {
        Ok(())
    }

    fn segment(&self, features: &Features, _: &Run) -> Result<Vec<Region>> {
        let region = |row| if row < features.len() / 2 { Region::Core } else { Region::Edge };
        Ok((0..features.len()).map(region).collect())
    }
}

fn core_edge() -> CoreEdge {
    let (scaler, segmenter) = (Box::new(Plain {}), Box::new(Plain {}));
    CoreEdge { scaler, segmenter, core: nearest(1.0, 1), edge: nearest(-1.0, 1) }
}

/// How far east of its true position each row is placed.
fn offsets(model: &dyn Model, data: &Dataset) -> Result<Vec<f32>> {
    let offset = |(row, answer): (usize, &Answer)| {
        Ok(answer.decide(data.points())?.xy[0] - data.point(row).xy[0])
    };
    model.predict(data.features())?.iter().enumerate().map(offset).collect()
}

#[test]
fn every_router_keeps_the_contract() -> Outcome {
    check_model(&core_edge())?;
    check_model(&Cascade { zones: 4, zone: nearest(0.0, 1), position: nearest(0.0, 1) })?;
    Ok(check_model(&Fuse::new([nearest(0.0, 3), nearest(1.0, 1).after(Plain {})]))?)
}

#[test]
fn core_edge_sends_a_row_to_the_branch_of_its_nearest_training_row() -> Outcome {
    let data = sample(Form::Levels)?;
    let model = core_edge().fit(&data, &Run::default())?;
    let new = data.with_features(data.features().map(|_, level| level + 0.002))?;
    assert_eq!(offsets(&*model, &new)?, [[1.0; 48], [-1.0; 48]].concat());
    Ok(())
}

#[test]
fn the_cascade_names_a_point_of_the_zone_and_takes_the_second_branchs_position() -> Outcome {
    let data = sample(Form::Levels)?;
    let model = Cascade { zones: 4, zone: nearest(50.0, 1), position: nearest(2.0, 1) }
        .fit(&data, &Run::default())?;
    assert_eq!(offsets(&*model, &data)?, [2.0; 96]);
    let named =
        model.predict(data.features())?.iter().flat_map(Answer::likeliest).collect::<Vec<_>>();
    assert_eq!(named, data.targets());
    Ok(())
}

#[test]
fn a_branch_that_names_one_point_is_not_taken_to_be_certain() -> Outcome {
    let data = sample(Form::Levels)?;
    let model = Fuse::new([nearest(-1.0, 5), nearest(1.0, 1)]).fit(&data, &Run::default())?;
    assert!(offsets(&*model, &data)?.iter().all(|offset| offset.abs() < 0.01));
    Ok(())
}

#[test]
fn a_fusion_is_tuned_through_the_transforms_before_it() -> Outcome {
    let data = sample(Form::Levels)?;
    let (test, train): (Vec<_>, _) = (0..data.len()).partition(|row| row % 6 == 0);
    let trials = [Trial::new(train, data.select(&test))];
    let error = |tune| -> Outcome<f32> {
        let branch = Branch::new(Fuse { tune, ..Fuse::new([nearest(0.0, 5), nearest(3.0, 5)]) });
        let model = branch.after(Plain {}).cross_fit(&data, &trials, &Run::default())?.model;
        let placed = model.predict(&data.features().select([0]))?[0].decide(data.points())?.xy;
        Ok(distance(placed, data.point(0).xy))
    };
    assert!(error(true)? < 0.5 * error(false)?);
    Ok(())
}
