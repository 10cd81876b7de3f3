//! Time and peak memory. Memory is read from `/proc`, so this needs Linux.

use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

/// The best of up to 20 runs, as many as start within a second, and two unless one is 5 s.
pub fn seconds(mut job: impl FnMut() -> Result<()>) -> Result<f64> {
    let mut times = Vec::new();
    while times.len() < 20 && times.iter().sum::<f64>() < if times.len() < 2 { 5.0 } else { 1.0 } {
        let start = Instant::now();
        job()?;
        times.push(start.elapsed().as_secs_f64());
    }
    Ok(times.into_iter().fold(f64::INFINITY, f64::min))
}

/// A field of a running process's status, such as `VmHWM`, its peak resident memory.
pub fn status_bytes(process: u32, field: &str) -> Option<f64> {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    let line = status.lines().find(|line| line.starts_with(field))?;
    Some(line.split_whitespace().nth(1)?.parse::<f64>().ok()? * 1024.0)
}

/// What one run of a command took.
#[derive(Clone, Copy)]
pub struct Cost {
    pub seconds: f64,
    pub peak_bytes: f64,
}

/// Runs a command to its end and discards its output.
pub fn cost(command: &mut Command) -> Result<Cost> {
    let start = Instant::now();
    let child = command
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()
        .with_context(|| format!("{command:?}"))?;
    let (process, has_ended) = (child.id(), AtomicBool::new(false));
    let mut peak_bytes = 0.0;
    let (output, seconds) = std::thread::scope(|scope| {
        scope.spawn(|| {
            while !has_ended.load(Relaxed) {
                std::thread::sleep(Duration::from_millis(5));
                peak_bytes = status_bytes(process, "VmHWM").unwrap_or(peak_bytes);
            }
        });
        let ended = (child.wait_with_output(), start.elapsed().as_secs_f64());
        has_ended.store(true, Relaxed);
        ended
    });
    let output = output?;
    ensure!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    Ok(Cost { seconds, peak_bytes })
}

/// Runs a command and gives what it printed.
pub fn output(command: &mut Command) -> Result<String> {
    let output =
        command.stderr(Stdio::inherit()).output().with_context(|| format!("{command:?}"))?;
    ensure!(output.status.success(), "{command:?} failed");
    Ok(String::from_utf8(output.stdout)?)
}
