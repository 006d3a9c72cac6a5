//! The canvas as plain data: camera, geometry, hit testing, gestures and placement. No DOM.

mod camera;
pub mod geometry;
mod gesture;
pub mod layout;
mod scene;
#[cfg(test)]
mod tests;

pub use camera::Camera;
pub use geometry::Rect;
pub use gesture::{Board, Gesture, Outcome, Press};
pub use scene::{Hit, PortRef, Scene, Shape, Side, Wire};
