use crate::support::*;

use image::{AnimationDecoder, ImageFormat, RgbaImage};

const R: [u8; 4] = [255, 0, 0, 255];
const G: [u8; 4] = [0, 255, 0, 255];
const B: [u8; 4] = [0, 0, 255, 255];
const W: [u8; 4] = [255; 4];

/// 80 × 40, in quarters: red and green above blue and white.
fn quarters() -> RgbaImage {
    RgbaImage::from_fn(80, 40, |x, y| [R, G, B, W][(x / 40 + 2 * (y / 20)) as usize].into())
}

async fn made(server: &Server, graph: &str) -> Vec<serde_json::Value> {
    let (photo, dot) = (
        server.upload(png(&quarters())).await,
        server.upload(png(&RgbaImage::from_pixel(10, 10, [0, 0, 0, 255].into()))).await,
    );
    let workflow = server
        .build(&format!(r#"p = image(asset: "{photo}") dot = image(asset: "{dot}") {graph} out = output(value: x)"#))
        .await;
    workflow.output().await.as_array().unwrap().clone()
}

#[track_caller]
fn assert_near(image: &RgbaImage, (x, y): (u32, u32), expected: [u8; 4], what: &str) {
    assert!(
        image[(x, y)].0.iter().zip(expected).all(|(got, wanted)| got.abs_diff(wanted) <= 3),
        "{what}: {:?} at {x},{y}",
        image[(x, y)]
    );
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn each_node_gives_the_right_pixels() {
    let server = Server::start(&[]).await;
    let cases = [
        ("resize(image: p, width: 40)", (40, 20), vec![((2, 2), R), ((37, 17), W)]),
        ("resize(image: p, height: 80)", (160, 80), vec![((150, 5), G)]),
        ("resize(image: p, width: 20, height: 20)", (20, 20), vec![((2, 2), R), ((17, 2), G)]),
        (r#"resize(image: p, width: 20, height: 20, fit: "contain")"#, (20, 10), vec![((1, 8), B)]),
        (r#"resize(image: p, width: 20, height: 60, fit: "fill")"#, (20, 60), vec![((17, 55), W)]),
        ("crop(image: p, x: 35, y: 0, width: 10, height: 5)", (10, 5), vec![((4, 0), R), ((5, 0), G)]),
        ("crop(image: p, width: 2, height: 2)", (2, 2), vec![((0, 0), R), ((1, 1), W)]),
        ("rotate(image: p, degrees: 90)", (40, 80), vec![((0, 0), B), ((39, 0), R)]),
        (r#"rotate(image: p, flip: "horizontal")"#, (80, 40), vec![((0, 0), G)]),
        ("adjust(image: p, saturation: -100)", (80, 40), vec![((0, 0), [54, 54, 54, 255]), ((79, 39), W)]),
        ("adjust(image: p, brightness: -50)", (80, 40), vec![((0, 0), [128, 0, 0, 255])]),
        ("adjust(image: p, contrast: -100)", (80, 40), vec![((0, 0), [128, 128, 128, 255])]),
        ("blur(image: p, radius: 3)", (80, 40), vec![((0, 0), R), ((40, 2), [111, 144, 0, 255])]),
        (
            r#"composite(base: p, overlay: dot, place: "bottom right", margin: 10)"#,
            (80, 40),
            vec![((75, 35), [0, 0, 0, 255]), ((76, 36), W), ((65, 30), W)],
        ),
        (
            r#"composite(base: p, overlay: dot, place: "top left", size: 50, opacity: 50)"#,
            (80, 40),
            vec![((19, 19), [127, 0, 0, 255]), ((20, 0), R)],
        ),
        (
            r##"contact_sheet(images: [p, copy, dot], cell: 80, gap: 4, colour: "#00f") copy = rotate(image: p)"##,
            (172, 92),
            vec![((0, 0), B), ((88, 4), R), ((44, 68), [0, 0, 0, 255]), ((120, 68), B)],
        ),
    ];
    for (node, size, pixels) in cases {
        let image = server.pixels(&made(&server, &format!("x = {node}")).await[0]).await;
        assert_eq!(image.dimensions(), size, "{node}");
        pixels.into_iter().for_each(|(at, colour)| assert_near(&image, at, colour, node));
    }
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn sharpening_steepens_a_soft_edge_and_hue_turns_colours() {
    let server = Server::start(&[]).await;
    let made = made(&server, r#"soft = blur(image: p) crisp = blur(image: soft, mode: "sharpen") hue = adjust(image: p, hue: 120) x = collect(items: [soft, crisp, hue])"#).await;
    assert!(server.pixels(&made[1]).await[(37, 2)][0] > server.pixels(&made[0]).await[(37, 2)][0] + 10);
    let turned = server.pixels(&made[2]).await[(0, 0)];
    assert!(turned[1] > 100 && turned[0] < 10, "{turned:?}");
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn a_grid_splits_row_by_row_and_its_list_becomes_an_animation() {
    let server = Server::start(&[]).await;
    let made = made(&server, r#"tiles = split_grid(image: p) gif = convert(image: tiles, format: "gif", delay: 200) x = collect(items: [tiles, gif])"#).await;
    let frames = image::codecs::gif::GifDecoder::new(std::io::Cursor::new(server.bytes(&made[4]).await))
        .unwrap()
        .into_frames()
        .collect_frames()
        .unwrap();
    assert_eq!((frames.len(), frames[0].delay().numer_denom_ms()), (4, (200, 1)));
    for (index, colour) in [R, G, B, W].into_iter().enumerate() {
        assert_eq!(server.pixels(&made[index]).await, RgbaImage::from_pixel(40, 20, colour.into()));
        assert_near(frames[index].buffer(), (5, 5), colour, "frame");
    }
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn conversion_keeps_transparency_or_puts_white_under_it() {
    let server = Server::start(&[]).await;
    for (format, expected, corner_alpha) in
        [("png", ImageFormat::Png, 0), ("webp", ImageFormat::WebP, 0), ("jpeg", ImageFormat::Jpeg, 255)]
    {
        let file = &made(
            &server,
            &format!(r#"c = image(asset: "sample:cutout.png") x = convert(image: c, format: "{format}")"#),
        )
        .await[0];
        let corner = server.pixels(file).await[(0, 0)];
        assert_eq!((image::guess_format(&server.bytes(file).await).unwrap(), corner[3]), (expected, corner_alpha));
        assert!(corner_alpha == 0 || corner.0 == W);
    }
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn text_is_drawn_where_asked_and_never_cut_off() {
    let server = Server::start(&[]).await;
    let ink = async |settings: &str| {
        let graph = format!(
            r#"b = resize(image: dot, width: 400, height: 200) x = text_overlay(image: b, backing: "none", {settings})"#
        );
        let image = server.pixels(&made(&server, &graph).await[0]).await;
        let lit: Vec<_> =
            image.enumerate_pixels().filter(|(.., pixel)| pixel[0] > 128).map(|(x, y, _)| (x, y)).collect();
        let (xs, ys) = (|| lit.iter().map(|(x, _)| *x), || lit.iter().map(|(_, y)| *y));
        (xs().min().unwrap(), ys().min().unwrap(), xs().max().unwrap(), ys().max().unwrap())
    };
    let (left, top, right, _) = ink(r#"text: "Größe €5", place: "bottom right""#).await;
    assert!(left > 250 && top > 160 && right < 392);
    let (left, top, right, bottom) = ink(&format!(r#"text: "{}", size: 40"#, "A long headline. ".repeat(12))).await;
    assert!(left >= 8 && top >= 8 && right <= 392 && bottom <= 192 && bottom - top > 100);
}
