//! Three classifiers on two rings, one inside the other.

use wifix_models::{Dataset, Features, Forest, Knn, Learner, Result, Run, Svm};

/// Points on the two rings in turn, starting at this angle.
fn rings(start: f32) -> Result<Dataset> {
    let classes: Vec<u32> = (0..200).map(|row| row % 2).collect();
    let point = |(row, &class): (usize, &u32)| {
        let (sine, cosine) = (start + row as f32).sin_cos();
        [cosine, sine].map(|along| along * (1.0 + class as f32))
    };
    let cells = classes.iter().enumerate().flat_map(point).collect();
    Dataset::with_classes(Features::dense(2, cells)?, classes)
}

fn main() -> Result<()> {
    let (train, test) = (rings(0.0)?, rings(0.5)?);
    let learners: [(&str, &dyn Learner); 3] =
        [("k-NN", &Knn::default()), ("forest", &Forest::default()), ("SVM", &Svm::default())];
    for (name, learner) in learners {
        let answers = learner.fit(&train, &Run::seeded(1))?.predict(test.features())?;
        let hits = answers
            .iter()
            .zip(test.targets())
            .filter(|(answer, class)| answer.likeliest() == Some(**class));
        let hits = hits.count();
        println!("{name}: {hits} of {} right", test.len());
        assert!(hits > 190);
    }
    Ok(())
}
