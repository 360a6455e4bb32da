use std::path::Path;
use std::sync::Arc;

use tempfile::tempdir;
use vm_classpath::{
    Bytes, ClassPath, Directory, Entry, ErrorKind, Jar, Jdk, LazyEntry, LoadError, MetaIndex,
    Options, Result,
};

use crate::build::{Zip, class_file, write};
use crate::{class_names, search};

/// An entry of a VM's own, which the index knows nothing about.
#[derive(Debug)]
struct Generated(Vec<String>);

impl Entry for Generated {
    fn path(&self) -> &Path {
        Path::new("generated")
    }

    fn read(&self, name: &[u8]) -> Result<Option<Bytes>> {
        Ok(self.0.iter().any(|known| known.as_bytes() == name).then(Bytes::new))
    }
}

#[test]
fn the_index_agrees_with_asking_each_entry_in_turn() {
    let (mut random, path) = (fastrand::Rng::with_seed(2), ClassPath::new());
    for position in 0..40 {
        let names: Vec<_> = (0..8).map(|_| format!("{}.class", random.u8(..150))).collect();
        let zip = names.iter().fold(Zip::new(), |zip, name| zip.file(name, "")).bytes();
        let entry: Arc<dyn Entry> = match random.u8(..4) {
            0 => Arc::new(Generated(names)),
            _ => Arc::new(Jar::from_bytes("a.jar", zip.into(), path.options()).unwrap()),
        };
        assert_eq!(path.append(entry), position);
        for class in (0..150).map(|n| n.to_string()) {
            let file = format!("{class}.class");
            let has_it = |at: &usize| path.entry(*at).unwrap().contains(file.as_bytes()).unwrap();
            let holders: Vec<_> = (0..path.len()).filter(has_it).collect();
            assert_eq!(path.class_copies(&class).unwrap(), holders);
            assert_eq!(path.locate_class(&class).unwrap(), holders.first().copied());
        }
    }
    path.self_check().unwrap();
}

/// Has fixed names, and fails the test if it is asked about another.
#[derive(Debug)]
struct Indexed(&'static str);

impl Entry for Indexed {
    fn path(&self) -> &Path {
        Path::new("indexed")
    }

    fn read(&self, name: &[u8]) -> Result<Option<Bytes>> {
        assert_eq!(name, self.0.as_bytes());
        Ok(Some(Bytes::new()))
    }

    fn fixed_names(&self) -> Option<Box<dyn Iterator<Item = &[u8]> + '_>> {
        Some(Box::new([self.0.as_bytes(); 2].into_iter()))
    }
}

#[test]
fn a_search_for_every_copy_asks_only_the_entries_that_have_one() {
    let path = ClassPath::new();
    for name in ["A.class", "B.class", "A.class", "C.class", "A.class", "B.class"] {
        path.append(Arc::new(Indexed(name)));
    }
    let copies = ["A", "B", "C"].map(|class| path.class_copies(class).unwrap());
    assert_eq!(copies, [vec![0, 2, 4], vec![1, 5], vec![3]]);
}

#[test]
fn the_duplicate_check_compares_canonical_paths() {
    let dir = tempdir().unwrap();
    write(dir.path().join("a/b"), "");
    let path = ClassPath::new();
    let entry = |name| Arc::new(Directory::open(dir.path().join(name), path.options()).unwrap());
    assert_eq!(path.append_unique(entry("a")), Some(0));
    assert_eq!(path.append_unique(entry("a/../a")), None);
    assert_eq!(path.append(entry("a")), 1);
    assert!(path.contains(dir.path().join("./a")) && !path.contains(dir.path()));
    assert_eq!(path.to_string(), format!("{0}/a:{0}/a", dir.path().display()));
}

#[test]
fn the_package_table_keeps_the_latest_load() {
    let dir = tempdir().unwrap();
    Zip::new().file("p/q/A.class", "").write(dir.path().join("a.jar"));
    Zip::new().file("p/q/B.class", "").write(dir.path().join("b.jar"));
    let path = search(dir.path(), &["a.jar", "b.jar"]).open().unwrap().path;
    assert!(path.record_package("p/q/A", 0) && path.record_package("p/q/B", 1));
    assert!(!path.record_package("Unnamed", 0) && !path.record_package("r/A", 2));
    assert!(path.system_package("p/q/").unwrap().path().ends_with("b.jar"));
    assert!(path.system_package("p/q").is_none());
    assert_eq!(path.system_packages(), [b"p/q/"]);
    path.self_check().unwrap();
    path.record_package("r/A", 0);
    assert!(path.self_check().unwrap_err().message().ends_with("recorded package r/"));
}

#[test]
fn a_lazy_jar_stays_closed_for_names_that_its_meta_index_rules_out() {
    let dir = tempdir().unwrap();
    let jar =
        Zip::new().file("p/A.class", "").file("q/B.class", "").write(dir.path().join("a.jar"));
    let text = "\u{feff}% VERSION 2\r\n% note\r\n! a.jar\r\n\r\np/\r\n! empty.jar\r\n@ r.jar\r\nx";
    let mut indexes = MetaIndex::read(write(dir.path().join("meta-index"), text)).unwrap();
    assert!(indexes.keys().eq(["a.jar", "r.jar"]) && indexes["r.jar"].may_contain("x.txt"));
    let index = indexes.remove("a.jar").unwrap();
    let lazy = Arc::new(LazyEntry::jar(jar, &Options::new()).with_meta_index(index));
    let path = ClassPath::new();
    path.append(lazy.clone());
    assert!(path.find_class("q/B").unwrap().is_none());
    assert!(path.find_resource("p/a.txt").unwrap().is_none() && !lazy.is_resolved());
    assert!(path.find_class("p/A").unwrap().is_some() && lazy.is_resolved());
    assert_eq!(path.self_check().unwrap_err().message(), "a search would miss q/B.class");

    let old = MetaIndex::read(write(dir.path().join("old"), "% VERSION 1\n"));
    assert_eq!(old.unwrap_err().kind(), ErrorKind::Unsupported);
}

#[test]
fn a_lazy_jar_that_cannot_be_opened_is_empty_and_says_why() {
    let lazy = LazyEntry::jar(tempdir().unwrap().path().join("a.jar"), &Options::new());
    assert_eq!(lazy.read(b"a").unwrap(), None);
    assert_eq!(lazy.resolve().unwrap_err().kind(), ErrorKind::NotFound);
}

#[cfg(unix)]
#[test]
fn what_the_system_said_is_the_source_and_a_warning_prints_it_once() {
    let dir = tempdir().unwrap();
    std::os::unix::fs::symlink("loop", dir.path().join("loop")).unwrap();
    let warning = search(dir.path(), &["loop"]).open().unwrap().warnings.remove(0);
    let source = std::error::Error::source(warning.cause()).unwrap();
    let said = source.downcast_ref::<std::io::Error>().unwrap().to_string();
    let texts = [warning.cause().to_string(), warning.to_string()];
    assert_eq!(texts.map(|text| text.matches(&said).count()), [0, 1]);
}

#[test]
fn jdk_8_needs_no_release_file() {
    let home = tempdir().unwrap();
    assert!(Jdk::open(home.path()).unwrap_err().message().starts_with("not a JDK"));
    let object = class_file("java/lang/Object", "x");
    Zip::new().file("java/lang/Object.class", object).write(home.path().join("jre/lib/rt.jar"));
    Zip::new().file("a", "").write(home.path().join("jre/lib/resources.jar"));
    Zip::new().file("E.class", "").write(home.path().join("jre/lib/ext/e.jar"));
    let jdk = Jdk::open(home.path()).unwrap();
    let opened = ClassPath::builder().jdk(&jdk).open().unwrap();
    assert_eq!((jdk.release(), opened.jdk_positions), (8, 0..2));
    assert!(opened.path.entries().map(|it| it.is_runtime().unwrap()).eq([false, true, false]));
    write(home.path().join("release"), "\u{feff}JAVA_VERSION=\"1.7.0_80\"\r\n");
    assert_eq!(Jdk::open(home.path()).unwrap().release(), 7);
}

#[cfg(unix)]
#[test]
fn no_name_leaves_a_directory_and_link_loops_end() {
    let dir = tempdir().unwrap();
    let outside = write(dir.path().join("Outside.class"), "");
    write(dir.path().join("root/p/A.class"), "a");
    for (target, link) in [("..", "root/p/up"), ("p", "root/alias"), ("self", "root/self")] {
        std::os::unix::fs::symlink(target, dir.path().join(link)).unwrap();
    }
    let root = Directory::open(dir.path().join("root"), &Options::new()).unwrap();
    let absolute = outside.to_str().unwrap();
    for name in ["../Outside.class", "p/../../Outside.class", absolute, "p", "", "a\0", "self"] {
        assert_eq!(root.read(name.as_bytes()).unwrap(), None, "{name}");
    }
    assert_eq!(class_names(&root), ["p/A"]);
    assert_eq!(root.read_listed(root.classes().unwrap().get(0).unwrap()).unwrap(), "a");
}

#[test]
fn loading_records_the_package_only_of_a_class_that_parses_under_its_name() {
    let dir = tempdir().unwrap();
    write(dir.path().join("p/A.class"), class_file("p/A", "x"));
    write(dir.path().join("q/Misnamed.class"), class_file("p/A", "x"));
    write(dir.path().join("r/Broken.class"), "no class");
    let path = search(dir.path(), &["."]).open().unwrap().path;
    assert_eq!(path.load_classfile("p/A").unwrap().unwrap().class.fields().len(), 1);
    assert!(path.load_classfile("s/Absent").unwrap().is_none());
    for (name, thrown) in [("q/Misnamed", "NoClassDefFoundError"), ("r/Broken", "ClassFormatError")]
    {
        let Err(LoadError::Class(error)) = path.load_classfile(name) else { panic!("{name}") };
        assert_eq!(error.kind().simple_name(), thrown);
    }
    assert_eq!(path.system_packages(), [b"p/"]);
}

#[test]
fn a_lone_class_is_named_by_its_contents_or_else_by_its_file() {
    let dir = tempdir().unwrap();
    let good = write(dir.path().join("renamed.bin"), class_file("p/A", "x"));
    let broken = write(dir.path().join("Broken.class"), "");
    let path = ClassPath::builder().targets([good, broken]).open().unwrap().path;
    assert!(path.entries().map(|it| class_names(&**it)).eq([["p/A"], ["Broken"]]));
    assert!(path.load_classfile("p/A").unwrap().is_some());
}
