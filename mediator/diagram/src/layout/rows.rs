//! Gives each shape a row, so that only the arrows that close a loop point upwards.

use super::Network;

pub fn assign(network: &Network) -> Vec<usize> {
    let order = reading_order(network);
    let mut position = vec![0; order.len()];
    order.iter().enumerate().for_each(|(index, shape)| position[*shape] = index);

    let mut below: Vec<Vec<usize>> = (0..order.len())
        .map(|from| network.targets(from).filter(|to| position[*to] > position[from]).collect())
        .collect();
    // What follows a loop goes under the loop's last shape, and not beside its first.
    for &(tail, head) in network.arrows.iter().filter(|(from, to)| position[*to] <= position[*from]) {
        below[tail].extend(network.targets(head).filter(|exit| position[*exit] > position[tail]));
    }

    let mut rows = vec![0; order.len()];
    for shape in order {
        for &next in &below[shape] {
            rows[next] = rows[next].max(rows[shape] + 1);
        }
    }
    rows
}

/// Reverse postorder, in which what a shape's first arrow leads to comes before what its others do.
fn reading_order(network: &Network) -> Vec<usize> {
    let mut seen = vec![false; network.outgoing.len()];
    seen[0] = true;
    let (mut path, mut finished) = (vec![(0, network.targets(0))], Vec::new());
    while let Some((shape, targets)) = path.last_mut() {
        match targets.rfind(|target| !seen[*target]) {
            Some(target) => {
                seen[target] = true;
                path.push((target, network.targets(target)));
            }
            None => {
                finished.push(*shape);
                path.pop();
            }
        }
    }
    finished.reverse();
    finished
}
