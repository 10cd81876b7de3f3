//! Names and positions, as options give them.

use wifix::{Label, Position};

pub fn name(text: &str) -> Result<Label, &'static str> {
    Some(text.trim()).filter(|name| !name.is_empty()).map(Label::from).ok_or("the name is empty")
}

pub fn metres(text: &str) -> Result<Position, &'static str> {
    position(text, |x, y| Position::Metres { x, y })
}

pub fn degrees(text: &str) -> Result<Position, &'static str> {
    position(text, |lat, lon| Position::Degrees { lat, lon })
}

fn position(text: &str, make: fn(f64, f64) -> Position) -> Result<Position, &'static str> {
    let (first, second) = text.split_once(',').unwrap_or_default();
    let numbers = first.trim().parse().ok().zip(second.trim().parse().ok());
    let (first, second) = numbers.ok_or("expected two numbers, such as 3.5,-2")?;
    Some(make(first, second)).filter(|position| position.is_valid()).ok_or("it is out of range")
}
