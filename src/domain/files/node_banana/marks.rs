//! Node Banana's annotations, which are in its picture's pixels, as marks.

use serde_json::Value;

use super::{items, point, text};
use crate::domain::annotation::{Mark, Tool};
use crate::domain::catalog::colour;
use crate::domain::graph::Point;
use crate::domain::protocol::Uploaded;

pub(super) fn convert(shapes: &[Value], picture: Option<Uploaded>) -> Vec<Mark> {
    let Some(size) = picture.map(|picture| Point::new(picture.width.into(), picture.height.into())) else {
        return Vec::new();
    };
    let mark = |shape: &Value| {
        let at = point(shape, "x", "y").unwrap_or_default();
        let path = || {
            items(&shape["points"])
                .as_chunks()
                .0
                .iter()
                .map(|[x, y]: &[Value; 2]| Some(at + Point::new(x.as_f64()?, y.as_f64()?)))
                .collect::<Option<Vec<_>>>()
        };
        let (tool, points) = match text(&shape["type"]) {
            "rectangle" => (Tool::Box, vec![at, at + point(shape, "width", "height")?]),
            "circle" => {
                (Tool::Ellipse, point(shape, "radiusX", "radiusY").map(|radius| vec![at - radius, at + radius])?)
            }
            "arrow" => (Tool::Arrow, path()?),
            "freehand" => (Tool::Pen, path()?),
            "text" => (Tool::Text, vec![at]),
            _ => return None,
        };
        let (ink, pixels) = if tool == Tool::Text { ("fill", "fontSize") } else { ("stroke", "strokeWidth") };
        Some(Mark {
            tool,
            points: points.into_iter().map(|point| Mark::point(point, size)).collect(),
            colour: colour(text(&shape[ink])).unwrap_or_else(|| "#ff0000".to_owned()),
            size: (shape[pixels].as_f64().unwrap_or(4.0) / size.x.min(size.y) * 100.0).clamp(0.0, 100.0),
            text: text(&shape["text"]).to_owned(),
        })
    };
    shapes.iter().filter_map(mark).filter(|mark| !mark.points.is_empty()).collect()
}
