//! The one transform between the workflow's coordinates and the screen's.

use crate::domain::graph::Point;
use crate::domain::graph::Rect;

const MIN_ZOOM: f64 = 0.01;
const MAX_ZOOM: f64 = 2.5;
/// Screen pixels left free around a fitted graph, enough to clear the toolbar.
const FIT_MARGIN: Point = Point::new(32.0, 112.0);

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    pub offset: Point,
    pub zoom: f64,
}

impl Default for Camera {
    fn default() -> Self {
        Self { offset: Point::new(80.0, 120.0), zoom: 1.0 }
    }
}

impl Camera {
    pub fn world(self, screen: Point) -> Point {
        (screen - self.offset) * (1.0 / self.zoom)
    }

    pub fn screen(self, world: Point) -> Point {
        world * self.zoom + self.offset
    }

    pub fn visible(self, viewport: Point) -> Rect {
        Rect { min: self.world(Point::default()), max: self.world(viewport) }
    }

    /// Keeps whatever is under `anchor`, a point on the screen, in place.
    pub fn zoom_by(&mut self, factor: f64, anchor: Point) {
        let fixed = self.world(anchor);
        self.zoom = (self.zoom * factor).clamp(MIN_ZOOM, MAX_ZOOM);
        self.offset = anchor - fixed * self.zoom;
    }

    /// Centres `area`, never enlarging it.
    pub fn fitting(area: Rect, viewport: Point) -> Self {
        let (room, size) = (viewport - FIT_MARGIN * 2.0, area.size());
        let zoom = (room.x / size.x).min(room.y / size.y).clamp(MIN_ZOOM, 1.0);
        Self { offset: (viewport * 0.5 - area.centre() * zoom).rounded(), zoom }
    }
}
