//! The peers, in a virtual environment of their own.

use std::path::Path;
use std::process::Command;

use anyhow::Result;

use super::{Figures, process};

/// Times the peers on the table and the arrays in `folder`.
pub fn figures(folder: &Path) -> Result<Figures> {
    let (mut peers, threads) = (script("peers.py")?, rayon::current_num_threads().to_string());
    peers.arg(folder).arg(folder.join("survey.csv")).arg(threads);
    Ok(serde_json::from_str(&process::output(&mut peers)?)?)
}

/// Installs the peers if need be, and gives the command that runs one of their scripts.
pub fn script(name: &str) -> Result<Command> {
    script_in("peers", &["-r", "benches/peers/requirements.txt"], name)
}

/// The same, in this environment under `target`, with these arguments for `pip install`.
pub fn script_in(environment: &str, packages: &[&str], name: &str) -> Result<Command> {
    let environment = crate::root().join("target").join(environment);
    let python = environment.join("bin/python");
    if !python.exists() {
        process::output(Command::new("python3").args(["-m", "venv"]).arg(&environment))?;
    }
    let mut pip = Command::new(&python);
    process::output(
        pip.current_dir(crate::root()).args(["-m", "pip", "install", "-q"]).args(packages),
    )?;

    let threads = rayon::current_num_threads().to_string();
    let mut peers = Command::new(python);
    peers.arg(crate::root().join("benches/peers").join(name));
    // Whatever the shell says, the peers get our number of threads and their best kernels.
    peers.envs(
        ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"].map(|name| (name, &threads)),
    );
    peers.env_remove("OPENBLAS_CORETYPE").env_remove("OPENBLAS_L2_SIZE");
    Ok(peers)
}
