//! What a model derives from the unavailable columns, kept from one batch to the next.

use std::sync::{Arc, Mutex, PoisonError};

/// Remembers the last value. A service asks with the same columns at nearly every request.
#[derive(Debug, Default)]
pub struct Memo<T>(Mutex<Option<(Vec<u32>, Arc<T>)>>);

impl<T> Memo<T> {
    /// The value for these columns, from `derive` unless they are those of the last call.
    pub fn get(&self, unavailable: &[u32], derive: impl FnOnce() -> T) -> Arc<T> {
        let last = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, value)) = last().as_ref().filter(|last| last.0 == unavailable) {
            return value.clone();
        }
        let value = Arc::new(derive());
        *last() = Some((unavailable.to_vec(), value.clone()));
        value
    }
}

impl<T> Clone for Memo<T> {
    fn clone(&self) -> Self {
        Self(Mutex::new(None))
    }
}
