//! Fitted stages as bytes.
//!
//! The encoding is MessagePack with named fields, so a stage can gain a field with a default and
//! still read what it wrote before.

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Error, Result};

/// The first bytes of a model file.
pub const MAGIC: &[u8; 8] = b"WIFIXMDL";

/// Far deeper than any pipeline, and shallow enough for the stack.
const MAX_DEPTH: usize = 128;

/// Encodes a value, such as a `Box<dyn Model>`.
pub fn to_bytes<T: Serialize + ?Sized>(value: &T) -> Result<Vec<u8>> {
    rmp_serde::to_vec_named(value)
        .map_err(|cause| Error::Data(format!("cannot encode the model: {cause}")))
}

/// Decodes what [`to_bytes`] wrote. Call the stage's `validate` before using it.
pub fn from_bytes<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    let mut decoder = rmp_serde::Deserializer::from_read_ref(bytes);
    decoder.set_max_depth(MAX_DEPTH);
    T::deserialize(&mut decoder).map_err(|cause| Error::Corrupt(cause.to_string()))
}

/// Decodes what [`to_bytes`] wrote without knowing its type, so that it can be edited.
pub fn to_tree(mut bytes: &[u8]) -> Result<rmpv::Value> {
    // This reader counts two levels for each of ours.
    rmpv::decode::read_value_with_max_depth(&mut bytes, 2 * MAX_DEPTH)
        .map_err(|cause| Error::Corrupt(cause.to_string()))
}

/// Encodes a tree from [`to_tree`] again.
pub fn from_tree(tree: &rmpv::Value) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    rmpv::encode::write_value(&mut bytes, tree).map_err(|cause| Error::Data(cause.to_string()))?;
    Ok(bytes)
}

/// For `#[serde(with = "packed")]`: a vector of plain numbers as one little-endian byte string,
/// which loads at the speed of a copy.
pub mod packed {
    use std::borrow::Cow;

    use bytemuck::Pod;
    use serde::de::Error;
    use serde::{Deserializer, Serializer};

    const _: () = assert!(cfg!(target_endian = "little"), "model files are little-endian");

    /// Writes the vector.
    pub fn serialize<T: Pod, S: Serializer>(
        values: &[T],
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(bytemuck::cast_slice(values))
    }

    /// Reads the vector.
    pub fn deserialize<'de, T: Pod, D: Deserializer<'de>>(
        deserializer: D,
    ) -> Result<Vec<T>, D::Error> {
        let bytes: Cow<'de, [u8]> = serde_bytes::deserialize(deserializer)?;
        if !bytes.len().is_multiple_of(size_of::<T>()) {
            return Err(D::Error::custom("an array ends in the middle of a number"));
        }
        Ok(bytes.chunks_exact(size_of::<T>()).map(bytemuck::pod_read_unaligned).collect())
    }
}

/// For `#[serde(with = "indices")]`: as [`packed`], in half the bytes where every index fits 16 bits.
///
/// One more byte marks that form, since it makes the length odd.
pub mod indices {
    use std::borrow::Cow;

    use serde::de::value::BytesDeserializer;
    use serde::{Deserializer, Serializer};

    /// Writes the vector.
    pub fn serialize<S: Serializer>(indices: &[u32], serializer: S) -> Result<S::Ok, S::Error> {
        let narrow = indices.iter().map(|&index| u16::try_from(index));
        match narrow.collect::<Result<Vec<_>, _>>() {
            Ok(narrow) => {
                serializer.serialize_bytes(&[bytemuck::cast_slice(&narrow), &[0_u8][..]].concat())
            }
            Err(_) => super::packed::serialize(indices, serializer),
        }
    }

    /// Reads the vector.
    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<u32>, D::Error> {
        let bytes: Cow<'de, [u8]> = serde_bytes::deserialize(deserializer)?;
        match bytes.as_chunks() {
            (narrow, [_]) => {
                Ok(narrow.iter().map(|&pair| u16::from_le_bytes(pair).into()).collect())
            }
            _ => super::packed::deserialize(BytesDeserializer::new(&bytes)),
        }
    }
}
