//! `--track` and `--smooth`, which `locate` and `evaluate` share.

use anyhow::Result;
use wifix::live::Gaps;
use wifix::{Fix, Locator, Survey};

use crate::output::Notes;

#[derive(clap::Args)]
pub struct Tracking {
    /// Use each device's earlier scans too; needs `device` and `time`, in order of time
    #[arg(long)]
    pub track: bool,
    /// Use all of each device's scans, later ones too; needs `device` and `time`
    #[arg(long, conflicts_with = "track")]
    pub smooth: bool,
}

impl Tracking {
    /// The option that was given.
    pub fn option(&self) -> Option<&'static str> {
        self.smooth.then_some("--smooth").or(self.track.then_some("--track"))
    }

    /// The fixes of a whole recording, with notes on the scans that were located alone.
    pub fn fixes(
        &self,
        locator: &Locator,
        scans: &Survey,
        down: &[u32],
        notes: &mut Notes,
    ) -> Result<Vec<Fix>> {
        if self.option().is_none() {
            return Ok(locator.locate_without(scans, down)?);
        }
        let mut gaps = Gaps::default();
        gaps.count(scans);
        gaps.warnings(self.smooth).into_iter().for_each(|warning| notes.say(warning));
        Ok(if self.smooth { locator.smooth(scans, down) } else { locator.track(scans, down) }?)
    }
}
