//! Tables: find the header, work out the columns from the first rows, then read every row.

mod columns;
mod head;
mod label_columns;
mod label_file;
mod layout;
mod long;
mod paired;
mod signals;
mod split;
mod unheard;
mod unnamed;
mod wide;

use self::head::Head;
use self::label_file::LabelFiles;
use self::layout::Layout;
use crate::raw::Sink;
use crate::text::Text;
use crate::{Error, Format, Result, Role};

/// Reads a table, and tells whether it was wide or long.
pub(crate) fn read(mut text: Text, sink: &mut Sink) -> Result<Format> {
    let options = sink.options;
    if options.floor_height.is_some_and(|height| !(height.is_finite() && height > 0.0)) {
        return Err(Error::invalid("--floor-height must be a positive number of metres"));
    }
    let mut notes = crate::Notes::default();
    let (head, block) = Head::find(&mut text, options.no_header, options, &mut notes)?;
    let sample = head.sample(&block);
    let mut label_files = LabelFiles::read(options, &mut notes)?;
    let roles = columns::of_scans(&head, &sample, options, &mut notes)?;
    let layout = Layout::new(head, roles, &sample, options, &mut notes)?;
    columns::check_all_named(options, &layout, &label_files)?;
    let (names, signals) = (layout.columns(Role::AccessPoint), layout.columns(Role::Signal));
    if names.clone().next().is_some() && names.count() != signals.count() {
        return Err(Error::invalid(
            "each column of access points needs one column of strengths; name them \
             with --column ap=NAME --column signal=NAME",
        ));
    }
    let unheard = unheard::Unheard::new(&layout, &sample, options);
    drop(sample);
    text.put_back(block);
    sink.notes.merge(notes);
    sink.notes.unheard = sink.notes.unheard.or(unheard.marker);

    let name_columns = layout.columns(Role::AccessPoint).count();
    let read_rows = match name_columns {
        0 => wide::read,
        1 => long::read,
        _ => paired::read,
    };
    read_rows(text, &layout, unheard, &mut label_files, sink)?;
    label_files.finish(&mut sink.notes)?;
    Ok(if name_columns == 1 { Format::LongTable } else { Format::WideTable })
}
