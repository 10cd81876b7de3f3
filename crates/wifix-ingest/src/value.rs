//! Single values as people write them: numbers, names, times and labels.

pub(crate) mod cell;
pub(crate) mod labels;
pub(crate) mod name;
pub(crate) mod time;
