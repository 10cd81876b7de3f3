//! Writing a file whole or not at all.

use std::fs::{File, Metadata};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::{Error, Result};

/// Writes a file. Whatever happens, `path` holds either its old or its new contents.
///
/// A link is written through. An old file keeps its mode, and its owner where the system allows. A
/// read-only one is refused.
pub fn write_whole(path: &Path, bytes: &[u8]) -> Result<()> {
    let write = || {
        let (mut draft, target) = draft(path)?;
        // The draft's own errors would name it, which means nothing to the user.
        draft.as_file_mut().write_all(bytes)?;
        draft.as_file().sync_all()?;
        draft.persist(&target)?;
        // The new name is part of the folder. Not every system can flush one.
        _ = File::open(target.with_file_name(".")).map(|folder| folder.sync_all());
        io::Result::Ok(())
    };
    write().map_err(|cause| Error::from(cause).in_file(path))
}

/// Refuses a path that [`write_whole`] would refuse, so that no work is done in vain.
pub fn check_replaceable(path: &Path) -> Result<()> {
    draft(path).map(drop).map_err(|cause| Error::from(cause).in_file(path))
}

/// An empty file that can be renamed over the target, and the target with its links followed.
fn draft(path: &Path) -> io::Result<(NamedTempFile, PathBuf)> {
    let exists = path.symlink_metadata().is_ok();
    let target = if exists { path.canonicalize() } else { std::path::absolute(path) }?;
    let old = exists.then(|| writable(&target)).transpose()?;
    let folder = target.parent().unwrap_or(&target);
    if !folder.is_dir() {
        return Err(io::Error::other("its folder does not exist"));
    }
    let draft =
        tempfile::Builder::new().prefix(".wifix-").make_in(folder, |path| File::create_new(path));
    // The error would name the draft, which means nothing to the user.
    let draft = draft.map_err(|cause| {
        io::Error::new(cause.kind(), format!("its folder cannot be written to: {}", cause.kind()))
    })?;
    if let Some(old) = old {
        keep_owner(draft.as_file(), &old);
        draft.as_file().set_permissions(old.permissions())?;
    }
    Ok((draft, target))
}

/// A rename asks only the folder for permission, so the file is asked here.
fn writable(target: &Path) -> io::Result<Metadata> {
    let old = target.metadata()?;
    if !old.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    } else if old.permissions().readonly() {
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, "it is read-only"));
    }
    File::options().write(true).open(target).map(|_| old)
}

#[cfg(unix)]
fn keep_owner(draft: &File, old: &Metadata) {
    use std::os::unix::fs::{MetadataExt, fchown};

    // Only root may give a file away, but any member of its group may keep the group.
    _ = fchown(draft, Some(old.uid()), Some(old.gid()))
        .or_else(|_| fchown(draft, None, Some(old.gid())));
}

#[cfg(not(unix))]
fn keep_owner(_: &File, _: &Metadata) {}
