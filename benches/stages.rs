//! criterion benchmarks on UJIIndoorLoc: `cargo bench`, or `cargo bench -- forest` for some.
#![allow(missing_docs, clippy::print_stdout)]

use std::time::Duration;

use anyhow::Result;
use criterion::{Criterion, SamplingMode, Throughput};
use wifix::{Pipeline, Run};
use xtask::bench::speed::stages::Inputs;

// As in the `wifix` binary.
#[global_allocator]
static ALLOCATOR: wifix_cli::Allocator = wifix_cli::Allocator;

fn main() -> Result<()> {
    let mut criterion = Criterion::default()
        .sample_size(10)
        .warm_up_time(Duration::from_millis(300))
        .configure_from_args();
    let uji = xtask::surveys::load("uji")?;

    let inputs = Inputs::new(&uji.survey, &uji.test)?;
    let mut group = criterion.benchmark_group("stage");
    group.sampling_mode(SamplingMode::Flat);
    for job in inputs.jobs()? {
        group.throughput(Throughput::Elements(job.units as u64));
        group.bench_function(job.key, |bencher| {
            bencher.iter(|| (job.call)().expect("the job runs"))
        });
    }
    group.finish();

    let mut group = criterion.benchmark_group("train");
    group.sampling_mode(SamplingMode::Flat);
    for name in Pipeline::names() {
        let (pipeline, mut trained) = (Pipeline::built_in(name)?, None);
        group.bench_function(name, |bencher| {
            bencher.iter(|| trained = Some(pipeline.train(&uji.survey, &Run::default())));
        });
        if let Some(locator) = trained {
            println!("train/{name}: the model has {} bytes", locator?.to_bytes()?.len());
        }
    }
    group.finish();
    criterion.final_summary();
    Ok(())
}
