//! The canvas as plain data: camera, hit testing, gestures and arranging. No DOM.

pub mod arrange;
mod camera;
mod curve;
mod gesture;
mod scene;
#[cfg(test)]
mod tests;

pub use camera::Camera;
pub use curve::curve;
pub use gesture::{Board, Drag, Gesture, Outcome, Press};
pub use scene::{Frame, Hit, PortRef, Scene, Shape, Side, Wire};
