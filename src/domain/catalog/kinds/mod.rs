//! One file for each kind, in the palette's order.

macro_rules! kinds {
    ($($name:ident),* $(,)?) => {
        $(mod $name;)*
        pub static KINDS: &[&super::Kind] = &[$(&$name::KIND),*];
    };
}

kinds![text, list, image, generate_text, generate_image, resize, output];
