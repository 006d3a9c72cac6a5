//! Draws an Annotate node's marks, and its mask.

use image::{GrayImage, Rgba};
use tiny_skia::{LineCap, LineJoin, Mask, PathBuilder, Stroke, Transform};

use super::codec::{Encoded, Picture};
use super::layers::blend;
use super::{Job, lettering, rgb};
use crate::domain::annotation::{self, Mark, Tool};
use crate::domain::graph::Point;

/// Calls `cover` with each pixel under the mark's line, and how much of it is covered.
fn stroke(mark: &Mark, picture: Point, mut cover: impl FnMut(u32, u32, u8)) -> Option<()> {
    let (line, mut path) = (mark.line(picture), PathBuilder::new());
    path.move_to(line.first()?.x as f32, line.first()?.y as f32);
    line.iter().skip(1).for_each(|point| path.line_to(point.x as f32, point.y as f32));
    let pen = Stroke {
        width: mark.pixels(picture) as f32,
        line_cap: LineCap::Round,
        line_join: LineJoin::Round,
        ..Stroke::default()
    };
    let outline = path.finish()?.stroke(&pen, 1.0)?;
    let area = outline.bounds().round_out()?.intersect(&tiny_skia::IntRect::from_xywh(
        0,
        0,
        picture.x as u32,
        picture.y as u32,
    )?)?;
    let mut coverage = Mask::new(area.width(), area.height())?;
    coverage.fill_path(
        &outline,
        tiny_skia::FillRule::Winding,
        true,
        Transform::from_translate(-area.x() as f32, -area.y() as f32),
    );
    for (index, amount) in (0..).zip(coverage.data()).filter(|(_, amount)| **amount > 0) {
        cover(area.x() as u32 + index % area.width(), area.y() as u32 + index / area.width(), *amount);
    }
    Some(())
}

pub fn annotate(job: Job) -> Result<Vec<Encoded>, String> {
    let (picture, marks) = (job.picture("image")?, annotation::read(job.call.node.text("marks"))?);
    let (width, height) = picture.size();
    let (size, mut image, mut mask) =
        (Point::new(width.into(), height.into()), picture.image.into_rgba8(), GrayImage::new(width, height));
    for mark in &marks {
        let colour @ [red, green, blue] = rgb(&mark.colour);
        match mark.tool {
            Tool::Text => {
                lettering::write(&mut image, &mark.text, mark.pixels(size) as f32, mark.line(size)[0], colour)
            }
            Tool::Mask => _ = stroke(mark, size, |x, y, amount| mask[(x, y)][0] = mask[(x, y)][0].max(amount)),
            _ => {
                _ = stroke(mark, size, |x, y, amount| {
                    blend(&mut image, x.into(), y.into(), Rgba([red, green, blue, amount]))
                })
            }
        }
    }
    Ok(vec![
        Picture { image: image.into(), lossy: picture.lossy }.encode()?,
        Picture { image: mask.into(), lossy: false }.encode()?,
    ])
}
