use vm_trace::catalog::Catalog;
use vm_trace::tdf::Tdf;
use vm_trace::{ErrorKind, Kind};

const DEMO: &str = include_str!("../demo/wire.tdf");

fn parse(body: &str) -> Result<Tdf, vm_trace::Error> {
    Tdf::parse(&format!("Executable=c\n{body}\n"), "c.tdf")
}

fn catalog(text: &str) -> String {
    Catalog::parse(text, "c.tdf").unwrap().to_string()
}

#[test]
fn attributes_come_in_any_order_and_case() {
    let tdf = parse(r#"TraceExit-Exception=T Template="say \"%s\"" noenv LEVEL=7x overhead=2 group=a,b test // why"#).unwrap();
    let [tracepoint] = tdf.tracepoints() else { panic!("{tdf:?}") };
    assert_eq!(tracepoint.kind(), Kind::ExitException);
    assert_eq!(tracepoint.template(), r#"say \"%s\""#);
    assert_eq!((tracepoint.level(), tracepoint.overhead()), (7, 2));
    assert_eq!(tracepoint.groups(), ["a", "b"]);
    assert!(!tracepoint.takes_thread() && tracepoint.has_test() && !tracepoint.is_obsolete());
    assert!(tdf.warnings().is_empty());
}

#[test]
fn files_as_people_save_them_read_alike() {
    let clean = catalog(DEMO);
    let variants = [
        DEMO.replace('\n', "\r\n"),
        DEMO.replace('\n', "\r"),
        DEMO.replace('\n', " \n\n"),
        DEMO.replace('\n', " "),
        format!("\u{feff}{}", DEMO.trim_end()),
    ];
    for variant in variants {
        assert_eq!(catalog(&variant), clean, "{variant}");
    }
    let file = tempfile::NamedTempFile::new().unwrap();
    let utf16: Vec<_> =
        format!("\u{feff}{DEMO}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    std::fs::write(&file, utf16).unwrap();
    assert_eq!(Catalog::read(&file).unwrap().to_string(), clean);
}

#[test]
fn a_flattened_file_tells_comments_and_templates_from_tracepoints() {
    let flat = r#"// it's a "test // Executable=c TraceEvent=A Template="x // TraceEvent=No y" // Obsolete soon TraceEvent=B // TraceEvent=Off TraceEvent=C"#;
    let tdf = Tdf::parse(flat, "c.tdf").unwrap();
    let live = tdf.tracepoints().iter().filter(|it| !it.is_obsolete());
    assert_eq!(live.map(|it| it.name()).collect::<Vec<_>>(), ["A", "B", "C"]);
    assert_eq!(tdf.warnings().len(), 1);
    let error = Tdf::parse("Executable=c TraceEvent=A TraceEvnt=B", "c.tdf").unwrap_err();
    assert_eq!((error.line(), error.column()), (Some(1), Some(27)));
}

#[test]
fn lines_that_upstream_drops_take_no_id_and_warn() {
    let long = format!("TraceEvent=C Template=\"{}\"", "x".repeat(1024));
    let tdf = parse(&format!("TraceEvent=A\n TraceEvent=Indented\nnonsense\nTraceEvent=B\n{long}"))
        .unwrap();
    let ids: Vec<_> = tdf.tracepoints().iter().map(|it| (it.id(), it.name())).collect();
    assert_eq!(ids, [(0, "A"), (1, "B"), (2, "C")]);
    assert_eq!(tdf.warnings().iter().filter_map(|it| it.line()).collect::<Vec<_>>(), [3, 4, 6]);
    let first = &tdf.warnings()[0];
    assert_eq!((first.path(), first.column()), (Some(tdf.path()), Some(1)));
}

#[test]
fn errors_give_file_line_and_column() {
    for (line, expected) in [
        ("traceevent=A", "c.tdf:2:1: `traceevent` is no kind"),
        ("TraceEvent", "c.tdf:2:11: expected `=`"),
        (r#"TraceEvent=A Template="a"#, "c.tdf:2:23: a quote is not closed"),
        (r#"TraceEvent=A Template="é 100%""#, "c.tdf:2:29: `%` is no specifier"),
        (r#"TraceEvent=A Template="%.*d""#, "c.tdf:2:24: `%.*d` is no specifier"),
        ("TraceEvent=A Level=-1", "c.tdf:2:14: `-1` is out of range"),
        ("Executable=a(b)", "c.tdf:2:12: a component's name"),
    ] {
        let error = parse(line).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Tdf);
        assert!(error.to_string().starts_with(expected), "{error}");
    }
    assert!(Tdf::parse("", "c.tdf").unwrap_err().to_string().contains("Executable="));
}

#[test]
fn limits() {
    let tracepoints = |count| parse(&"TraceEvent=A\n".repeat(count));
    assert_eq!(tracepoints(16_127).unwrap().tracepoints().last().unwrap().id(), 16_126);
    assert_eq!(tracepoints(16_128).unwrap_err().line(), Some(16_129));
    assert!(parse(&format!("Executable={}", "c".repeat(100))).is_ok());
    assert!(parse(&format!("Executable={}", "c".repeat(101))).is_err());
    assert_eq!(parse(&"?\n".repeat(500)).unwrap().warnings().len(), 101);

    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_len((16 << 20) + 1).unwrap();
    assert!(Tdf::read(&file).unwrap_err().to_string().ends_with("larger than 16 MiB"));
}

#[test]
fn an_accepted_mutant_survives_the_trip_through_a_catalogue() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut accepted = 0;
    for round in 0..400 {
        let mut text: Vec<char> = DEMO.replace('\n', ["\n", " "][round % 2]).chars().collect();
        for _ in 0..3 {
            let place = random.usize(..text.len());
            text[place] = random.choice(['%', '"', '=', ' ', '\n', 'é', '*', '/']).unwrap();
        }
        if let Ok(mutant) = Catalog::parse(&String::from_iter(text), "c.tdf") {
            assert_eq!(catalog(&mutant.to_string()), mutant.to_string());
            accepted += 1;
        }
    }
    assert!(accepted > 20, "{accepted}");
}
