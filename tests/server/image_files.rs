use crate::support::*;

use std::io::Cursor;

use image::{DynamicImage, ImageEncoder, ImageFormat};
use libjpeg_turbo_rs::{PixelFormat, Subsampling};

async fn through_a_node(server: &Server, bytes: Vec<u8>) -> image::RgbaImage {
    let asset = server.upload(bytes).await;
    let workflow = server
        .build(&format!(r#"p = image(asset: "{asset}") x = resize(image: p, width: 16) out = output(value: x)"#))
        .await;
    server.pixels(&workflow.output().await[0]).await
}

fn saved(image: impl Into<DynamicImage>, format: ImageFormat) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    image.into().write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn a_sideways_phone_photo_comes_out_upright() {
    let server = Server::start(&[]).await;
    let stored = image::RgbImage::from_fn(128, 64, |x, _| if x < 64 { [255, 0, 0] } else { [0, 0, 255] }.into());
    let mut bytes = Vec::new();
    let mut encoder = image::codecs::jpeg::JpegEncoder::new(&mut bytes);
    encoder.set_exif_metadata(b"MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0".to_vec()).unwrap();
    encoder.encode_image(&stored).unwrap();
    assert_eq!(server.try_upload(bytes.clone()).await.1["height"], 128);
    let upright = through_a_node(&server, bytes).await;
    assert!(upright.dimensions() == (16, 32) && upright[(8, 2)][0] > 240 && upright[(8, 29)][2] > 240);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn every_colour_model_keeps_its_colour() {
    let server = Server::start(&[]).await;
    // Adobe's CMYK is stored inverted: this is full magenta and yellow.
    let cmyk =
        libjpeg_turbo_rs::compress(&[255, 0, 0, 255].repeat(32 * 32), 32, 32, PixelFormat::Cmyk, 95, Subsampling::S444)
            .unwrap();
    let mut wide = Vec::new();
    let mut encoder = image::codecs::png::PngEncoder::new(&mut wide);
    encoder.set_icc_profile(moxcms::ColorProfile::new_display_p3().encode().unwrap()).unwrap();
    encoder.write_image(&[234, 51, 35].repeat(32 * 32), 32, 32, image::ExtendedColorType::Rgb8).unwrap();
    let deep: image::ImageBuffer<image::Rgb<u16>, _> =
        image::ImageBuffer::from_pixel(32, 32, [65_535, 32_896, 0].into());
    let cases = [
        ("CMYK", cmyk, [255, 0, 0, 255]),
        ("Display P3", wide, [255, 0, 0, 255]),
        ("16-bit", saved(deep, ImageFormat::Png), [255, 128, 0, 255]),
        ("grey", saved(image::GrayImage::from_pixel(32, 32, [90].into()), ImageFormat::Jpeg), [90, 90, 90, 255]),
        (
            "transparent",
            saved(image::GrayAlphaImage::from_pixel(32, 32, [200, 128].into()), ImageFormat::Png),
            [200, 200, 200, 128],
        ),
    ];
    for (name, bytes, expected) in cases {
        let pixel = through_a_node(&server, bytes).await[(8, 8)];
        assert!(pixel.0.iter().zip(expected).all(|(got, wanted)| got.abs_diff(wanted) <= 8), "{name}: {pixel:?}");
    }
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn a_file_that_cannot_be_used_is_named() {
    let server = Server::start(&[]).await;
    let mut bomb = saved(image::RgbImage::new(8, 8), ImageFormat::Jpeg);
    let frame = bomb.windows(2).position(|marker| marker == [0xff, 0xc0]).unwrap();
    bomb[frame + 5..frame + 9].copy_from_slice(&[0x75, 0x30, 0x75, 0x30]);
    let mut cut = include_bytes!("../../samples/bottle.jpg").to_vec();
    cut.truncate(cut.len() / 2);
    let cases: [(&[u8], &str); 8] = [
        (&bomb, "30000 × 30000"),
        (&cut, "damaged"),
        (b"\0\0\0\x18ftypheic\0\0\0\0mif1heic", "HEIC"),
        (b"II*\0\x08\0\0\0\0\0\0\0", "TIF"),
        (b"%PDF-1.7\n", "PDF"),
        (b"\xef\xbb\xbf<?xml version=\"1.0\"?><svg onload=\"alert(1)\"/>", "SVG"),
        (b" <!DOCTYPE html><script>alert(1)</script>", "HTML"),
        (b"", "empty"),
    ];
    for (bytes, cause) in cases {
        let (status, answer) = server.try_upload(bytes.to_vec()).await;
        assert_eq!(status, 400, "{cause}");
        assert_has(&answer["message"], cause);
    }
}
