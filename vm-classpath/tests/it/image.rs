use tempfile::tempdir;
use vm_classpath::{Entry, ErrorKind, Image, Jdk, LoneClass, Options, ReadBuffer};

use crate::build::{class_file, write};
use crate::{class_names, mutate};

/// A jimage whose resources all start in different slots, so that it needs no second hash.
#[derive(Default)]
struct Builder {
    names: Vec<(String, u32)>,
    locations: Vec<u8>,
    strings: Vec<u8>,
    data: Vec<u8>,
}

impl Builder {
    fn string(&mut self, text: &str) -> u32 {
        let offset = self.strings.len() as u32;
        self.strings.extend(text.bytes().chain([0]));
        offset
    }

    fn add(&mut self, [module, parent, base]: [&str; 3], stored: &[u8], size: usize) {
        let name = format!("/{module}/{parent}/{base}.class").replace("//", "/");
        self.names.push((name, self.locations.len() as u32));
        let parts = [module, parent, base, "class"].map(|part| self.string(part));
        let compressed = if stored.len() == size { 0 } else { stored.len() };
        let unknown = 9;
        let numbers = [self.data.len(), compressed, size, unknown].map(|number| number as u32);
        for (kind, value) in (1..).zip([parts, numbers].concat()) {
            self.locations.push(kind << 3 | 3);
            self.locations.extend(value.to_be_bytes());
        }
        self.locations.push(0);
        self.data.extend(stored);
    }

    fn compressed(&mut self, method: &str, payload: &[u8], size: usize) -> Vec<u8> {
        let sizes = [payload.len() as u64, size as u64].map(u64::to_le_bytes).concat();
        let method = self.string(method).to_le_bytes();
        [&0xcafe_fafa_u32.to_le_bytes(), &sizes[..], &method, &[0xff; 5], payload].concat()
    }

    fn bytes(&self) -> Vec<u8> {
        const SLOTS: u32 = 13;
        let (mut redirects, mut offsets) = ([0; SLOTS as usize], [0; SLOTS as usize]);
        for (slot, (name, offset)) in self.names.iter().enumerate() {
            let step = |hash: u32, byte| hash.wrapping_mul(0x0100_0193) ^ u32::from(byte);
            let hash = name.bytes().fold(0x0100_0193, step) & 0x7fff_ffff;
            assert_eq!(std::mem::replace(&mut redirects[(hash % SLOTS) as usize], !slot as u32), 0);
            offsets[slot] = *offset;
        }
        let sizes = [self.locations.len() as u32, self.strings.len() as u32];
        let words = [&[0xcafe_dada, 0x1_0001, 0, SLOTS, SLOTS][..], &sizes, &redirects, &offsets];
        let words: Vec<_> = words.concat().into_iter().flat_map(u32::to_le_bytes).collect();
        [&words[..], &self.locations, &self.strings, &self.data].concat()
    }
}

const OBJECT: &[u8] = b"\xca\xfe\xba\xbe\0\0\0\x3d";
const RESTORED: &[u8] =
    b"\xca\xfe\xba\xbe\0\0\0\x3d\0\x04\x01\0\x01p\x01\0\x08(Lp/A;)V\x11\0\0\0\x01!";

fn sample() -> Vec<u8> {
    let mut image = Builder::default();
    // The slots that are not used point here, at one of the image's own directory nodes.
    image.add(["packages", "", "node"], b"", 0);
    image.add(["java.base", "java/lang", "Object"], OBJECT, OBJECT.len());
    image.add(["m", "", "module-info"], b"info", 4);

    let [p, a, skeleton] = ["p", "A", "(L;)V"].map(|text| image.string(text) as u8);
    let constants = [23, 0, 0, 0, p, 25, 0xc0, skeleton, 0xa4, 0xc0, p, 0xc0, a, 17, 0, 0, 0, 1];
    let shared = [&RESTORED[..10], &constants, b"!"].concat();
    let inner = image.compressed("compact-cp", &shared, RESTORED.len());
    let mut zlib = vec![0; 200];
    let len = libdeflater::Compressor::default().zlib_compress(&inner, &mut zlib).unwrap();
    let outer = image.compressed("zip", &zlib[..len], inner.len());
    image.add(["m", "p", "A"], &outer, RESTORED.len());
    image.add(["m", "p", "B"], &inner, RESTORED.len());
    image.bytes()
}

#[test]
fn a_jdk_knows_its_modules_packages_and_classes() {
    let home = tempdir().unwrap();
    write(home.path().join("lib/modules"), sample());
    let jdk = Jdk::open(home.path()).unwrap();
    assert_eq!(jdk.release(), 17);
    assert!(jdk.modules().eq(["java.base", "m"]));
    assert_eq!((jdk.module_of_package("p"), jdk.module_of_package("java")), (Some("m"), None));
    assert_eq!(jdk.module_info("m").unwrap().unwrap(), "info");

    let image = jdk.image().unwrap();
    assert_eq!(class_names(image), ["java/lang/Object", "p/A", "p/B"]);
    assert_eq!(image.classes().unwrap().get(1).unwrap().module(), Some("m"));
    assert_eq!(image.read(b"java/lang/Object.class").unwrap().unwrap(), OBJECT);
    assert_eq!(image.read(b"p/A.class").unwrap().unwrap(), RESTORED);
    assert_eq!(image.read(b"p/B.class").unwrap().unwrap(), RESTORED);
    assert!((0..200).all(|n| !image.contains(format!("p/{n}.class").as_bytes()).unwrap()));
}

/// `p/B` has this many of the byte, and lies behind as much padding.
fn with_class_of(byte: u8, size: usize) -> Vec<u8> {
    let mut image = Builder::default();
    image.add(["packages", "", "node"], &vec![0; size], size);
    image.add(["m", "p", "B"], &vec![byte; size], size);
    image.bytes()
}

#[test]
fn a_listed_class_is_read_from_the_image_that_is_asked_even_after_a_rename() {
    let (home, options) = (tempdir().unwrap(), Options::new().max_open_files(1));
    let [path, other_path] = ["modules", "other"].map(|name| home.path().join(name));
    for size in [100, 100_000] {
        write(&path, with_class_of(1, size));
        write(&other_path, with_class_of(2, size / 2));
        let [image, other] = [&path, &other_path].map(|it| Image::open(it, &options).unwrap());
        let (lists, mut buffer) =
            ([&image, &other].map(|it| it.classes().unwrap()), ReadBuffer::new());
        let mut both_give_their_own = || {
            for class in lists.iter().flat_map(|list| list.iter()) {
                assert_eq!(image.read_listed_into(class, &mut buffer).unwrap(), vec![1; size]);
                assert_eq!(image.read_listed(class).unwrap(), vec![1; size]);
                assert_eq!(other.read_listed_into(class, &mut buffer).unwrap(), vec![2; size / 2]);
                let (module, name) = (class.module().unwrap(), [class.name(), b".class"].concat());
                assert_eq!(image.copy_from_module(module, name).unwrap().unwrap(), vec![1; size]);
            }
        };
        both_give_their_own();
        std::fs::rename(&other_path, &path).unwrap();
        both_give_their_own();
    }
}

#[test]
fn preview_members_are_neither_classes_nor_resources() {
    let mut image = Builder::default();
    image.add(["packages", "", "node"], b"", 0);
    image.add(["m", "p", "B"], b"plain", 5);
    image.add(["m", "META-INF/preview/p", "B"], b"preview", 7);
    let image = Image::from_bytes("modules", image.bytes().into(), &Options::new()).unwrap();
    assert_eq!(image.read(b"p/B.class").unwrap().unwrap(), "plain");
    assert_eq!(image.contents().unwrap().len(), 1);
    assert_eq!(image.module_of_package("META-INF/preview/p"), None);
    assert_eq!(image.read_in_module("m", "META-INF/preview/p/B.class").unwrap(), None);
}

#[test]
fn a_jdk_newer_than_any_we_know_keeps_its_own_release() {
    let (home, mut image) = (tempdir().unwrap(), sample());
    image[4] = 9; // The minor version.
    write(home.path().join("lib/modules"), image);
    for (version, release) in [("26.0.2.1", 26), ("27", 27), ("40-ea", 40)] {
        write(home.path().join("release"), format!("JAVA_VERSION=\"{version}\"\n"));
        assert_eq!(Jdk::open(home.path()).unwrap().release(), release);
    }
}

#[test]
fn damaged_images_cause_no_panic() {
    let (bytes, mut random, mut opened) = (sample(), fastrand::Rng::with_seed(4), 0);
    for _ in 0..2000 {
        let bad = mutate(&bytes, &mut random).into();
        if let Ok(image) = Image::from_bytes("modules", bad, &Options::new()) {
            let members = image.contents().unwrap_or_default();
            members.iter().for_each(|member| drop(image.read(member.name())));
            image.classes().unwrap_or_default().iter().for_each(|it| drop(image.read_listed(it)));
            opened += 1;
        }
    }
    assert!((200..1900).contains(&opened), "{opened}");
}

#[test]
fn a_class_from_another_list_is_read_by_its_name() {
    let image = Image::from_bytes("modules", sample().into(), &Options::new()).unwrap();
    let read = |name: &str| {
        let other = LoneClass::from_bytes("a", class_file(name, "x").into()).classes().unwrap();
        image.read_listed(other.get(0).unwrap()).map_err(|error| error.kind())
    };
    assert_eq!(read("p/A"), Ok(RESTORED.into()));
    assert_eq!(read("p/Absent"), Err(ErrorKind::NotFound));
}

#[test]
fn a_resource_is_compressed_at_most_four_times() {
    let read = |layers| {
        let (mut image, mut bytes) = (Builder::default(), OBJECT.to_vec());
        image.add(["packages", "", "node"], b"", 0);
        for _ in 0..layers {
            let mut zlib = vec![0; 400];
            let len = libdeflater::Compressor::default().zlib_compress(&bytes, &mut zlib).unwrap();
            bytes = image.compressed("zip", &zlib[..len], bytes.len());
        }
        image.add(["m", "p", "A"], &bytes, OBJECT.len());
        let image = Image::from_bytes("modules", image.bytes().into(), &Options::new()).unwrap();
        image.read(b"p/A.class").map_err(|error| error.kind())
    };
    assert_eq!([4, 5].map(read), [Ok(Some(OBJECT.into())), Err(ErrorKind::Malformed)]);
}

#[test]
fn names_spell_out_at_most_32_times_the_index() {
    // Every slot leads to the one location, so the long name is listed once for each.
    let list = |slots: u32| {
        let mut image = Builder::default();
        image.add(["m", "p", &"A".repeat(5000)], b"", 0);
        let sizes = [image.locations.len() as u32, image.strings.len() as u32];
        let header = [&[0xcafe_dada, 0x1_0001, 0, slots, slots][..], &sizes].concat();
        let header = Vec::from_iter(header.into_iter().flat_map(u32::to_le_bytes));
        let bytes = [header, vec![0; 8 * slots as usize], image.locations, image.strings].concat();
        let image = Image::from_bytes("modules", bytes.into(), &Options::new()).unwrap();
        image.contents().map(|members| members.len()).map_err(|error| error.kind())
    };
    assert_eq!([32, 33].map(list), [Ok(32), Err(ErrorKind::Malformed)]);
}

#[test]
fn a_string_has_at_most_65_535_bytes() {
    let read = |length| {
        let (mut image, base) = (Builder::default(), "A".repeat(length));
        image.add(["m", "p", &base], OBJECT, OBJECT.len());
        let image = Image::from_bytes("modules", image.bytes().into(), &Options::new()).unwrap();
        image.contents().map(|members| members[0].name().len()).map_err(|error| error.kind())
    };
    assert_eq!(
        [65_535, 65_536].map(read),
        [Ok(65_535 + "p/.class".len()), Err(ErrorKind::Malformed)]
    );
}
