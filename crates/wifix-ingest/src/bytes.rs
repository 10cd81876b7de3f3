//! The first layer: a file's bytes, decompressed, as text or as a binary format.

pub(crate) mod source;
pub(crate) mod text;
