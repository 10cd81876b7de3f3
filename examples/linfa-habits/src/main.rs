//! The models and reducers as a linfa user would call them, on made-up measurements of fruit.

use linfa::prelude::*;
use ndarray::{Array1, Array2, Axis, Ix1, s};
use wifix_models::{EnsembleClassifier, Forest, Knn, Lasso, Svm};
use wifix_reduce::{Autoencoder, Lda, Pca};

/// The length and the width in cm, and the sugar in percent.
const KINDS: [(&str, [f64; 3]); 3] =
    [("apple", [7.0, 7.5, 10.5]), ("pear", [9.5, 6.5, 9.5]), ("plum", [5.0, 4.5, 11.5])];

fn fruit() -> Dataset<f64, String, Ix1> {
    let cell = |(row, column): (usize, usize)| {
        KINDS[row % 3].1[column] + ((row * row) as f64 * (0.7 + column as f64)).sin()
    };
    let kinds = Array1::from_shape_fn(300, |row| KINDS[row % 3].0.to_owned());
    Dataset::new(Array2::from_shape_fn((300, 3), cell), kinds)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (train, test) = fruit().split_with_ratio(0.8);

    // Labels give a classifier.
    let forest = Forest::default().fit(&train)?;
    let accuracy = forest.predict(&test).confusion_matrix(&test)?.accuracy();
    let chances = forest.probabilities(&test.records.slice(s![..1, ..]))?;
    println!("The forest is right {accuracy:.2} of the time.");
    println!(
        "The first fruit is one of {:?} with chances of {:.2}.",
        forest.labels(),
        chances.row(0)
    );
    assert!(accuracy > 0.95);

    let loaded: EnsembleClassifier<String> =
        serde_json::from_str(&serde_json::to_string(&forest)?)?;
    assert_eq!(loaded.predict(&test), forest.predict(&test));

    // linfa's cross-validation needs labels that are `Copy`.
    let mut named = Dataset::new(train.records.clone(), train.targets.map(String::as_str));
    let settings = [1, 5, 25].map(|k| Knn { k, ..Knn::default() });
    let accuracies = named.cross_validate_single(5, &settings, |found, truth| {
        Ok(found.confusion_matrix(truth)?.accuracy())
    })?;
    println!("k-NN with 1, 5 and 25 neighbours: {accuracies:.2}");

    // Floats give a regressor: of one target, or of several.
    let with_grams = |data: &Dataset<f64, String, Ix1>| {
        let grams = data.records.map_axis(Axis(1), |cm| 0.5 * cm[0] * cm[1] * cm[1]);
        Dataset::new(data.records.clone(), grams)
    };
    let r2 = Svm::default().fit(&with_grams(&train))?.predict(&test).r2(&with_grams(&test))?;
    println!("The SVM explains {r2:.2} of the variance in weight.");
    assert!(r2 > 0.95);
    let in_inches = Dataset::new(train.records.clone(), &train.records.slice(s![.., ..2]) / 2.54);
    println!("From cm to inches:\n{:.3}", Lasso::default().fit(&in_inches)?.coefficients());

    // LDA needs labels. PCA and the autoencoder do not.
    let unlabelled = DatasetBase::from(train.records.view());
    let pca = Pca { components: 2 }.fit(&unlabelled)?;
    println!("PCA's share of the variance: {:.2?}", pca.explained_variance_ratio());
    let encoder = Autoencoder { layers: vec![2], ..Autoencoder::default() }.fit(&unlabelled)?;
    assert_eq!(encoder.transform(&test.records).dim(), (60, 2));
    let reduced = Lda { components: 1, ..Lda::default() }.fit(&train)?.transform(test);
    println!(
        "On LDA's first axis, the first {} is at {:.1}.",
        reduced.targets[0],
        reduced.records.row(0)
    );
    assert_eq!(reduced.nfeatures(), 1);
    Ok(())
}
