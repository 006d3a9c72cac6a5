//! Marks on a picture. The editor and the server draw the same lines from them.

use serde::{Deserialize, Serialize};

use super::graph::Point;

pub const KIND: &str = "annotate";

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Tool {
    Box,
    Ellipse,
    Arrow,
    Pen,
    Text,
    Mask,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
pub struct Mark {
    pub tool: Tool,
    /// In fractions of the picture's width and height.
    pub points: Vec<[f64; 2]>,
    /// `#rrggbb`.
    pub colour: String,
    /// A line's width or a text's height, in percent of the picture's shorter side.
    pub size: f64,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub text: String,
}

pub fn read(setting: &str) -> Result<Vec<Mark>, String> {
    let marks: Vec<Mark> = if setting.trim().is_empty() {
        Vec::new()
    } else {
        serde_json::from_str(setting).map_err(|error| error.to_string())?
    };
    let is_sound = |mark: &Mark| {
        !mark.points.is_empty()
            && mark.points.as_flattened().iter().all(|part| part.abs() <= 10.0)
            && (0.0..=100.0).contains(&mark.size)
            && mark.text.len() <= 2_000
    };
    if marks.len() <= 1_000 && marks.iter().all(is_sound) {
        Ok(marks)
    } else {
        Err("A mark is out of range.".to_owned())
    }
}

impl Mark {
    /// Rounded, since a setting holds a limited number of characters.
    pub fn point(at: Point, picture: Point) -> [f64; 2] {
        [at.x / picture.x, at.y / picture.y].map(|fraction| (fraction.clamp(-1.0, 2.0) * 1e4).round() / 1e4)
    }

    pub fn pixels(&self, picture: Point) -> f64 {
        (self.size / 100.0 * picture.x.min(picture.y)).max(1.0)
    }

    /// The line to stroke, in pixels. A text's is its top left corner.
    pub fn line(&self, picture: Point) -> Vec<Point> {
        let points: Vec<Point> = self.points.iter().map(|[x, y]| Point::new(x * picture.x, y * picture.y)).collect();
        let (Some(&from), Some(&to)) = (points.first(), points.last()) else { return points };
        match self.tool {
            Tool::Box => vec![from, Point::new(to.x, from.y), to, Point::new(from.x, to.y), from],
            Tool::Ellipse => {
                let (centre, radius) = ((from + to) * 0.5, (to - from) * 0.5);
                let angles = (0..=96).map(|step| f64::from(step) / 96.0 * std::f64::consts::TAU);
                angles.map(|angle| centre + Point::new(radius.x * angle.cos(), radius.y * angle.sin())).collect()
            }
            Tool::Arrow => {
                let back = (from - to) * (4.0 * self.pixels(picture) / from.distance(to).max(1.0));
                let aside = Point::new(-back.y, back.x) * 0.6;
                vec![from, to, to + back + aside, to, to + back - aside]
            }
            // The end is repeated, so that a single click makes a dot.
            Tool::Pen | Tool::Mask | Tool::Text => points.into_iter().chain([to]).collect(),
        }
    }
}
