//! Field layout.

use vm_classfile::link::{ClassLayout, Declaration, LayoutOptions};

use super::*;

/// One field for each letter. A lower-case one is static.
fn lay_out(options: LayoutOptions, superclass: Option<&ClassLayout>, letters: &str) -> ClassLayout {
    let descriptors = letters.to_ascii_uppercase();
    let fields = letters.char_indices().map(|(at, letter)| {
        let flags = if letter.is_lowercase() { STATIC } else { PACKAGE };
        Declaration::new(text("f"), text(&descriptors[at..=at]), flags)
    });
    ClassLayout::new(options, superclass, fields).unwrap()
}

fn offsets(layout: &ClassLayout) -> Vec<u32> {
    (0..).map_while(|position| layout.offset(position)).collect()
}

#[test]
fn a_subclass_fills_the_gaps_of_its_superclass() {
    let options = LayoutOptions::new().header_size(12).reference_size(4);
    let base = lay_out(options, None, "JB");
    assert_eq!((offsets(&base), base.instance().size()), (vec![16, 12], 24));
    let derived = lay_out(options, Some(&base), "ZLS");
    assert_eq!((offsets(&derived), derived.instance().size()), (vec![13, 24, 14], 32));
    assert_eq!(derived.instance().references(), [24]);
}

#[test]
fn statics_have_an_area_of_their_own() {
    let options = LayoutOptions::new().statics_start(100).alignment(16);
    let layout = lay_out(options, Some(&lay_out(options, None, "Ll")), "iLl");
    assert_eq!(offsets(&layout), [100, 16, 104]);
    assert_eq!((layout.statics().size(), layout.statics().references()), (112, &[104][..]));
    assert_eq!((layout.instance().size(), layout.instance().references()), (32, &[8, 16][..]));
}

#[test]
fn fields_are_aligned_and_never_overlap() {
    let mut rng = fastrand::Rng::with_seed(4);
    for _ in 0..500 {
        let (header, reference) = (rng.u16(..20), 4 << rng.u8(..2));
        let options = LayoutOptions::new().header_size(header).reference_size(reference);
        let (mut layout, mut taken, mut references) = (None, vec![true; header.into()], Vec::new());
        for _ in 0..4 {
            let letters: String =
                (0..rng.u8(..6)).filter_map(|_| rng.choice(['B', 'S', 'I', 'J', 'L'])).collect();
            let next = lay_out(options, layout.as_ref(), &letters);
            taken.resize(next.instance().size() as usize, false);
            for (letter, offset) in letters.chars().zip(offsets(&next)) {
                let size = "BSIJ".find(letter).map_or(reference.into(), |power| 1 << power);
                let bytes = &mut taken[offset as usize..][..size];
                assert!((offset as usize).is_multiple_of(size) && !bytes.contains(&true));
                bytes.fill(true);
                references.extend((letter == 'L').then_some(offset));
            }
            references.sort();
            assert_eq!(next.instance().references(), references);
            assert!(taken.iter().filter(|&&is_taken| !is_taken).count() < 16, "{next:?}");
            layout = Some(next);
        }
    }
}

#[test]
fn an_instance_over_the_limit_is_refused() {
    let field = Declaration::new(text("f"), text("LA;"), PACKAGE);
    let fields = std::iter::repeat_n(field, ClassLayout::MAX_SIZE as usize / 256);
    let layout = ClassLayout::new(LayoutOptions::new().reference_size(255), None, fields);
    assert_eq!(layout.map(drop).unwrap_err().kind(), vm_classfile::ErrorKind::Linkage);
}
