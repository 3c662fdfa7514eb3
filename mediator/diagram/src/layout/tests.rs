use super::*;

/// Left, top, right and bottom.
type Area = [i32; 4];

fn overlap(a: Area, b: Area) -> [i32; 2] {
    [a[2].min(b[2]) - a[0].max(b[0]), a[3].min(b[3]) - a[1].max(b[1])]
}

fn segments(route: &Route) -> impl Iterator<Item = Area> {
    route.points.windows(2).map(|ends| {
        let (a, b) = (ends[0], ends[1]);
        assert!((a.x == b.x) != (a.y == b.y), "{a:?} to {b:?} is not level or upright");
        [a.x.min(b.x), a.y.min(b.y), a.x.max(b.x), a.y.max(b.y)]
    })
}

/// Any arrows at all, as `goto` allows.
fn tangle(random: &mut fastrand::Rng) -> (Vec<Size>, Vec<(usize, usize)>) {
    let count = random.usize(2..20);
    let sizes = (0..count).map(|_| Size { width: 2 * random.i32(20..120), height: 2 * random.i32(12..40) }).collect();
    let mut arrows: Vec<_> = (1..count).map(|to| (random.usize(to.saturating_sub(3)..to), to)).collect();
    arrows.extend((0..random.usize(..count)).map(|_| (random.usize(1..count), random.usize(1..count))));
    random.shuffle(&mut arrows);
    (sizes, arrows)
}

#[test]
fn nothing_covers_anything_else() {
    for seed in 0..2000 {
        let (sizes, arrows) = tangle(&mut fastrand::Rng::with_seed(seed));
        let layout = Layout::of(&sizes, &arrows);
        let area = |(centre, size): (&Point, &Size)| {
            [
                centre.x - size.width / 2,
                centre.y - size.height / 2,
                centre.x + size.width / 2,
                centre.y + size.height / 2,
            ]
        };
        let shapes: Vec<Area> = layout.centres.iter().zip(&sizes).map(area).collect();
        let is_inside = |a: Area| a[0] > 0 && a[1] > 0 && a[2] < layout.size.width && a[3] < layout.size.height;
        for (index, &shape) in shapes.iter().enumerate() {
            assert!(is_inside(shape), "seed {seed}");
            assert!(shapes[..index].iter().all(|other| overlap(shape, *other).iter().any(|o| *o < 0)), "seed {seed}");
        }
        for (route, &(from, to)) in layout.routes.iter().zip(&arrows) {
            assert_eq!(route.points.last(), Some(&Point { x: layout.centres[to].x, y: shapes[to][1] }), "seed {seed}");
            let unrelated = layout.routes.iter().zip(&arrows).filter(|(_, other)| other.0 != from && other.1 != to);
            let others: Vec<_> = unrelated.flat_map(|(route, _)| segments(route)).collect();
            for segment in segments(route) {
                let runs_along = |other: &Area| matches!(overlap(segment, *other), [0, (1..)] | [(1..), 0]);
                assert!(is_inside(segment), "seed {seed}");
                assert!(!shapes.iter().any(runs_along), "seed {seed}: {from} to {to} passes through a shape");
                assert!(!others.iter().any(runs_along), "seed {seed}: {from} to {to} hides another arrow");
            }
        }
    }
}

#[test]
fn the_main_path_is_straight_and_goes_on_under_a_loop() {
    // start, while, body, end
    let layout = Layout::of(&[Size { width: 80, height: 30 }; 4], &[(0, 1), (1, 2), (1, 3), (2, 1)]);
    assert!(layout.centres.windows(2).all(|pair| pair[0].x == pair[1].x && pair[0].y < pair[1].y));
    let ports: Vec<_> = layout.routes.iter().map(|route| route.port).collect();
    assert_eq!(ports, [Port::Bottom, Port::Bottom, Port::Right, Port::Left]);
}

#[test]
fn a_long_process_needs_no_deep_stack() {
    let count = 50_000;
    let arrows: Vec<_> = (1..count).flat_map(|to| [(to - 1, to), (to - 1, count - 1)]).collect();
    let layout = Layout::of(&vec![Size { width: 80, height: 30 }; count], &arrows);
    assert!(layout.centres.is_sorted_by_key(|centre| centre.y));
}
