//! The hypotheses about one device, and how a scan changes them.

mod answer;

use super::evidence::{Candidate, Evidence};
use super::state::{Measurement, Plane, State, plane};
use super::transition::{Mode, Transition};
use super::{Filter, presence};

/// The most hypotheses that are kept, and the least weight of one.
const HYPOTHESES: usize = 8;
const NEGLIGIBLE: f32 = 1e-8;

#[derive(Debug, Clone, Copy)]
pub(super) struct Hypothesis {
    /// A surveyed point that stands for its area.
    pub point: u32,
    pub mode: Mode,
    pub weight: f32,
    pub state: State,
}

impl Hypothesis {
    /// Takes in another state, with its weight.
    pub fn absorb(&mut self, state: &State, weight: f32) {
        self.weight += weight;
        self.state.merge(state, weight / self.weight);
    }
}

/// How much of a hypothesis came from one of the scan before.
#[derive(Debug, Clone, Copy)]
pub(super) struct Link {
    pub from: u8,
    pub to: u8,
    pub share: f32,
}

#[derive(Debug)]
pub(super) struct Posterior {
    /// The heaviest first. Their weights sum to 1.
    pub hypotheses: Box<[Hypothesis]>,
    /// The chance that the device is on the survey.
    pub here: f32,
    pub had_motion: bool,
    /// The position of the last scan alone.
    pub position: Measurement,
}

impl Posterior {
    pub fn first(filter: &Filter, scan: &Evidence<'_>) -> Self {
        let mut mixture = Mixture::new(filter);
        mixture.restart(scan, &[(0, 1.0)], filter.rotation.prior(filter.constants.turn_variance));
        Self {
            hypotheses: mixture.finish().0,
            here: scan.here,
            had_motion: false,
            position: scan.position,
        }
    }

    /// The posterior after one more scan, and where its hypotheses came from.
    ///
    /// Likelihoods are against that of a device which could be anywhere.
    pub fn next(&self, filter: &Filter, scan: &Evidence<'_>) -> (Self, Vec<Link>) {
        let (layout, points) = (&filter.layout, &filter.layout.points);
        let transition = Transition::new(filter, self, scan);
        let (mut mixture, mut restarts) = (Mixture::new(filter), Vec::new());
        for (from, last) in (0..).zip(&self.hypotheses) {
            let origin = points[last.point as usize];
            let own = scan.area(origin.area).map_or((last.point, 0.0), |it| (it.point, it.chance));
            let others = scan.candidates().iter().filter(|other| other.area != origin.area);
            let targets = others.map(|other| (other.point, other.chance)).chain([own]);
            for (mode, chance) in transition.modes(last.mode) {
                let prior = last.weight * chance;
                if mode == Mode::Restarted {
                    restarts.push((from, prior));
                } else if prior > 0.0 {
                    let (state, density) = transition.carried(&last.state, mode);
                    let is_placed = mode == Mode::Guided && layout.has_rooms;
                    let reached =
                        is_placed.then(|| scan.area_at(filter, state.xy(), origin.level)).flatten();
                    for (point, chance) in targets.clone() {
                        let passage =
                            transition.passage(mode, origin, points[point as usize], reached);
                        let likelihood =
                            density * layout.extent * scan.likelihood(filter, mode, origin, chance);
                        mixture.add(from, point, mode, prior * passage * likelihood, &state);
                    }
                }
            }
        }
        mixture.restart(scan, &restarts, self.hypotheses[0].state.turn());
        let (hypotheses, links) = mixture.finish();
        let here = presence::updated(filter, self.here, scan);
        (
            Self {
                hypotheses,
                here,
                had_motion: transition.moved.is_some(),
                position: scan.position,
            },
            links,
        )
    }
}

/// Hypotheses under construction, one for each area and mode.
struct Mixture<'a> {
    filter: &'a Filter,
    /// Each with its weight from each hypothesis of the scan before.
    parts: Vec<(Hypothesis, [f32; HYPOTHESES])>,
}

impl<'a> Mixture<'a> {
    fn new(filter: &'a Filter) -> Self {
        Self { filter, parts: Vec::with_capacity(2 * HYPOTHESES) }
    }

    fn add(&mut self, from: u8, point: u32, mode: Mode, weight: f32, state: &State) {
        if !weight.is_normal() {
            return;
        }
        let area = |point: u32| self.filter.layout.points[point as usize].area;
        let same =
            self.parts.iter().position(|(it, _)| it.mode == mode && area(it.point) == area(point));
        let (hypothesis, sources) = match same {
            Some(at) => &mut self.parts[at],
            None => self.parts.push_mut((
                Hypothesis { point, mode, weight: 0.0, state: *state },
                [0.0; HYPOTHESES],
            )),
        };
        // A sliver would cost as much time as the rest, and change nothing.
        if weight > NEGLIGIBLE * hypothesis.weight {
            hypothesis.absorb(state, weight);
            sources[usize::from(from)] += weight;
        }
    }

    /// Adds what the scan says alone, for each earlier hypothesis with its chance of a restart.
    fn restart(&mut self, scan: &Evidence<'_>, priors: &[(u8, f32)], turn: (Plane, f32)) {
        for &Candidate { point, chance, xy, .. } in scan.candidates() {
            let state = State::of_scan(Measurement { xy: plane(xy), ..scan.position }, turn);
            let mut sources = [0.0; HYPOTHESES];
            // Some weight is always left, so that a track never ends up with no hypothesis.
            priors.iter().for_each(|&(from, prior)| {
                sources[usize::from(from)] = (prior * chance).max(1e-20)
            });
            let weight = sources.iter().sum();
            self.parts.push((Hypothesis { point, mode: Mode::Restarted, weight, state }, sources));
        }
    }

    fn finish(mut self) -> (Box<[Hypothesis]>, Vec<Link>) {
        self.parts.sort_by(|a, b| b.0.weight.total_cmp(&a.0.weight));
        let least = NEGLIGIBLE * self.parts[0].0.weight;
        let count = self.parts.partition_point(|part| part.0.weight >= least);
        let kept = &self.parts[..count.clamp(1, HYPOTHESES)];
        let total: f32 = kept.iter().map(|part| part.0.weight).sum();
        let mut links = Vec::with_capacity(4 * kept.len());
        for (to, (hypothesis, sources)) in (0..).zip(kept) {
            let all = (0..).zip(sources).map(|(from, weight)| Link {
                from,
                to,
                share: weight / hypothesis.weight,
            });
            links.extend(all.filter(|link| link.share > NEGLIGIBLE));
        }
        (
            kept.iter().map(|(it, _)| Hypothesis { weight: it.weight / total, ..*it }).collect(),
            links,
        )
    }
}
