//! The router of the SVM and DNN paper.

use serde::{Deserialize, Serialize};
use wifix_core::{
    Answer, Branch, Dataset, Error, Features, Form, Learner, Model, Points, Result, Run, Shape,
    Size, Zones, distance,
};

/// One branch picks the zone. Another is told that zone, in extra columns, and gives the position.
///
/// Zones are the survey's places where they suit, and otherwise compact parts of each floor. In a
/// survey with no coordinates they are the places, and the first branch alone answers.
#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Cascade {
    /// About how many zones to divide the site into. Each floor has at least one.
    pub zones: usize,
    /// Classifies the zone.
    pub zone: Branch,
    /// Gives the position.
    pub position: Branch,
}

#[typetag::serde(name = "cascade")]
impl Learner for Cascade {
    fn check(&self, input: Shape) -> Result<()> {
        Error::require(self.zones > 1, "cascade", "needs at least 2 `zones`")?;
        input.require_scaled("cascade")?;
        if !input.coordinates {
            return self.zone.check(input);
        }
        self.zone.check(Shape { points: self.zones.min(input.points), ..input })?;
        self.position.check(Shape { form: Form::Numbers, ..input })
    }

    fn fit(&self, data: &Dataset, run: &Run) -> Result<Box<dyn Model>> {
        self.check_for(data)?;
        if !data.points().has_coordinates() {
            return self.zone.fit(data, &run.part(0));
        }
        let zones = Zones::of(data, self.zones);
        let zoned = zones.relabel(data)?;
        let zone = self.zone.fit(&zoned, &run.part(0))?;
        // Training on the predicted zones shows the second branch the first one's mistakes.
        let told =
            with_zones(data.features(), &zone.predict(data.features())?, zones.members.len());
        let position = self.position.fit(&data.with_features(told)?, &run.part(1))?;
        Ok(Box::new(Cascaded {
            zone,
            position,
            members: zones.members,
            points: Points::clone(data.points()),
        }))
    }
}

fn with_zones(features: &Features, zones: &[Answer], count: usize) -> Features {
    let mut marks = Features::sparse(count);
    zones.iter().for_each(|answer| marks.push(answer.likeliest().map(|zone| (zone, 1.0))));
    features.beside(&marks)
}

#[derive(Debug, Serialize, Deserialize)]
struct Cascaded {
    zone: Box<dyn Model>,
    position: Box<dyn Model>,
    /// The points in each zone.
    members: Vec<Vec<u32>>,
    points: Points,
}

impl Cascaded {
    /// Each zone's chance goes to its point nearest the position, which names floor and place.
    fn combine(&self, zone: &Answer, position: &Answer) -> Result<Answer> {
        let xy = position.decide(&self.points)?.xy;
        let nearest = |&(zone, chance): &(u32, f32)| {
            let members = self.members.get(zone as usize)?.iter();
            Some((
                *members
                    .min_by_key(|&&point| distance(self.points[point as usize].xy, xy).to_bits())?,
                chance,
            ))
        };
        Ok(Answer {
            position: Some(xy),
            ..Answer::from_weights(zone.probabilities.iter().filter_map(nearest))
        })
    }
}

#[typetag::serde(name = "cascade")]
impl Model for Cascaded {
    fn predict(&self, features: &Features) -> Result<Vec<Answer>> {
        let zones = self.zone.predict(features)?;
        let positions = self.position.predict(&with_zones(features, &zones, self.members.len()))?;
        zones.iter().zip(&positions).map(|(zone, position)| self.combine(zone, position)).collect()
    }

    fn validate(&self, size: Size) -> Result<()> {
        self.points.validate(size.points)?;
        size.admit(size.inputs, &self.members.concat())?;
        self.zone.validate(Size { points: self.members.len(), ..size })?;
        self.position.validate(Size { inputs: size.inputs + self.members.len(), ..size })
    }
}
