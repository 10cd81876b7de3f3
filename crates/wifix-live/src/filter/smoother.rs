//! The answers to a whole track: the filter, and then a pass backwards.

use wifix_core::{Answer, Result, Step};

use super::evidence::Evidence;
use super::posterior::{Hypothesis, Link, Posterior};
use super::transition::{Mode, Transition};
use super::{Filter, presence};

pub(super) fn smooth(filter: &Filter, steps: &[Step<'_>]) -> Result<Vec<Answer>> {
    if let [only] = steps {
        return Ok(vec![only.answer.clone()]);
    }
    let mut filtered: Vec<(Evidence<'_>, Posterior, Vec<Link>)> = Vec::with_capacity(steps.len());
    for &step in steps {
        let scan = Evidence::of(filter, step)?;
        let (posterior, links) = match filtered.last() {
            Some((_, last, _)) => last.next(filter, &scan),
            None => (Posterior::first(filter, &scan), Vec::new()),
        };
        filtered.push((scan, posterior, links));
    }
    let mut answers = Vec::with_capacity(steps.len());
    while let Some((scan, smoothed, links)) = filtered.pop() {
        answers.push(smoothed.answer(filter, &scan));
        if let Some((_, earlier, _)) = filtered.last_mut() {
            *earlier = step_back(filter, earlier, &smoothed, &links, &scan);
        }
    }
    answers.reverse();
    Ok(answers)
}

/// The `earlier` posterior, given the smoothed one at the `scan` after it.
fn step_back(
    filter: &Filter,
    earlier: &Posterior,
    later: &Posterior,
    links: &[Link],
    scan: &Evidence<'_>,
) -> Posterior {
    let transition = Transition::new(filter, earlier, scan);
    let mut hypotheses: Box<[_]> =
        earlier.hypotheses.iter().map(|it| Hypothesis { weight: 0.0, ..*it }).collect();
    for link in links {
        let (own, next) = (
            &earlier.hypotheses[usize::from(link.from)].state,
            &later.hypotheses[usize::from(link.to)],
        );
        let weight = next.weight * link.share;
        if weight.is_normal() {
            let state = match next.mode {
                Mode::Restarted => *own,
                mode => own.smoothed(transition.motion(mode), &next.state),
            };
            hypotheses[usize::from(link.from)].absorb(&state, weight);
        }
    }
    // Rounding would else add up along a long track.
    let total: f32 = hypotheses.iter().map(|it| it.weight).sum();
    hypotheses.iter_mut().for_each(|it| it.weight /= total);
    let here = presence::smoothed(filter, earlier.here, later.here, scan);
    Posterior { hypotheses, here, ..*earlier }
}
