//! LDA and PCA on made-up measurements of three kinds of fruit.
//!
//! Weight varies most, so PCA follows it. Shape tells the kinds apart, so LDA follows that.

use wifix_reduce::{Dataset, Features, Lda, Pca, Result, Transform};

/// Length over width, and sugar in percent, of apples, pears and bananas.
const KINDS: [[f32; 2]; 3] = [[0.9, 10.0], [1.4, 9.5], [5.0, 12.0]];

fn main() -> Result<()> {
    let (mut cells, mut classes) = (Vec::new(), Vec::new());
    for fruit in 0..90 {
        let wobble = |pace: f32| (fruit as f32 * pace).sin();
        let [shape, sugar] = KINDS[fruit % 3];
        cells.extend([150.0 + 40.0 * wobble(0.7), shape + 0.1 * wobble(1.3), sugar + wobble(2.9)]);
        classes.push(fruit as u32 % 3);
    }
    let features = Features::dense(3, cells)?;

    let pca = Pca { components: 2 }.project(&features)?;
    println!("PCA's share of all variance: {:.3?}", pca.explained_variance_ratio());
    let lda = Lda::default().project(&Dataset::with_classes(features.clone(), classes)?)?;
    println!("LDA's share of the variance between kinds: {:.3?}", lda.explained_variance_ratio());

    let reduced = lda.apply(&features)?;
    let first_axis: Vec<f32> = reduced.rows().take(3).map(|row| row.values[0]).collect();
    println!("An apple, a pear and a banana on LDA's first axis: {first_axis:.1?}");
    assert!(first_axis.is_sorted());
    Ok(())
}
