//! Field layout.

use vm_classfile::build::{Attr, ClassBuilder};
use vm_classfile::link::{ClassLayout, Declaration, LayoutOptions};
use vm_classfile::{ClassFile, Privilege};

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

/// The header and the references of HotSpot.
const HOTSPOT: LayoutOptions = LayoutOptions::new().header_size(12).reference_size(4);

/// `@Contended`, with the name of a group unless that is `-`.
fn contended(group: &str) -> Attr {
    let annotation = Attr::new("RuntimeVisibleAnnotations")
        .u16(1)
        .utf8("Ljdk/internal/vm/annotation/Contended;");
    match group {
        "-" => annotation.u16(0),
        _ => annotation.u16(1).utf8("value").u8(b's').utf8(group),
    }
}

/// A word for each field, such as `I`, `i` for a static one, or `I@group`. `@` is for the class.
fn class_of(words: &str) -> Vec<u8> {
    let mut class = ClassBuilder::new("A");
    for (position, word) in words.split_whitespace().enumerate() {
        if word == "@" {
            class.attribute(contended("-"));
            continue;
        }
        let flags = if word.starts_with(char::is_lowercase) { STATIC } else { PACKAGE };
        let descriptor = word[..1].to_uppercase().replace('L', "LA;");
        class.field_with(flags, &*format!("f{position}"), &*descriptor, |field| {
            word.get(2..).into_iter().for_each(|group| _ = field.attribute(contended(group)));
        });
    }
    class.build().unwrap()
}

/// The offsets and the instance size of the last of a chain of subclasses.
fn padded(options: LayoutOptions, privilege: Privilege, chain: &[&str]) -> (Vec<u32>, u32) {
    let mut layout = None;
    for bytes in chain.iter().map(|words| class_of(words)) {
        let class = ClassFile::parse(&bytes).unwrap();
        layout = ClassLayout::of_class(options, layout.as_ref(), &class, [], privilege).ok();
    }
    layout.map(|layout| (offsets(&layout), layout.instance().size())).unwrap()
}

#[test]
fn contended_fields_and_classes_are_padded() {
    let rows: [(&[&str], &[u32], u32); 11] = [
        (&["I@- I"], &[144, 12], 280),
        (&["I@- I@-"], &[140, 272], 408),
        (&["I@ I@"], &[140, 272], 408),
        (&["I@b I@a I I@b"], &[144, 280, 12, 148], 416),
        (&["@ I I"], &[140, 144], 280),
        (&["@ I I@-"], &[140, 272], 408),
        (&["J", "@ I"], &[152], 288),
        (&["J@-", "I"], &[280], 288),
        (&["J@-", "I", "I"], &[412], 416),
        (&["@", "I"], &[140], 144),
        (&["i@- I"], &[0, 12], 16),
    ];
    for (chain, offsets, size) in rows {
        let found = padded(HOTSPOT, Privilege::Privileged, chain);
        assert_eq!(found, (offsets.to_vec(), size), "{chain:?}");
    }
}

#[test]
fn padding_needs_privilege_and_a_width() {
    let (chain, plain) = (["@ J@a", "I@- I"], (vec![12, 24], 32));
    assert_eq!(padded(HOTSPOT, Privilege::Ordinary, &chain), plain);
    assert_eq!(padded(HOTSPOT.contended_padding(0), Privilege::Privileged, &chain), plain);
    let narrow = HOTSPOT.contended_padding(8);
    assert_eq!(padded(narrow, Privilege::Privileged, &["I@- I"]), (vec![24, 12], 40));
}

#[test]
fn injected_fields_follow_the_declared_ones_and_an_ordinary_subclass_keeps_its_distance() {
    let bytes = class_of("L@-");
    let (class, injected) =
        (ClassFile::parse(&bytes).unwrap(), Declaration::new(text("f"), text("LA;"), PACKAGE));
    let base =
        ClassLayout::of_class(HOTSPOT, None, &class, [injected], Privilege::Privileged).unwrap();
    assert_eq!((offsets(&base), base.instance().references()), (vec![144, 12], &[12, 144][..]));
    assert_eq!(offsets(&lay_out(HOTSPOT, Some(&base), "B")), [276]);
}

#[test]
fn padding_counts_against_the_limit() {
    let bytes = class_of(&"B@- ".repeat(16_384));
    let (class, options) = (ClassFile::parse(&bytes).unwrap(), HOTSPOT.contended_padding(u16::MAX));
    let layout = ClassLayout::of_class(options, None, &class, [], Privilege::Privileged);
    assert_eq!(layout.map(drop).unwrap_err().kind(), vm_classfile::ErrorKind::Linkage);
}
