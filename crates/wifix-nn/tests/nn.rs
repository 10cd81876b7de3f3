//! Our custom operations, optimisers and inference kernel, against candle's own.
#![allow(clippy::unwrap_used)]

use candle_core::{Device, Tensor, Var};
use candle_nn::{AdamW, Optimizer, ParamsAdamW};
use rand::RngExt;
use wifix_core::{Affine, Error, Features, Row, Run};
use wifix_nn::{
    Activation, Adam, Batch, Embedding, Layer, Lookups, Loss, Network, Optimiser, SparseSgd,
    Training,
};

const ROWS: usize = 131;
const WIDTHS: [usize; 4] = [40, 70, 67, 5];

fn inputs(density: f32) -> Features {
    let mut rng = Run::seeded(1).rng();
    let mut features = Features::sparse(WIDTHS[0]);
    for _ in 0..ROWS {
        let cells = (0..WIDTHS[0] as u32).map(|column| (column, rng.random::<f32>() / density));
        features.push(cells.filter(|cell| cell.1 < 1.0));
    }
    features
}

fn one_hot_targets() -> Features {
    let mut targets = Features::sparse(WIDTHS[3]);
    (0..ROWS).for_each(|row| targets.push([((row % WIDTHS[3]) as u32, 1.0)]));
    targets
}

fn tensor(features: &Features) -> Tensor {
    Tensor::from_vec(features.to_dense(), (features.len(), features.width()), &Device::Cpu).unwrap()
}

fn sigmoid(x: &Tensor) -> candle_core::Result<Tensor> {
    (x.neg()?.exp()? + 1.0)?.recip()
}

/// The network's outputs, and its parameters after one step of gradient descent at rate 1.
fn reference(
    network: &Network,
    batch: &Batch,
    loss: Loss,
) -> candle_core::Result<(Vec<f32>, Vec<f32>)> {
    let (mut x, targets, mut variables) =
        (tensor(&batch.inputs), tensor(&batch.targets), Vec::new());
    for layer in network.layers() {
        let parameters = Var::from_vec(
            layer.map.parameters(),
            (layer.inputs() + 1, layer.outputs()),
            &Device::Cpu,
        )?;
        x = x
            .matmul(&parameters.narrow(0, 0, layer.inputs())?)?
            .broadcast_add(&parameters.narrow(0, layer.inputs(), 1)?)?;
        x = match layer.activation {
            Activation::Linear => x,
            Activation::Relu => x.relu()?,
            Activation::Silu => x.silu()?,
            Activation::Sigmoid => sigmoid(&x)?,
        };
        variables.push(parameters);
    }
    let errors = (&x - &targets)?;
    let losses = match loss {
        Loss::Softmax => (x.exp()?.sum(1)?.log()? - (&x * &targets)?.sum(1)?)?,
        Loss::Sigmoid => ((x.exp()? + 1.0)?.log()? - (&x * &targets)?)?.sum(1)?,
        Loss::Squared => (errors.sqr()?.sum(1)? / 2.0)?,
        Loss::MaskedSquared => ((errors * &targets)?.sqr()?.sum(1)? / 2.0)?,
        Loss::Distance => errors.sqr()?.sum(1)?.sqrt()?,
    };
    let gradients = losses.mean_all()?.backward()?;
    let mut stepped = Vec::new();
    for variable in &variables {
        stepped.extend(
            (variable.as_tensor() - gradients.get(variable).unwrap())?
                .flatten_all()?
                .to_vec1::<f32>()?,
        );
    }
    Ok((x.flatten_all()?.to_vec1()?, stepped))
}

/// Biases below 0 make a ReLU's outputs sparse, and keep empty rows off its kink.
fn lowered(network: Network) -> Network {
    let lower = |layer: &Layer| {
        let mut parameters = layer.map.parameters();
        parameters[layer.inputs() * layer.outputs()..].fill(-0.05);
        Layer { map: Affine::new(layer.outputs(), &parameters).unwrap(), ..layer.clone() }
    };
    Vec::from_iter(network.layers().iter().map(lower)).try_into().unwrap()
}

fn assert_close(ours: &[f32], expected: &[f32]) {
    assert_eq!(ours.len(), expected.len());
    let worst = ours.iter().zip(expected).map(|(a, b)| (a - b).abs()).fold(0.0, f32::max);
    assert!(worst < 1e-4, "off by {worst}");
}

#[test]
fn outputs_and_gradients_match_automatic_differentiation() {
    let cases = [
        (Loss::Softmax, Activation::Relu, 0.1),
        (Loss::Distance, Activation::Relu, 1.0),
        (Loss::Softmax, Activation::Silu, 1.0),
        (Loss::Sigmoid, Activation::Sigmoid, 0.1),
        (Loss::Squared, Activation::Linear, 0.5),
        (Loss::MaskedSquared, Activation::Silu, 0.1),
        (Loss::Distance, Activation::Silu, 0.5),
    ];
    // A wide layer takes a batch in several parts.
    let wide = [WIDTHS[0], 1100, 9, WIDTHS[3]];
    for (widths, (loss, activation, density)) in
        cases.map(|case| (WIDTHS, case)).into_iter().chain([(wide, cases[2])])
    {
        let batch = Batch { inputs: inputs(density), targets: one_hot_targets() };
        let network =
            lowered(Network::random(&widths, activation, &mut Run::seeded(2).rng()).unwrap());
        let (outputs, stepped) = reference(&network, &batch, loss).unwrap();
        assert_close(network.forward(&batch.inputs).unwrap().values(), &outputs);

        let training = Training {
            optimiser: Optimiser::GradientDescent,
            batch: ROWS,
            steps_per_epoch: 1,
            ..Training::new("test", ROWS, 1, ROWS, 1.0)
        };
        let trained = training
            .fit_network(&network, loss, &Run::default(), |rows, _| {
                Batch::select(&batch.inputs, &batch.targets, rows)
            })
            .unwrap();
        assert_close(
            &Vec::from_iter(trained.layers().iter().flat_map(|layer| layer.map.parameters())),
            &stepped,
        );
    }
}

#[test]
fn a_dense_layer_has_its_gradient_outside_our_trainer_too() -> Result<(), Box<dyn std::error::Error>>
{
    let layer = Layer { map: Affine::new(1, &[0.5, 0.5, 0.0])?, activation: Activation::Linear };
    let dense = wifix_nn::Dense::new(&layer)?;
    let rows = Tensor::new(&[[1.0_f32, 2.0], [3.0, 4.0]], &Device::Cpu)?;
    let gradients = rows.apply(&dense)?.sum_all()?.backward()?;
    let gradient = gradients.get(&dense.variable()).ok_or("no gradient")?;
    assert_eq!(gradient.flatten_all()?.to_vec1::<f32>()?, [4.0, 6.0, 2.0]);
    Ok(())
}

#[test]
fn a_dense_row_alone_equals_that_row_in_a_batch() {
    let batch = Features::dense(WIDTHS[0], inputs(1.0).to_dense()).unwrap();
    let network = Network::random(&WIDTHS, Activation::Silu, &mut Run::seeded(2).rng()).unwrap();
    let together = network.forward(&batch).unwrap();
    for row in 0..ROWS {
        assert_eq!(
            network.forward(&batch.select([row])).unwrap().values(),
            together.row(row).values
        );
    }
}

#[test]
fn diverging_is_an_error() {
    let (inputs, targets) = (inputs(1.0), one_hot_targets());
    let network = Network::random(&WIDTHS, Activation::Linear, &mut Run::seeded(2).rng()).unwrap();
    let training = Training {
        optimiser: Optimiser::GradientDescent,
        ..Training::new("test", ROWS, 20, 16, 1e6)
    };
    let result = training.fit_network(&network, Loss::Squared, &Run::default(), |rows, _| {
        Batch::select(&inputs, &targets, rows)
    });
    assert!(matches!(result, Err(Error::Training(_))));
}

fn flat(tensor: &Tensor) -> Vec<f32> {
    tensor.flatten_all().unwrap().to_vec1().unwrap()
}

#[test]
fn our_adam_steps_as_candle_nns_does() {
    let [ours, theirs] = [0; 2].map(|_| Var::from_tensor(&tensor(&inputs(1.0))).unwrap());
    let training = Training::new("test", 1, 30, 1, 0.05);
    let loss = |weights: &Var| weights.sin()?.sqr()?.sum_all();
    training
        .run::<Adam>(vec![ours.clone()], (0.05, 0.1), &Run::default(), |_, _| loss(&ours))
        .unwrap();
    let settings = ParamsAdamW { weight_decay: 0.1, ..ParamsAdamW::default() };
    training
        .run::<AdamW>(vec![theirs.clone()], settings, &Run::default(), |_, _| loss(&theirs))
        .unwrap();
    assert!(flat(&ours).iter().zip(flat(&theirs)).all(|(a, b)| (a - b).abs() < 2e-3));
    assert!(flat(&ours).iter().all(|weight| weight.abs() < 0.4));
}

#[test]
fn sparse_gradients_match_dense_ones() -> candle_core::Result<()> {
    let (rows, scored) = (inputs(0.1), [4_u32, 0, 7, 2, 9]);
    let start = |height: usize| tensor(&inputs(1.0).select(0..height)).narrow(1, 0, 20)? - 0.5;
    let [first, last] =
        [start(WIDTHS[0])?, start(10)?].map(|table| Var::from_tensor(&table).unwrap());
    let hidden = tensor(&rows).matmul(&first)?.relu()?;
    let scores =
        hidden.matmul(&last.index_select(&Tensor::new(&scored, &Device::Cpu)?, 0)?.t()?)?;
    let classes = tensor(&one_hot_targets()).argmax(1)?;
    let gradients =
        (candle_nn::loss::cross_entropy(&scores, &classes)? * ROWS as f64)?.backward()?;

    let tables = [&first, &last].map(|table| Embedding::new(flat(table), 20).unwrap());
    let (mut inputs, mut outputs) = (Lookups::default(), Lookups::default());
    for row in rows.rows() {
        inputs.push(row);
        outputs.push(Row { columns: &scored, values: &[] });
    }
    let hidden = tables[0].weighted_sums(inputs)?.apply(&Activation::Relu)?;
    let loss = Loss::Softmax.sum(&tables[1].scores(&hidden, outputs, 0.0)?, one_hot_targets())?;
    let mut optimiser =
        SparseSgd::empty(tables.iter().map(|table| (table.clone(), 1.0)).collect())?;
    optimiser.set_learning_rate(0.1);
    optimiser.backward_step(&loss)?;
    for (table, dense) in tables.iter().zip([first, last]) {
        assert_close(
            &table.values()?,
            &flat(&(dense.as_tensor() - (gradients.get(&dense).unwrap() * 0.1)?)?),
        );
    }
    Ok(())
}
