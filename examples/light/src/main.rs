//! Loads a model and locates one scan, with no polars and no candle.
//!
//! `light MODEL BSSID=DBM...`

use wifix::{Locator, Scan};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut arguments = std::env::args().skip(1);
    let locator = Locator::load(arguments.next().ok_or("usage: light MODEL BSSID=DBM...")?)?;
    let mut readings = Vec::new();
    for argument in arguments {
        let (name, dbm) = argument.split_once('=').ok_or("a reading is BSSID=DBM")?;
        readings.push((name.to_owned(), dbm.parse()?));
    }
    let fix = locator.locate_one(&Scan::new(readings))?;
    println!("{}: {:?}", fix.status.name(), fix.location());
    Ok(())
}
