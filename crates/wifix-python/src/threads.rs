//! Running work without the GIL, Python's lock on the interpreter.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, OnceLock, mpsc};
use std::time::Duration;

use parking_lot::{Mutex, RwLock, RwLockReadGuard};
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use wifix::Run;

use crate::error::{Failure, Result};

/// How often a long call looks for Ctrl-C, and shows its progress.
const TICK: Duration = Duration::from_millis(100);

/// The process that loaded this module. A fork of it has none of its threads.
static FIRST_PROCESS: OnceLock<u32> = OnceLock::new();
/// Pools that no call is using, each with its process. It is locked only under the GIL.
static IDLE: Mutex<Vec<(u32, ThreadPool)>> = Mutex::new(Vec::new());

/// Each of our threads reads it while it runs Python code.
static IN_PYTHON: RwLock<()> = RwLock::new(());
static IS_EXITING: AtomicBool = AtomicBool::new(false);

/// A guard to hold while running Python code. `None` once Python is exiting.
pub fn python_turn() -> Option<RwLockReadGuard<'static, ()>> {
    IN_PYTHON.try_read_recursive().filter(|_| !IS_EXITING.load(Relaxed))
}

/// Work that Ctrl-C left behind must be out of Python before that exits, or the process aborts.
#[pyfunction]
pub fn wait_for_python_stages(py: Python<'_>) {
    IS_EXITING.store(true, Relaxed);
    while is_first_process() && py.detach(|| IN_PYTHON.try_write_for(TICK).is_none()) {
        if py.check_signals().is_err() {
            // A second Ctrl-C, with the status that a shell gives it.
            std::process::exit(130);
        }
    }
}

fn is_first_process() -> bool {
    FIRST_PROCESS.get() == Some(&std::process::id())
}

/// polars starts its threads once, for the first file, and a fork would wait for them for ever.
pub fn check_can_read_files() -> Result<()> {
    static READER: OnceLock<u32> = OnceLock::new();
    if *READER.get_or_init(std::process::id) == std::process::id() {
        return Ok(());
    }
    Err(Failure::new(
        "a forked process cannot read files once its parent has; hand it a Survey or a DataFrame, \
         or start it with multiprocessing's `spawn` or `forkserver`",
    ))
}

pub fn note_process() {
    FIRST_PROCESS.get_or_init(std::process::id);
}

/// Runs work that ends too soon to need Ctrl-C, on the caller's thread.
pub fn short<T: Send + 'static>(
    py: Python<'_>,
    work: impl FnOnce(&Run) -> Result<T> + Send + 'static,
) -> Result<T> {
    if !is_first_process() {
        return long(py, work);
    }
    py.detach(|| without_panic(|| work(&Run::default())))
}

/// Runs work on other threads, while the caller's shows its progress and looks for Ctrl-C.
///
/// Ctrl-C returns at once, and the work ends when it next reports. Each call has a pool to itself,
/// since it may come from a Python stage for which the threads of another are waiting.
pub fn long<T: Send + 'static>(
    py: Python<'_>,
    work: impl FnOnce(&Run) -> Result<T> + Send + 'static,
) -> Result<T> {
    let watch = Arc::new(Watch::default());
    let (run, pool, (sender, mut receiver)) = (watch.run(), idle_pool()?, mpsc::channel());
    pool.spawn(move || _ = sender.send(without_panic(|| work(&run))));
    let mut bar = None;
    let outcome = loop {
        let receiver = &mut receiver;
        if let Ok(outcome) = py.detach(move || receiver.recv_timeout(TICK)) {
            IDLE.lock().push((std::process::id(), pool));
            break outcome;
        } else if let Err(interruption) = py.check_signals().and_then(|()| watch.show(py, &mut bar))
        {
            watch.is_cancelled.store(true, Relaxed);
            break Err(interruption.into());
        }
    };
    bar.map(|bar| bar.call_method0("close")).transpose()?;
    outcome
}

/// What the caller and its work share.
#[derive(Default)]
struct Watch {
    /// The task that reported last, and its steps done and in all.
    latest: Mutex<(String, usize, usize)>,
    is_cancelled: AtomicBool,
}

impl Watch {
    fn run(self: &Arc<Self>) -> Run {
        let watch = self.clone();
        Run::default().on_progress(move |progress| {
            *watch.latest.lock() = (progress.task.into(), progress.done, progress.total);
            if watch.is_cancelled.load(Relaxed) {
                progress.cancel();
            }
        })
    }

    fn show<'py>(&self, py: Python<'py>, bar: &mut Option<Bound<'py, PyAny>>) -> PyResult<()> {
        let bar = match bar {
            Some(bar) => bar,
            None => bar.insert(py.import("wifix._progress")?.call_method0("Bar")?),
        };
        let latest = self.latest.lock().clone();
        bar.call_method1("show", latest).map(drop)
    }
}

fn idle_pool() -> Result<ThreadPool> {
    while let Some((process, pool)) = IDLE.lock().pop() {
        if process == std::process::id() {
            return Ok(pool);
        }
        // Dropping it would wake threads that this process does not have.
        std::mem::forget(pool);
    }
    ThreadPoolBuilder::new().build().map_err(Failure::new)
}

fn without_panic<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str);
        let text = text.or(panic.downcast_ref().copied()).unwrap_or("a panic");
        Err(Failure::new(format!("this is a fault in wifix: {text}")))
    })
}
