use wifix_core::Source;

/// Why scans could not be scored, or a report could not be made.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// There is nothing to score.
    #[error("there are no scans to evaluate")]
    NoScans,
    /// Each scan needs exactly one fix.
    #[error("there are {scans} scans but {fixes} fixes")]
    Lengths {
        /// How many scans have true labels.
        scans: usize,
        /// How many fixes there are.
        fixes: usize,
    },
    /// No scan says where it was taken.
    #[error(
        "the scans do not say where they were taken: \
         evaluating needs x and y, lat and lon, place, floor or building"
    )]
    Unlabelled,
    /// The scans and the fixes share no kind of label.
    #[error("there is nothing to compare: the scans have {truth}, but the fixes have {fixes}")]
    NothingInCommon {
        /// The kinds of label that the scans have.
        truth: String,
        /// The kinds that the fixes have.
        fixes: String,
    },
    /// One side is in degrees and the other in metres.
    #[error("{scan} is labelled in {truth}, but its fix is in {fixes}")]
    Units {
        /// The first such scan.
        scan: Source,
        /// The scan's kind of coordinates.
        truth: &'static str,
        /// The fix's kind.
        fixes: &'static str,
    },
    /// A coordinate is not finite, or not on the globe.
    #[error("{0} has coordinates that are not valid")]
    Coordinates(Source),
    /// No figure that can say which pipeline is better has this key.
    #[error("the figure must be one of {0}")]
    Figure(String),
    /// A floor plan cannot be drawn.
    #[error("the floor plan {0}")]
    Plan(String),
}

/// A result with this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;
