//! Orders the messages of a conversation that has branches.

use std::collections::{HashMap, HashSet};

/// The positions of `messages`, each an id and its parent's, with parents before their children and
/// the branch that leads to `leaf` last. Siblings otherwise keep their order.
pub fn parents_first(messages: &[(String, Option<String>)], leaf: Option<&str>) -> Vec<usize> {
    let positions: HashMap<_, _> =
        messages.iter().enumerate().map(|(at, (id, _))| (id.as_str(), at)).collect();
    let parent = |at: usize| positions.get(messages[at].1.as_deref()?).copied();
    let upwards =
        std::iter::successors(leaf.and_then(|leaf| positions.get(leaf).copied()), |at| parent(*at));
    let active: HashSet<_> = upwards.take(messages.len()).collect();
    let mut children = HashMap::<_, Vec<_>>::new();
    (0..messages.len()).for_each(|at| children.entry(parent(at)).or_default().push(at));
    let mut below = |parent| {
        let mut all = children.remove(&parent).unwrap_or_default();
        all.sort_by_key(|at| active.contains(at));
        all.into_iter().rev()
    };
    let (mut order, mut pending) = (Vec::new(), Vec::from_iter(below(None)));
    while let Some(at) = pending.pop() {
        order.push(at);
        pending.extend(below(Some(at)));
    }
    // What is left is in a cycle.
    let mut rest: Vec<_> = children.into_values().flatten().collect();
    rest.sort_unstable();
    [rest, order].concat()
}
