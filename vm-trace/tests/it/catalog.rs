use vm_trace::catalog::Catalog;

fn catalog(lines: &[&str]) -> Catalog {
    let body: String = lines.iter().map(|line| format!("TraceEvent={line}\n")).collect();
    Catalog::parse(&format!("Executable=c\n{body}"), "c.tdf").unwrap()
}

fn breaks(old: &[&str], new: &[&str]) -> Vec<String> {
    let changes = catalog(old).changes_in(&catalog(new));
    changes.iter().filter(|it| it.is_breaking()).map(ToString::to_string).collect()
}

#[test]
fn a_later_component_replaces_an_earlier_one_and_goes_last() {
    let mut merged = catalog(&["Old", "Older"]);
    merged.merge(
        Catalog::parse("Executable=d\nTraceEntry=E Overhead=1 Template=\"%d\"", "d.tdf").unwrap(),
    );
    merged.merge(catalog(&["New"]));
    assert_eq!(merged.to_string(), "5.1\nd.0 2 1 1 N E \" >%d\"\r\nc.0 0 0 1 N New \"  null\"\r\n");
}

#[test]
fn a_cut_catalogue_warns_and_a_garbled_one_names_the_line() {
    let text = catalog(&["A", "B"]).to_string();
    let cut = Catalog::parse(&text[..text.len() - 5], "c.dat").unwrap();
    assert!(cut.get("c", 0).is_some() && cut.get("c", 1).is_none());
    assert_eq!(cut.warnings()[0].to_string(), "c.dat:3:1: the last line is cut off");
    assert_eq!(Catalog::parse(&text.replace("c.0", "c"), "c.dat").unwrap_err().line(), Some(2));
}

#[test]
fn appending_rewording_renaming_and_retiring_are_compatible() {
    let old = ["A Template=\"%d\"", "B", "C"];
    assert_eq!(breaks(&old, &["A Template=\"now %x\"", "B Obsolete", "Renamed", "B"]), [""; 0]);
}

#[test]
fn moving_removing_and_retyping_break() {
    assert_eq!(breaks(&["A", "B"], &["A", "New", "B"]), ["c.1 B has moved to c.2"]);
    assert_eq!(
        breaks(&["A", "B"], &["B"]),
        ["c.0 A has lost its id to B", "c.1 B has moved to c.0"]
    );
    assert_eq!(breaks(&["A", "B"], &["A"]), ["c.1 B is gone; mark it Obsolete instead"]);
    for template in ["%lld %s", "%d %.*s", "%d", "%s %d"] {
        assert_eq!(
            breaks(&["A Template=\"%d %s\""], &[&format!("A Template=\"{template}\"")]).len(),
            1
        );
    }
    assert!(catalog(&["A"]).changes_in(&Catalog::new())[0].is_breaking());
}

#[test]
fn a_component_without_tracepoints_is_compatible_with_its_own_catalogue() {
    let empty = Catalog::parse("Executable=vm\n", "vm.tdf").unwrap();
    let written = Catalog::parse(&empty.to_string(), "vm.dat").unwrap();
    assert!(empty.changes_in(&written).is_empty());
}

#[test]
fn saving_puts_a_new_file_in_the_old_one_s_place() {
    let directory = tempfile::tempdir().unwrap();
    let (path, old, new) = (directory.path().join("c.dat"), catalog(&["A"]), catalog(&["A", "B"]));
    old.save(&path).unwrap();
    let reader = std::fs::File::open(&path).unwrap();
    new.save(&path).unwrap();
    assert_eq!(std::io::read_to_string(reader).unwrap(), old.to_string());
    assert_eq!(std::fs::read_to_string(path).unwrap(), new.to_string());
    assert_eq!(directory.path().read_dir().unwrap().count(), 1);
}

#[test]
fn the_system_s_error_is_the_source_and_is_shown_once() {
    let error = Catalog::read("no/such.dat").unwrap_err();
    let source = std::error::Error::source(&error).unwrap();
    assert!(source.is::<std::io::Error>());
    assert_eq!(error.to_string(), "cannot read no/such.dat");
    assert_eq!(format!("{error:?}"), format!("{error}: {source}"));
}
