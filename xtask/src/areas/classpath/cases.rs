//! The inputs of `java -cp`. Each case has copies of one class, told apart by a marker.

use std::os::unix::fs::symlink;
use std::path::Path;

use super::build::{DATA_DESCRIPTOR, Zip, class_file, write};

pub const CLASS: &str = "a/B";
const FILE: &str = "a/B.class";

pub struct Case {
    pub name: &'static str,
    /// The value of `-cp`, or of `-Xbootclasspath/a` after `boot:`.
    pub path: &'static str,
    /// Writes the files. `z.jar`, with the marker `z`, is always there.
    pub build: Box<dyn Fn(&Path)>,
}

pub fn copy(marker: &str) -> Vec<u8> {
    class_file(if marker == "misnamed" { "a/Other" } else { CLASS }, marker)
}

pub fn jar(marker: &str) -> Zip {
    Zip::new().file(FILE, copy(marker))
}

fn refers(class_path: &str) -> Zip {
    Zip::new().manifest(&format!("Class-Path: {class_path}\n"))
}

fn versions(manifest: &str, versions: &[&str]) -> Zip {
    let add = |zip: Zip, version: &&str| {
        zip.file(format!("META-INF/versions/{version}/{FILE}"), copy(&format!("v{version}")))
    };
    versions.iter().fold(Zip::new().manifest(manifest), add)
}

/// Single odd jars. Each is tried in front of `z.jar`, and those for `boot` on that path too.
fn odd_jars() -> Vec<(&'static str, bool, Zip)> {
    let a = || jar("a");
    let script = || b"#!/bin/sh\nexec java -jar $0\n".to_vec();
    let base = |zip: Zip| zip.file(FILE, copy("base"));
    let multi = "Multi-Release: true\n";
    let line = |len: usize| a().manifest(&format!("{:len$}\r\n", "Class-Path: x.jar"));
    vec![
        ("launch script", true, Zip { prefix: script(), ..a() }),
        ("launch script, adjusted", true, Zip { prefix: script(), adjusted: true, ..a() }),
        ("zip64", true, Zip { zip64: true, ..a() }),
        ("zip64, script", true, Zip { zip64: true, prefix: script(), ..a() }),
        ("zip64, adjusted", false, Zip { zip64: true, prefix: script(), adjusted: true, ..a() }),
        ("zip64, trailing", true, Zip { zip64: true, trailing: vec![1; 9], ..a() }),
        ("65,000 trailing", true, Zip { trailing: vec![1; 65_000], ..a() }),
        ("70,000 trailing", false, Zip { trailing: vec![1; 70_000], ..a() }),
        ("comment, script", false, Zip { comment: b"hi".into(), prefix: script(), ..a() }),
        ("trailing, script", false, Zip { trailing: vec![0; 99], prefix: script(), ..a() }),
        (
            "count too low",
            false,
            Zip { uncounted: 1, ..Zip::new().file("x", "").file(FILE, copy("a")) },
        ),
        ("count of 0", false, Zip { uncounted: 1, ..a() }),
        ("count of 0, script", false, Zip { uncounted: 1, prefix: script(), ..a() }),
        ("count of 0, trailing", false, Zip { uncounted: 1, trailing: vec![1; 10], ..a() }),
        ("Unicode Path away", false, a().unicode_path("a/C.class")),
        ("Unicode Path hither", false, Zip::new().file("a/C.class", copy("a")).unicode_path(FILE)),
        ("no members", false, Zip::new()),
        ("duplicates", true, a().file(FILE, copy("last"))),
        ("backslash", false, Zip::new().file("a\\B.class", copy("a"))),
        ("leading slash", false, Zip::new().file("/a/B.class", copy("a"))),
        ("leading dot", false, Zip::new().file("./a/B.class", copy("a"))),
        ("wrong CRC", true, a().last(|it| it.crc ^= 1)),
        (
            "descriptor",
            false,
            Zip::new().stored(FILE, copy("a")).last(|it| it.flags = DATA_DESCRIPTOR),
        ),
        ("long local extra", false, a().last(|it| it.local_extra = vec![0; 4096])),
        ("jar marker extra", false, a().last(|it| it.central_extra = vec![0xfe, 0xca, 0, 0])),
        ("zero padding extra", false, a().last(|it| it.central_extra = vec![0; 3])),
        ("odd time extra", false, a().last(|it| it.central_extra = vec![0x55, 0x54, 2, 0, 7, 0])),
        ("odd NTFS extra", false, a().last(|it| it.central_extra = vec![10, 0, 2, 0, 0, 0])),
        ("bzip2 member", false, a().stored("x", "x").last(|it| it.method = 12)),
        ("encrypted member", false, a().stored("x", "x").last(|it| it.flags = 1)),
        ("Latin-1 name", false, a().file(b"caf\xe9", "")),
        ("corrupt deflate", false, a().last(|it| it.stored[0] = 7)),
        ("misnamed class", false, jar("misnamed")),
        ("garbage manifest", false, a().manifest("garbage\n")),
        ("garbage section", false, a().manifest("A: b\n\nC: d\n")),
        ("manifest with BOM", false, a().manifest("\u{feff}Manifest-Version: 1.0\n")),
        ("empty manifest", false, a().manifest("")),
        ("290-byte line", false, line(290)),
        ("511-byte line", false, line(511)),
        ("512-byte line", false, line(512)),
        ("650-byte line", false, line(650)),
        ("unknown scheme", false, a().manifest("Class-Path: c:/x.jar\n")),
        ("other scheme", false, a().manifest("Class-Path: jrt:/x\n")),
        ("jar scheme without member", false, a().manifest("Class-Path: jar:file:x.jar\n")),
        ("url prefix", false, refers("url:file:r.jar")),
        ("reference", true, refers("gone.jar a.jar r.jar")),
        ("bad escape", false, refers("100%.jar r.jar")),
        ("escape", false, refers("%72.jar")),
        ("fragment", false, refers("r.jar#x")),
        ("dots", false, refers("gone/../r.jar")),
        ("file scheme", false, refers("file:r.jar")),
        ("wildcard reference", false, refers("lib/*")),
        ("directory", false, refers("dir/")),
        ("directory without slash", false, refers("dir")),
        ("continuation", false, Zip::new().manifest("Class-Path: r.j\r\n ar\r\n")),
        ("split name", false, Zip::new().manifest("Class-\n Path: r.jar\n")),
        ("case", false, Zip::new().file("meta-inf/manifest.mf", "CLASS-PATH: r.jar\r")),
        ("no last newline", false, Zip::new().manifest("Class-Path: r.jar")),
        ("unfinished continuation", false, Zip::new().manifest("Class-Path: r.jar\n  x.jar")),
        ("multi-release", true, base(versions(multi, &["9", "21", "11", "99"]))),
        ("multi-release case", false, versions("multi-release: TRUE\n", &["9"])),
        ("multi-release false", false, base(versions("Multi-Release: false\n", &["9"]))),
        ("version 8", false, base(versions(multi, &["8"]))),
        ("version 7", false, base(versions(multi, &["7"]))),
    ]
}

pub fn all() -> Vec<Case> {
    let mut cases = Vec::new();
    let mut add = |name, path, build: Box<dyn Fn(&Path)>| cases.push(Case { name, path, build });
    for (name, on_boot_path, zip) in odd_jars() {
        for path in ["a.jar:z.jar", "boot:a.jar:z.jar"].into_iter().take(1 + on_boot_path as usize)
        {
            let zip = zip.clone();
            let build = move |dir: &Path| {
                zip.write(dir.join("a.jar"));
                jar("r").write(dir.join("r.jar"));
                jar("lib").write(dir.join("lib/a.jar"));
                write(dir.join("dir").join(FILE), copy("dir"));
            };
            add(name, path, Box::new(build));
        }
    }

    let mut files = |name, path, files: Vec<(&'static str, Vec<u8>)>| {
        add(
            name,
            path,
            Box::new(move |dir| files.iter().for_each(|it| drop(write(dir.join(it.0), &it.1)))),
        );
    };
    let bytes = |marker| jar(marker).bytes();
    let wild = "lib/*:z.jar";
    files(
        "directory order",
        wild,
        ["lib/b.jar", "lib/a.jar", "lib/c.jar"].map(|it| (it, bytes(&it[4..5]))).into(),
    );
    files("upper case, dot file", wild, vec![("lib/.a.JAR", bytes("a"))]);
    files("directory named jar", wild, vec![("lib/d.jar/a/B.class", copy("d"))]);
    let no_jars = ["lib/a.Jar", "lib/a.zip", "lib/sub/a.jar"].map(|it| (it, bytes("a")));
    files("no jars", wild, [&no_jars[..], &[("lib/a/B.class", copy("a"))]].concat());
    files("file named *", wild, vec![("lib/*", bytes("star")), ("lib/a.jar", bytes("a"))]);
    files("no pattern", "lib/*.jar:z.jar", vec![("lib/a.jar", bytes("a"))]);
    files("bare wildcard", "*", vec![]);
    for path in ["", ":z.jar", "gone::z.jar", "gone:"] {
        files("empty element", path, vec![(FILE, copy("here"))]);
    }
    let unusable = vec![("empty.jar", vec![]), ("text.jar", "text".into()), ("a.txt", bytes("a"))];
    files("unusable files", "gone.jar:empty.jar:text.jar:a.txt", unusable);
    let chain =
        [("a.jar", refers("b.jar z.jar")), ("b.jar", refers("a.jar c.jar")), ("c.jar", jar("c"))];
    files("depth first", "a.jar", chain.map(|(name, zip)| (name, zip.bytes())).into());
    let versioned = vec![
        ("dir/META-INF/MANIFEST.MF", "Multi-Release: true\n".into()),
        ("dir/META-INF/versions/9/a/B.class", copy("v9")),
    ];
    files("multi-release directory", "dir:z.jar", versioned);
    let jmod = Zip { prefix: b"JM\x01\x00".into(), ..Zip::new() };
    files("jmod", "a.jmod", vec![("a.jmod", jmod.file("classes/a/B.class", copy("a")).bytes())]);
    for text in
        ["# note\n'a b.jar'", "\"gone:a \\\r\n  b.jar\"", "@g", "z.jar -cp lib/*", "x#y\nz.jar"]
    {
        let jars = vec![("a b.jar", bytes("a")), ("lib/l.jar", bytes("l"))];
        files("argfile", "@f", [vec![("f", text.into()), ("g", "z.jar".into())], jars].concat());
    }
    for text in [
        "z.jar -Djava.class.path=l.jar",
        "z.jar -Djava.class.path=lib/*",
        "z.jar -Djava.class.path=gone --add-modules java.sql -cp l.jar",
        "l.jar Probe a.B -cp z.jar",
    ] {
        let jars = [("l.jar", bytes("l")), ("lib/l.jar", bytes("lib"))];
        files("argfile with options", "@f", [&[("f", text.into())], &jars[..]].concat());
    }
    for listed in ["a", "other", FILE] {
        let index = format!("JarIndex-Version: 1.0\n\ni.jar\n{listed}\n");
        let first = refers("r.jar").file("META-INF/INDEX.LIST", index).bytes();
        let jars = vec![("a.jar", first), ("i.jar", bytes("i")), ("r.jar", bytes("r"))];
        files("INDEX.LIST", "a.jar:i.jar:z.jar", jars);
    }
    files("folder named as a class", "dir:z.jar", vec![("dir/a/B.class/x", vec![])]);
    files("missing argfile", "@gone", vec![]);

    for (name, first) in [("linked jar", "link.jar"), ("linked reference", "a.jar")] {
        let build = |dir: &Path| {
            refers("r.jar").write(dir.join("real/b.jar"));
            refers("link.jar").write(dir.join("a.jar"));
            jar("real").write(dir.join("real/r.jar"));
            jar("beside").write(dir.join("r.jar"));
            symlink("real/b.jar", dir.join("link.jar")).expect("the directory is ours");
        };
        add(name, first, Box::new(build));
    }
    for scheme in ["", "file:", "file://"] {
        let build = move |dir: &Path| {
            refers(&format!("{scheme}{}/z.jar", dir.display())).write(dir.join("a.jar"));
        };
        add("absolute reference", "a.jar", Box::new(build));
    }
    cases
}
