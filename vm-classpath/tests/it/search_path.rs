use std::fs::File;
use std::path::Path;

use tempfile::tempdir;
use vm_classpath::{ErrorKind, MetaIndex, Options, SearchPath, WarningKind};

use crate::build::{Zip, write};
use crate::{search, text};

#[test]
fn wildcards_and_empty_elements_expand() {
    let dir = tempdir().unwrap();
    for name in ["a.jar", "b.JAR", "c.Jar", "d.zip", "sub/e.jar"] {
        write(dir.path().join(name), "");
    }
    let parsed = SearchPath::parse(format!(":{}/*", dir.path().display())).unwrap();
    let mut elements = parsed.elements().to_vec();
    elements.sort();
    assert_eq!(elements, [dir.path().join("a.jar"), dir.path().join("b.JAR"), ".".into()]);
}

#[test]
fn an_argfile_holds_a_list_or_options() {
    let dir = tempdir().unwrap();
    let parse = |text: &str| {
        SearchPath::parse(format!("@{}", write(dir.path().join("args"), text).display()))
    };
    for text in [
        "'a b':c",
        "\u{feff}# note\r\n\"a b:\\\r\n   c\"\r\n",
        "-cp x -ea --class-path='a b:c' Main",
        "x -classpath 'a b:c\n",
        "-cp 'a b:c' Main -cp x",
        "'a b:c'\nMain\n-cp\nx\n",
        "'a b:c' Main x.jar",
        "-cp x --add-opens m/p=n -p mods -Djava.class.path='a b:c' Main",
        "-Djava.class.path=x -cp 'a b:c' -m m/Main -cp x",
        "-cp x -jar -ea 'a b:c' -cp x",
        "'a b'\r\n\r\n# note\r\n  c  \r\n",
    ] {
        assert_eq!(parse(text).unwrap().elements(), ["a b", "c"].map(Path::new), "{text:?}");
    }
    assert_eq!(parse("-ea").unwrap_err().message(), "it names no class path");
}

#[test]
fn a_launcher_gets_the_words_of_an_argfile_and_expands_them_only_once() {
    let directory = tempdir().unwrap();
    let file = directory.path().join("options");
    std::fs::write(&file, "\u{feff}# why\r\n-cp @a.jar \"-Dtext=two\\twords\"\r\nMain").unwrap();
    let words = vm_classpath::read_argfile(&file).unwrap();
    assert_eq!(words, ["-cp", "@a.jar", "-Dtext=two\twords", "Main"]);
    assert_eq!(SearchPath::parse_list(&words[1]).elements(), [Path::new("@a.jar")]);
}

#[test]
fn a_list_of_lines_may_have_spaces_and_wildcards_but_the_property_has_none() {
    let dir = tempdir().unwrap();
    let (jar, all) = (write(dir.path().join("my lib/#1.jar"), ""), dir.path().join("my lib/*"));
    let parse = |text: String| {
        SearchPath::parse(format!("@{}", write(dir.path().join("args"), text).display())).unwrap()
    };
    let lines = parse(format!("{}\ngone for good.jar\n'{}'", jar.display(), all.display()));
    assert_eq!(lines.elements(), [&jar, Path::new("gone for good.jar"), &jar]);
    assert_eq!(parse(format!("'-Djava.class.path={}'", all.display())).elements(), [all]);
}

#[test]
fn up_to_java_17_an_index_takes_the_place_of_the_class_path() {
    let dir = tempdir().unwrap();
    let index = "JarIndex-Version: 1.0\n\nold-name.jar\nown\n\nb.jar\np\n";
    let first = Zip::new().manifest("Class-Path: c.jar\n").file("META-INF/INDEX.LIST", index);
    first.write(dir.path().join("a.jar"));
    Zip::new().file("p/x", "").file("q/x", "").write(dir.path().join("b.jar"));
    Zip::new().file("c/x", "").write(dir.path().join("c.jar"));
    for (release, wanted) in
        [(17, [true, false, false]), (17, [true, false, false]), (18, [true; 3])]
    {
        let builder = search(dir.path(), &["a.jar", "b.jar"]).archive(dir.path().join("archive"));
        let path = builder.options(Options::new().release(release)).open().unwrap().path;
        assert_eq!(["p/x", "q/x", "c/x"].map(|name| text(&path, name).is_some()), wanted);
    }
}

#[test]
fn huge_files_of_settings_are_refused_unread() {
    let dir = tempdir().unwrap();
    let sparse = |len: u64| {
        let path = dir.path().join("huge");
        File::create(&path).unwrap().set_len(len + 1).unwrap();
        path
    };
    let argfile = SearchPath::parse(format!("@{}", sparse(64 << 20).display()));
    assert_eq!(argfile.unwrap_err().kind(), ErrorKind::TooLarge);
    assert_eq!(MetaIndex::read(sparse(16 << 20)).unwrap_err().kind(), ErrorKind::TooLarge);
    let opened = search(dir.path(), &[]).archive(sparse(1 << 30)).open().unwrap();
    assert_eq!(opened.warnings[0].cause().kind(), ErrorKind::TooLarge);
}

#[test]
fn references_follow_their_jar_depth_first_and_skips_say_why() {
    let dir = tempdir().unwrap();
    let dir = dir.path();
    Zip::new().manifest("Class-Path: b%20b.jar gone.jar d\r\n .jar\r\n").write(dir.join("a.jar"));
    Zip::new().manifest("class-path: a.jar c/\n").write(dir.join("b b.jar"));
    write(dir.join("c/x"), "c");
    Zip::new().file("x", "d").write(dir.join("d.jar"));
    Zip::new().manifest("Class-Path: c:/x.jar\n").write(dir.join("e.jar"));

    let opened = search(dir, &["a.jar", "e.jar", "d.jar"]).open().unwrap();
    let names = opened.path.entries().map(|entry| entry.path().file_name().unwrap());
    assert!(names.eq(["a.jar", "b b.jar", "c", "d.jar"]), "{}", opened.path);
    let [gone, scheme] = &opened.warnings[..] else { panic!("{:?}", opened.warnings) };
    assert_eq!(gone.kind(), WarningKind::SkippedReference);
    assert_eq!(gone.referrer(), Some(&*dir.join("a.jar")));
    assert!(
        scheme.to_string().ends_with("unknown URL scheme in its Class-Path: c:/x.jar; skipped")
    );

    let boot = search(dir, &["a.jar", "d.jar"]).options(Options::new().manifests(false));
    assert_eq!(text(&boot.open().unwrap().path, "x").unwrap(), "d");
    let targets = search(dir, &[]).targets([dir.join("a.jar"), dir.join("d.jar")]);
    assert_eq!(targets.open().unwrap().targets, [0, 3]);
}

#[test]
fn a_manifest_line_has_at_most_511_bytes() {
    let dir = tempdir().unwrap();
    for (len, entries) in [(511, 1), (512, 0)] {
        let line = format!("{:len$}\r\n", "Class-Path: ");
        Zip::new().manifest(&line).write(dir.path().join("a.jar"));
        assert_eq!(search(dir.path(), &["a.jar"]).open().unwrap().path.len(), entries);
    }
}

#[test]
fn a_target_outlives_a_manifest_for_which_java_skips_it() {
    let dir = tempdir().unwrap();
    let corrupt = Zip::new().manifest("A: b\n").last(|it| it.stored[0] = 7);
    for zip in [corrupt, Zip::new().manifest("Class-Path: c:/x.jar\n")] {
        let jar = zip.file("p/A.class", "A").write(dir.path().join("a.jar"));
        let opened = search(dir.path(), &[]).targets([jar]).open().unwrap();
        assert_eq!(opened.warnings[0].kind(), WarningKind::IgnoredManifest);
        assert_eq!(text(&opened.path, "p/A.class").unwrap(), "A");
    }
}

#[test]
fn a_url_that_java_cannot_parse_costs_the_whole_jar() {
    let dir = tempdir().unwrap();
    Zip::new().write(dir.path().join("r.jar"));
    let cases =
        [("URL:file:r.jar", 2), ("jar:file:r.jar!/", 1), ("jar:file:r.jar", 0), ("mailto:", 0)];
    for (url, entries) in cases {
        Zip::new().manifest(&format!("Class-Path: {url}\n")).write(dir.path().join("a.jar"));
        assert_eq!(search(dir.path(), &["a.jar"]).open().unwrap().path.len(), entries, "{url}");
    }
}
