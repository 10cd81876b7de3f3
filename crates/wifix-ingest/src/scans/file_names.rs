//! Labels that are in the name of a file or of its folder: `--column place=@file`.

use std::ffi::OsStr;
use std::path::Path;

use percent_encoding::percent_decode_str;
use wifix_core::{Labels, Survey};

use crate::error::{Error, Result};
use crate::options::{FILE_NAME, FOLDER_NAME, ReadOptions};
use crate::role::Role;
use crate::value::labels::{LabelBuilder, overlay};
use crate::value::name::Name;
use crate::value::time::TimeStyle;

/// The labels that a name can give.
const NAMED: [Role; 5] = [Role::Place, Role::Floor, Role::Building, Role::Device, Role::Group];

/// What holds for all the scans of one file.
#[derive(Default)]
pub(crate) struct FileNames {
    labels: Labels,
    access_point: Option<String>,
    /// The name of the file, without its endings.
    pub stem: String,
}

impl FileNames {
    pub fn of(path: &Path, options: &ReadOptions) -> Result<Self> {
        let (mut builder, mut access_point) = (LabelBuilder::default(), None);
        // A partitioned data set keeps a column in its folders' names, such as `floor=2`.
        let folders = path.parent().into_iter().flatten().filter_map(|folder| folder.to_str());
        for (name, value) in folders.filter_map(|folder| folder.split_once('=')) {
            let role = options.role_of(name).or(Name::new(name).role().map(|(role, _)| role));
            if let Some(role) = role.filter(|role| NAMED.contains(role)) {
                builder.set(role, &percent_decode_str(value).decode_utf8_lossy(), 1.0)?;
            }
        }
        for (role, source) in &options.columns {
            let path = std::path::absolute(path)?;
            let name = match source.as_str() {
                FILE_NAME => stem(&path),
                FOLDER_NAME => path.parent().and_then(Path::file_name),
                _ => continue,
            };
            let name = name.unwrap_or_default().to_string_lossy();
            match role {
                Role::AccessPoint => access_point = Some(name.into()),
                role if NAMED.contains(role) => {
                    builder.set(*role, &name, 1.0)?;
                }
                _ => {
                    let roles = "place, floor, building, device, group or ap";
                    return Err(Error::invalid(format!(
                        "{source} can give the {roles}, not {role}"
                    )));
                }
            }
        }
        let labels = builder.finish(TimeStyle::default(), &mut Default::default())?;
        Ok(Self {
            labels,
            access_point,
            stem: stem(path).unwrap_or_default().to_string_lossy().into(),
        })
    }

    pub fn apply(&self, mut scans: Survey) -> Result<Survey> {
        if self.labels != Labels::default() {
            scans.labels_mut().iter_mut().for_each(|labels| overlay(labels, &self.labels));
        }
        let Some(name) = &self.access_point else { return Ok(scans) };
        if scans.access_points().len() != 1 {
            return Err(Error::invalid(
                "a file that names its access point needs one column of strengths; leave the \
                 others out with --column ignore=NAME",
            ));
        }
        let mut renamed = Survey::default();
        renamed.access_point(name);
        for (scan, labels) in scans.labels().iter().enumerate() {
            renamed.push_numbered(scans.readings(scan).iter().copied(), labels.clone());
        }
        Ok(renamed)
    }
}

fn stem(path: &Path) -> Option<&OsStr> {
    let is_gzipped = path.extension().is_some_and(|ending| ending == "gz");
    Path::new(if is_gzipped { path.file_stem()? } else { path.as_os_str() }).file_stem()
}
