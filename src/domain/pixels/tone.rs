//! Colour and sharpness.

use fast_image_resize::MulDiv;
use image::DynamicImage;

use super::Job;
use super::codec::Picture;

/// Rec. 709.
const LUMA: [f32; 3] = [0.2126, 0.7152, 0.0722];

pub fn adjust(job: Job) -> Result<Picture, String> {
    let Picture { image, lossy } = job.picture("image")?;
    let setting = |name| job.call.node.number(name).unwrap_or(0);
    let [brightness, contrast, saturation] =
        ["brightness", "contrast", "saturation"].map(|name| 1.0 + setting(name) as f32 / 100.0);
    let mut pixels = if setting("hue") == 0 { image } else { image.huerotate(setting("hue") as i32) }.into_rgba8();
    for pixel in pixels.pixels_mut() {
        let toned = [0, 1, 2].map(|channel| (f32::from(pixel[channel]) * brightness - 127.5) * contrast + 127.5);
        let grey: f32 = toned.iter().zip(LUMA).map(|(channel, weight)| channel * weight).sum();
        pixel.0[..3].copy_from_slice(&toned.map(|channel| (grey + (channel - grey) * saturation + 0.5) as u8));
    }
    Ok(Picture { image: pixels.into(), lossy })
}

pub fn blur(job: Job) -> Result<Picture, String> {
    let picture = job.picture("image")?;
    let soft = softened(picture.image.clone(), job.number("radius").unwrap_or(1) as f32)?;
    if job.call.node.choice("mode") == "blur" {
        return Ok(Picture { image: soft, ..picture });
    }
    let (mut pixels, soft) = (picture.image.into_rgba8(), soft.into_rgba8());
    for (pixel, soft) in pixels.pixels_mut().zip(soft.pixels()) {
        for channel in 0..3 {
            pixel[channel] = (2 * i16::from(pixel[channel]) - i16::from(soft[channel])).clamp(0, 255) as u8;
        }
    }
    Ok(Picture { image: pixels.into(), lossy: picture.lossy })
}

/// Premultiplied, so that the colour of transparent pixels does not bleed in.
fn softened(mut image: DynamicImage, radius: f32) -> Result<DynamicImage, String> {
    let alpha = image.has_alpha().then(MulDiv::new);
    alpha.iter().try_for_each(|alpha| alpha.multiply_alpha_inplace(&mut image)).map_err(|error| error.to_string())?;
    let mut soft = if radius < 4.0 { image.blur(radius) } else { image.fast_blur(radius) };
    alpha.iter().try_for_each(|alpha| alpha.divide_alpha_inplace(&mut soft)).map_err(|error| error.to_string())?;
    Ok(soft)
}
