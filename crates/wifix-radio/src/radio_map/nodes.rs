//! Where the map has nodes, and which of them share a tile.

use std::collections::HashMap;

use wifix_core::{Xy, distance};
use wifix_math::simd::LANES;

use super::Lanes;
use crate::profiles::Profiles;

/// A gap is looked for towards this many neighbours of each point.
const GAP_NEIGHBOURS: usize = 16;
/// An added node keeps this many spacings away from every other node.
const CLEARANCE: f32 = 0.4;
/// And this many metres. A finer map costs time, and radio cannot resolve it.
const LEAST_CLEARANCE: f32 = 0.7;
/// Points more than this many spacings apart have no walkable gap between them.
const WIDEST_GAP: f32 = 8.0;
/// What the log of an added node's prior loses for each spacing that its gap is wide.
const GAP_COST: f32 = 0.2;
/// That of a lane which only pads a tile.
const PADDING_PRIOR: f32 = -1e4;

#[derive(Debug, Clone, Copy)]
struct Node {
    xy: Xy,
    level: u32,
    point: u32,
    prior: f32,
}

/// Nodes that are close together on one level.
#[derive(Debug, Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(super) struct Tile {
    pub xy: [Xy; LANES],
    /// The surveyed point that each node stands for.
    pub points: [u32; LANES],
    /// The log of how likely a scan is at each node, before it is looked at.
    pub priors: Lanes,
}

pub(super) fn tiles(profiles: &Profiles, fill_gaps: bool) -> Vec<Tile> {
    let surveyed = profiles.all.iter().map(|profile| Node {
        xy: profile.point.xy,
        level: profile.point.level,
        point: profile.number,
        prior: 0.0,
    });
    let mut nodes: Vec<Node> = surveyed.collect();
    if fill_gaps {
        add_gap_nodes(&mut nodes, profiles);
    }
    nodes.sort_by_key(|node| node.level);
    let mut tiles = Vec::new();
    nodes.chunk_by_mut(|a, b| a.level == b.level).for_each(|level| divide(level, &mut tiles));
    tiles
}

/// Adds a node halfway between neighbouring points wherever there is room, shortest gaps first.
fn add_gap_nodes(nodes: &mut Vec<Node>, profiles: &Profiles) {
    let clearance = (CLEARANCE * profiles.spacing).max(LEAST_CLEARANCE);
    let square = |node: &Node| node.xy.map(|metres| (metres / clearance).floor() as i32 as i64);
    let mut taken = HashMap::<(u32, [i64; 2]), Vec<Xy>>::new();
    nodes
        .iter()
        .for_each(|node| taken.entry((node.level, square(node))).or_default().push(node.xy));
    for rank in 1..=GAP_NEIGHBOURS {
        for (own, profile) in profiles.all.iter().enumerate() {
            let is_gap = |near: &&(u32, f32)| {
                (2.0 * clearance..WIDEST_GAP * profiles.spacing).contains(&near.1)
            };
            let Some(&(other, gap)) = profile.neighbours.get(rank).filter(is_gap) else { continue };
            let xy =
                [0, 1].map(|axis| nodes[own].xy[axis].midpoint(nodes[other as usize].xy[axis]));
            let node = Node { xy, prior: -GAP_COST * gap / profiles.spacing, ..nodes[own] };
            let [east, north] = square(&node);
            let mut around = (0..9)
                .filter_map(|step| {
                    taken.get(&(node.level, [east + step % 3 - 1, north + step / 3 - 1]))
                })
                .flatten();
            if around.all(|&other| distance(other, xy) >= clearance) {
                taken.entry((node.level, [east, north])).or_default().push(xy);
                nodes.push(node);
            }
        }
    }
}

/// Halves the nodes across their longer side until each part fits a tile.
fn divide(nodes: &mut [Node], tiles: &mut Vec<Tile>) {
    if nodes.len() <= LANES {
        let node =
            |lane| nodes.get(lane).copied().unwrap_or(Node { prior: PADDING_PRIOR, ..nodes[0] });
        let nodes: [Node; LANES] = std::array::from_fn(node);
        return tiles.push(Tile {
            xy: nodes.map(|node| node.xy),
            points: nodes.map(|node| node.point),
            priors: nodes.map(|node| node.prior),
        });
    }
    let extent = |axis: usize| {
        let metres = || nodes.iter().map(|node| node.xy[axis]);
        metres().fold(f32::MIN, f32::max) - metres().fold(f32::MAX, f32::min)
    };
    let axis = usize::from(extent(1) > extent(0));
    nodes.sort_by(|a, b| a.xy[axis].total_cmp(&b.xy[axis]));
    let (first, second) = nodes.split_at_mut((nodes.len() / 2).next_multiple_of(LANES));
    divide(first, tiles);
    divide(second, tiles);
}
