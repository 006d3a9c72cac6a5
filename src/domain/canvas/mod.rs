//! The canvas as plain data: camera, geometry, hit testing, gestures and placement. No DOM.

pub mod arrange;
mod camera;
pub mod geometry;
mod gesture;
pub mod layout;
mod scene;
#[cfg(test)]
mod tests;
pub mod tidy;

pub use camera::Camera;
pub use geometry::Rect;
pub use gesture::{Board, Drag, Gesture, Outcome, Press};
pub use scene::{Frame, Hit, PortRef, Scene, Shape, Side, Wire};
