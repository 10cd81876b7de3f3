//! The floor plans that are kept beside a survey.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use wifix::eval::FloorPlan;
use wifix::{Label, Locator, write_whole};

use crate::error::{Error, Result, in_file, refuse};
use crate::lock::lock;

/// The most plans beside one survey.
const MAX_PLANS: usize = 64;

#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Index {
    #[serde(default)]
    plan: Vec<Listed>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Listed {
    image: String,
    edges: [f64; 4],
    floor: Option<Label>,
    building: Option<Label>,
}

/// A folder of images, and the file `plans.toml` that says where each lies.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct PlanFolder(PathBuf);

impl PlanFolder {
    /// `home.plans`, for `home.jsonl` or `home.model`. It need not exist.
    pub fn beside(file: &Path) -> Self {
        Self(file.with_extension("plans"))
    }

    /// That of the survey which the service learnt this model from, or else the model's own.
    pub fn of_model(path: &Path, locator: &Locator) -> Self {
        let survey = locator.provenance().and_then(|it| Path::new(&it.survey).file_name());
        Self::beside(&survey.map_or(path.into(), |name| path.with_file_name(name)))
    }

    /// The file that changes whenever the plans do.
    pub fn index(&self) -> PathBuf {
        self.0.join("plans.toml")
    }

    /// The plans. Those of one floor follow those of all, so that a later plan wins.
    ///
    /// A plan is never needed, so one that cannot be read is left out, and `complain` is told why.
    pub fn read(&self, mut complain: impl FnMut(Error)) -> Vec<FloorPlan> {
        let mut listed = self.read_index().map_err(&mut complain).unwrap_or_default().plan;
        listed.sort_by_key(|plan| (plan.floor.is_some(), plan.building.is_some()));
        let load = |Listed { image, edges, floor, building }| {
            let path = self.0.join(image);
            let bytes = read_image(&path).map_err(in_file(&path))?;
            let mut plan = FloorPlan::new(&bytes, edges).map_err(in_file(&path))?;
            (plan.floor, plan.building) = (floor, building);
            Ok(plan)
        };
        listed.into_iter().map(load).filter_map(|plan| plan.map_err(&mut complain).ok()).collect()
    }

    /// Keeps a plan, in place of any other of its floor and building.
    pub fn put(&self, plan: &FloorPlan) -> Result<()> {
        self.replace(&plan.floor, &plan.building, Some(plan))
    }

    /// Stops using the plan of a floor and building. Its image stays in the folder.
    pub fn remove(&self, floor: &Option<Label>, building: &Option<Label>) -> Result<()> {
        if !self.read_index()?.plan.iter().any(|it| (&it.floor, &it.building) == (floor, building))
        {
            return refuse("no plan of that floor is kept beside the survey");
        }
        self.replace(floor, building, None)
    }

    fn replace(
        &self,
        floor: &Option<Label>,
        building: &Option<Label>,
        plan: Option<&FloorPlan>,
    ) -> Result<()> {
        let _lock = lock(&self.0)?;
        let mut index = self.read_index()?;
        index.plan.retain(|old| (&old.floor, &old.building) != (floor, building));
        if let Some(plan) = plan {
            if index.plan.len() >= MAX_PLANS {
                return refuse(format!("a survey has at most {MAX_PLANS} plans"));
            }
            let image = image_name(plan);
            write_whole(&self.0.join(&image), plan.image())?;
            index.plan.push(Listed {
                image,
                edges: plan.edges(),
                floor: floor.clone(),
                building: building.clone(),
            });
        }
        let text = toml::to_string(&index).map_err(in_file(&self.index()))?;
        Ok(write_whole(&self.index(), text.as_bytes())?)
    }

    fn read_index(&self) -> Result<Index> {
        let path = self.index();
        match fs::read_to_string(&path) {
            Err(cause)
                if matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) =>
            {
                Ok(Index::default())
            }
            text => toml::from_str(&text.map_err(in_file(&path))?).map_err(in_file(&path)),
        }
    }
}

/// The bytes of a plan's image. One that is too large is cut off where [`FloorPlan::new`] refuses it.
pub fn read_image(path: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?.take(FloorPlan::MAX_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// A file name that goes by the image's bytes, and so holds no user's text.
pub fn image_name(plan: &FloorPlan) -> String {
    let extension = plan.media_type().trim_start_matches("image/").trim_end_matches("+xml");
    format!("{:08x}-{}.{extension}", crc32fast::hash(plan.image()), plan.image().len())
}
