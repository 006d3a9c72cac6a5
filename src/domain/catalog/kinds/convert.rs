use super::prelude::*;

pub static KIND: Kind = Kind {
    name: "convert",
    label: "Convert",
    summary: "Saves in another format. As gif, a list becomes one animation.",
    aliases: &["format", "jpeg", "png", "webp", "gif", "animated gif", "export"],
    inputs_for: Some(|node| vec![Port { gathers: node.choice("format") == "gif", ..Port::new("image", Image) }]),
    settings: &[
        Setting::choice(
            "format",
            "Format",
            &["png", "jpeg", "webp", "gif"],
            "JPEG has no transparency, and gets white instead.",
        ),
        Setting::number("quality", "Quality", [1, 100], Some(85), "For JPEG and WebP; 100 makes a WebP lossless."),
        Setting::number("delay", "Delay", [20, 60_000], Some(500), "Milliseconds for each frame of a GIF."),
    ],
    #[cfg(feature = "ssr")]
    paint: Some(|job| Ok(vec![pixels::convert(job)?])),
    ..FILTER
};
