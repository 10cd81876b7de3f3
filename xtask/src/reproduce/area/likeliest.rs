//! A stage that answers with one surveyed point, as the paper's classifiers do.

use serde::{Deserialize, Serialize};
use wifix::{Answer, Dataset, Features, Learner, Model, Run, Shape, Size, StageError};

#[derive(Debug, Serialize, Deserialize)]
struct Likeliest<M> {
    model: M,
}

type Settings = Likeliest<Box<dyn Learner>>;
type Fitted = Likeliest<Box<dyn Model>>;

#[typetag::serde(name = "likeliest")]
impl Learner for Settings {
    fn check(&self, input: Shape) -> Result<(), StageError> {
        self.model.check(input)
    }

    fn fit(&self, data: &Dataset, run: &Run) -> Result<Box<dyn Model>, StageError> {
        Ok(Box::new(Likeliest { model: self.model.fit(data, run)? }))
    }
}

#[typetag::serde(name = "likeliest")]
impl Model for Fitted {
    fn predict(&self, features: &Features) -> Result<Vec<Answer>, StageError> {
        let one = |answer: &Answer| Answer::from_weights(answer.likeliest().map(|it| (it, 1.0)));
        Ok(self.model.predict(features)?.iter().map(one).collect())
    }

    fn validate(&self, size: Size) -> Result<(), StageError> {
        self.model.validate(size)
    }
}
