//! Keeping learnt models in a file, without losing a model that cannot be made again.

use std::path::{Path, PathBuf};

use wifix::ingest::{Stamp, SurveyFile};
use wifix::{Locator, write_whole};

use crate::{Error, Result};

pub(super) struct ModelFile {
    path: PathBuf,
    survey: PathBuf,
    /// The version of the file that this wrote.
    saved: Option<Stamp>,
}

impl ModelFile {
    /// Gives the model that the file holds too, if it exists. One of another survey is refused.
    pub fn open(path: &Path, survey: &SurveyFile) -> Result<(Self, Option<Locator>)> {
        let file = Self { path: path.into(), survey: survey.path().into(), saved: None };
        if !path.exists() {
            return Ok((file, None));
        }
        let advice = "delete it, or name another file, and it is learnt from the survey";
        let locator =
            Locator::load(path).map_err(|cause| Error::Survey(format!("{cause}; {advice}")))?;
        let (site, heard) = (locator.site(), survey.scans().access_points());
        let shared = heard.iter().filter(|name| site.column(name).is_some()).count();
        if !file.can_make_again(&locator) && 2 * shared < site.access_points().len() {
            return Err(Error::Survey(format!(
                "{} was not trained on {}, and learning would replace it; check both names, or name a new model file",
                path.display(),
                survey.path().display()
            )));
        }
        Ok((file, Some(locator)))
    }

    /// What a model calls the survey that it was learnt from.
    pub fn survey_name(&self) -> String {
        self.survey.file_name().unwrap_or_default().to_string_lossy().into()
    }

    /// A model that was not learnt from this survey may hold more than it does, so it is kept.
    pub fn save(&mut self, bytes: &[u8]) -> wifix::Result<()> {
        let is_unknown = Stamp::of_path(&self.path).is_some_and(|now| Some(now) != self.saved);
        if is_unknown && !Locator::load(&self.path).is_ok_and(|old| self.can_make_again(&old)) {
            let mut names = (1..u32::MAX).map(|it| self.path.with_added_extension(it.to_string()));
            let copy = names.find(|name| !name.exists()).unwrap_or_default();
            write_whole(&copy, &std::fs::read(&self.path)?)?;
            tracing::info!(copy = %copy.display(), "the earlier model is kept");
        }
        write_whole(&self.path, bytes)?;
        self.saved = Stamp::of_path(&self.path);
        Ok(())
    }

    fn can_make_again(&self, locator: &Locator) -> bool {
        self.survey.exists()
            && locator.provenance().is_some_and(|it| it.survey == self.survey_name())
    }
}
