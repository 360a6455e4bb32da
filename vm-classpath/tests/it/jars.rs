use std::fs;
use std::time::{Duration, SystemTime};

use tempfile::tempdir;
use vm_classpath::{ClassPath, Entry, ErrorKind, Jar, Options, ReadBuffer, Result};

use crate::build::{Zip, write};
use crate::odd::{self, Outcome};
use crate::{class_names, mutate, search, text};

fn open(zip: &Zip, options: &Options) -> Result<Jar> {
    Jar::from_bytes("a.jar", zip.bytes().into(), options)
}

#[test]
fn classes_are_listed_sorted_and_once_for_the_release() {
    let zip = Zip::new()
        .manifest("Multi-Release: true\n")
        .file("META-INF/versions/11/b/B.class", "11")
        .file("META-INF/versions/21/b/B.class", "21")
        .file("META-INF/versions/9/module-info.class", "")
        .file("b/B.class", "base")
        .stored("a/A$1.class", "inner")
        .file("a/A.class", "outer")
        .last(|it| it.local_extra = vec![0; 400])
        .file("a/notes.txt", "");
    for (release, version) in [(8, "base"), (10, "base"), (17, "11"), (21, "21")] {
        let jar = open(&zip, &Options::new().release(release)).unwrap();
        assert_eq!(class_names(&jar), ["a/A", "a/A$1", "b/B"]);
        let mut buffer = ReadBuffer::new();
        for (class, wanted) in jar.classes().unwrap().iter().zip(["outer", "inner", version]) {
            assert_eq!(jar.read_listed_into(class, &mut buffer).unwrap(), wanted.as_bytes());
            assert_eq!(jar.read_listed(class).unwrap(), wanted);
            assert_eq!(class.size(), wanted.len() as u64);
        }
    }
}

#[test]
fn contents_have_sizes_and_times() {
    let jar = open(&Zip::new().file("a", "four"), &Options::new()).unwrap();
    let member = &jar.contents().unwrap()[0];
    assert_eq!((member.name(), member.size(), member.stored_size()), (&b"a"[..], 4, 9));
    // `date -ud '2024-03-01 12:34:56' +%s`
    assert_eq!(member.modified(), Some(SystemTime::UNIX_EPOCH + Duration::from_secs(1709296496)));
}

#[test]
fn a_class_beyond_the_basic_plane_is_found_by_its_modified_utf8_name() {
    let dir = tempdir().unwrap();
    Zip::new().file("\u{10400}.class", "x").write(dir.path().join("a.jar"));
    let path = search(dir.path(), &["a.jar"]).open().unwrap().path;
    let name = b"\xed\xa0\x81\xed\xb0\x80";
    assert_eq!(path.find_class(name).unwrap().unwrap().bytes, "x");
    assert_eq!(path.entry(0).unwrap().classes().unwrap().position(name), Some(0));
}

#[test]
fn odd_jars_fare_as_with_the_java_of_the_release() {
    for (name, zip, outcomes) in odd::jars() {
        let outcome = |release| match open(&zip, &Options::new().release(release)) {
            Err(_) => Outcome::Skips,
            Ok(jar) => match jar.read(odd::FILE.as_bytes()).transpose().expect(name) {
                Ok(bytes) if bytes == odd::class() => {
                    let (classes, mut buffer) = (jar.classes().unwrap(), ReadBuffer::new());
                    let listed = jar.read_listed_into(classes.get(0).unwrap(), &mut buffer);
                    assert_eq!((classes.len(), listed.unwrap()), (1, &*bytes), "{name}");
                    Outcome::Loads
                }
                _ => Outcome::Fails,
            },
        };
        assert_eq!([17, 25].map(outcome), outcomes, "{name}");
    }
}

#[test]
fn a_manifest_may_have_16_million_bytes() {
    let zip = odd::manifest(16_000_000, 0);
    assert!(open(&zip, &Options::new()).unwrap().manifest_error().is_none());
}

#[test]
fn without_a_release_only_base_versions_are_seen() {
    let zip = Zip::new().manifest("Multi-Release: true\n").file("A.class", "base");
    let jar = open(&zip.file("META-INF/versions/21/A.class", "21"), &Options::new()).unwrap();
    assert!(jar.is_multi_release());
    assert_eq!(jar.read(b"A.class").unwrap().unwrap(), "base");
}

#[test]
fn a_resource_is_all_its_data_and_nothing_passes_the_limit() {
    let read = |name: &str, size, limit| {
        let zip = Zip::new().file(name, [7; 100]).last(|it| it.size = size);
        let bytes = open(&zip, &Options::new().max_member_size(limit)).unwrap().read(name.as_ref());
        bytes.map(|it| it.unwrap().len()).map_err(|error| error.kind())
    };
    assert_eq!([99, 100, 101].map(|size| read("a", size, 999)), [Ok(100); 3]);
    assert_eq!(
        [99, 101].map(|size| read("A.class", size, 999)),
        [Ok(99), Err(ErrorKind::Malformed)]
    );
    assert_eq!([1, 100, !0].map(|size| read("a", size, 99)), [Err(ErrorKind::TooLarge); 3]);
    let unfinished = Zip::new().file("a", "a").last(|it| it.stored[0] = 0);
    assert!(open(&unfinished, &Options::new()).unwrap().read(b"a").is_err());
}

#[test]
fn a_directory_is_read_across_its_blocks() {
    let name = |n: u32| format!("{n:0>900}");
    let zip = (0..900).fold(Zip::new(), |zip, n| zip.stored(name(n), n.to_string()));
    let jar = open(&zip, &Options::new()).unwrap();
    assert!((0..900).all(|n| jar.read(name(n).as_bytes()).unwrap().unwrap() == n.to_string()));
}

#[test]
fn a_changed_jar_gives_the_old_bytes_or_an_error() {
    let dir = tempdir().unwrap();
    let (file, new) = (dir.path().join("a.jar"), Zip::new().file("a", "new").bytes());
    let rename = || fs::rename(write(dir.path().join("draft"), &new), &file).unwrap();
    let rewrite = || fs::write(&file, &new).unwrap();
    let truncate = || fs::File::options().write(true).open(&file).unwrap().set_len(33).unwrap();
    let changes: [(&dyn Fn(), bool); 3] = [(&rename, true), (&rewrite, false), (&truncate, false)];
    for (change, keeps_old_file) in changes {
        for descriptors in [1, 0] {
            Zip::new().file("a", "old").write(&file);
            let written = fs::File::options().write(true).open(&file).unwrap();
            written.set_modified(SystemTime::UNIX_EPOCH).unwrap();
            let jar = Jar::open(&file, &Options::new().max_open_files(descriptors)).unwrap();
            assert_eq!(jar.read(b"a").unwrap().unwrap(), "old");
            change();
            let wanted = match keeps_old_file && descriptors > 0 {
                true => Ok(Some("old".into())),
                false => Err(ErrorKind::Changed),
            };
            assert_eq!(jar.read(b"a").map_err(|error| error.kind()), wanted);
        }
    }
}

#[test]
fn threads_read_more_jars_than_may_be_open() {
    let dir = tempdir().unwrap();
    let jar = |n: u32| Zip::new().file(n.to_string(), n.to_string());
    let jars = (0..40).map(|n| jar(n).write(dir.path().join(format!("{n}.jar")))).collect();
    let builder = ClassPath::builder().options(Options::new().max_open_files(3));
    let path = builder.search_path(jars).threads(2).open().unwrap().path;
    std::thread::scope(|scope| {
        for _ in 0..3 {
            let names = (0..400).map(|n| (n % 40).to_string());
            scope.spawn(|| names.for_each(|name| assert_eq!(text(&path, &name), Some(name))));
        }
    });
    if let Ok(descriptors) = fs::read_dir("/proc/self/fd") {
        let files = descriptors.flatten().filter_map(|it| it.path().read_link().ok());
        assert_eq!(files.filter(|file| file.starts_with(dir.path())).count(), 3);
    }
}

#[test]
fn boot_jars_and_wars_bring_their_classes_and_libraries() {
    let dir = tempdir().unwrap();
    let library = |name: &str| Zip::new().file(format!("{name}.class"), name).bytes();
    for root in ["BOOT-INF", "WEB-INF"] {
        let zip = Zip { prefix: b"#!/bin/sh\n".into(), ..Zip::new() }
            .file("Launcher.class", "launcher")
            .file(format!("{root}/classes/App.class"), "App")
            .stored(format!("{root}/lib/stored.jar"), library("S"))
            .file(format!("{root}/lib/bad.jar"), "no zip")
            .file(format!("{root}/lib/packed.jar"), library("P"));
        let app = zip.write(dir.path().join("app.jar"));
        let opened = ClassPath::builder().targets([&app]).open().unwrap();
        let listed: Vec<_> = opened.path.entries().map(|it| class_names(&**it)).collect();
        assert_eq!(listed, [["Launcher"], ["App"], ["S"], ["P"]]);
        assert_eq!(opened.targets, [0, 1, 2, 3]);
        for class in ["App", "S", "P"] {
            assert_eq!(opened.path.find_class(class).unwrap().unwrap().bytes, class);
        }
        assert!(
            opened.warnings[0].cause().path().ends_with(format!("app.jar!/{root}/lib/bad.jar"))
        );
    }
}

#[test]
fn a_cut_boot_jar_is_no_target_although_java_finds_its_last_library() {
    let dir = tempdir().unwrap();
    let library = Zip::new().file("L.class", "L").bytes();
    let whole = Zip::new().stored("BOOT-INF/lib/l.jar", library).file("App.class", "App").bytes();
    let cut = write(dir.path().join("app.jar"), &whole[..whole.len() - 30]);
    let error = ClassPath::builder().targets([cut]).open().unwrap_err();
    assert!(error.message().starts_with("a cut zip archive"), "{error}");
    let path = search(dir.path(), &["app.jar"]).open().unwrap().path;
    assert_eq!(text(&path, "L.class").unwrap(), "L");
}

#[test]
fn compressed_libraries_have_a_limit_together() {
    let library = Zip::new().file("a", [0; 800]).bytes();
    let war = (0..5).fold(Zip::new(), |war, n| war.file(format!("WEB-INF/lib/{n}.jar"), &library));
    let options = Options::new().max_member_size(1000);
    let nested = open(&war, &options).unwrap().nested(&options);
    let faults: Vec<_> = nested.iter().map(|it| it.as_ref().err().map(|it| it.kind())).collect();
    assert_eq!(faults, [None, None, None, None, Some(ErrorKind::TooLarge)]);
}

#[test]
fn a_jmod_target_comes_first_and_a_bad_target_is_named() {
    let dir = tempdir().unwrap();
    let jar = Zip::new().file("A.class", "jar").write(dir.path().join("a.jar"));
    let jmod = Zip { prefix: b"JM\x01\x00".into(), ..Zip::new() }.file("classes/A.class", "jmod");
    let jmod = jmod.file("lib/B.class", "").write(dir.path().join("m.jmod"));
    let opened = ClassPath::builder().targets([&jar, &jmod]).open().unwrap();
    assert_eq!(opened.targets, [1, 0]);
    assert_eq!(opened.path.find_class("A").unwrap().unwrap().bytes, "jmod");
    assert_eq!(class_names(&**opened.path.entry(0).unwrap()), ["A"]);

    let (notes, missing) = (write(dir.path().join("notes"), "text"), dir.path().join("missing"));
    for (target, kind) in [(notes, ErrorKind::Malformed), (missing, ErrorKind::NotFound)] {
        let error = ClassPath::builder().targets([&target]).open().unwrap_err();
        assert_eq!((error.kind(), error.path()), (kind, &*target));
    }
}

#[test]
fn damaged_jars_cause_no_panic() {
    let zip = Zip { zip64: true, ..Zip::new() }.manifest("Multi-Release: true\n\nName: a\n b\n");
    let zip = zip.file("META-INF/versions/9/a/A.class", "a");
    let bytes = zip.stored("WEB-INF/lib/a.jar", Zip::new().file("b", "b").bytes()).bytes();
    let (mut random, options, mut opened) = (fastrand::Rng::with_seed(1), Options::new(), 0);
    for _ in 0..2000 {
        if let Ok(jar) = Jar::from_bytes("a.jar", mutate(&bytes, &mut random).into(), &options) {
            jar.contents().unwrap().iter().for_each(|member| drop(jar.read(member.name())));
            jar.nested(&options);
            opened += 1;
        }
    }
    assert!((200..1800).contains(&opened), "{opened}");
}

/// Old tools wrote the count modulo 65,536. Real `java` finds all the members.
#[test]
fn members_past_the_count_in_the_end_record_are_found() {
    for (prefix, uncounted) in [("", 3), ("#!/bin/sh\n", 3), ("", 4), ("#!/bin/sh\n", 4)] {
        let trailing = vec![1; prefix.len()];
        let zip = Zip { prefix: prefix.into(), uncounted, trailing, ..Zip::new() };
        let zip = zip.file("a", "old").file("b", "b").file("c", "c").file("a", "a");
        let jar = open(&zip, &Options::new()).unwrap();
        assert_eq!(jar.contents().unwrap().len(), 3);
        for name in ["a", "b", "c"] {
            assert_eq!(jar.read(name.as_bytes()).unwrap().unwrap(), name);
        }
    }
}

/// As with real `java`.
#[test]
fn a_unicode_path_field_renames_nothing() {
    for other in ["b", "c"] {
        let zip = Zip::new().file("a", "a").unicode_path(other).file("c", "c");
        let jar = open(&zip, &Options::new()).unwrap();
        assert_eq!(jar.read(b"a").unwrap().unwrap(), "a");
        assert_eq!(jar.read(b"b").unwrap(), None);
        assert_eq!(jar.read(b"c").unwrap().unwrap(), "c");
    }
}

#[test]
fn a_class_from_another_list_is_read_by_its_name() {
    let other = Zip::new().file("B.class", "").file("C.class", "");
    let listed = open(&other, &Options::new()).unwrap().classes().unwrap();
    let jar = open(&Zip::new().file("A.class", "A").file("B.class", "B"), &Options::new()).unwrap();
    assert_eq!(jar.read_listed(listed.get(0).unwrap()).unwrap(), "B");
    assert_eq!(jar.read_listed(listed.get(1).unwrap()).unwrap_err().kind(), ErrorKind::NotFound);
}
