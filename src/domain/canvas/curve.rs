//! The shape of a wire.

use crate::domain::graph::Point;

/// The four control points of a wire.
pub fn curve(from: Point, to: Point) -> [Point; 4] {
    let reach = Point::new(((to.x - from.x).abs() * 0.5).clamp(30.0, 200.0), 0.0);
    [from, from + reach, to - reach, to]
}

pub fn distance_to_curve([a, b, c, d]: [Point; 4], point: Point) -> f64 {
    const SEGMENTS: u8 = 24;
    let at = |step: u8| {
        let t = f64::from(step) / f64::from(SEGMENTS);
        let u = 1.0 - t;
        a * (u * u * u) + b * (3.0 * u * u * t) + c * (3.0 * u * t * t) + d * (t * t * t)
    };
    let to_segment = |step: u8| {
        let (start, along) = (at(step), at(step + 1) - at(step));
        let offset = point - start;
        let share = (offset.x * along.x + offset.y * along.y) / (along.x * along.x + along.y * along.y).max(1e-9);
        point.distance(start + along * share.clamp(0.0, 1.0))
    };
    (0..SEGMENTS).map(to_segment).fold(f64::INFINITY, f64::min)
}
