//! `wifix._native`, the compiled half of the Python package. It converts values and calls the other
//! crates. `python/wifix/_native.pyi` has its types, and only the package's own modules call it.

mod error;
mod estimator;
mod frame;
mod model;
mod records;
mod results;
mod scans;
mod stage;
mod threads;

use std::ffi::OsString;
use std::path::PathBuf;

use pyo3::prelude::*;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Runs the `wifix` command, and gives its exit status. `library` is this module's file.
#[pyfunction]
fn command(py: Python<'_>, arguments: Vec<OsString>, library: PathBuf) -> u8 {
    py.detach(|| wifix_cli::run(arguments, Some(library)))
}

#[pymodule]
mod _native {
    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::{
        command,
        error::Error,
        model::{Model, Pipeline},
        results::{compare, save_report},
        scans::{Options, Scans},
        stage::Stage,
    };

    #[pymodule_init]
    fn init(module: &Bound<'_, PyModule>) -> PyResult<()> {
        wifix_cli::silence_decoders();
        crate::threads::note_process();
        let at_exit = wrap_pyfunction!(crate::threads::wait_for_python_stages, module)?;
        module.py().import("atexit")?.call_method1("register", (at_exit,))?;
        module.add("VERSION", env!("CARGO_PKG_VERSION"))?;
        module.add("PIPELINES", wifix::Pipeline::names())?;
        module.add("DATASETS", wifix_datasets::NAMES)
    }
}
