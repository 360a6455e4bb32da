//! Files, rotation, and outputs that fail or block.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock, Weak, mpsc};
use std::time::SystemTime;

use vm_gc_verbose::read::{Reader, Summary};
use vm_gc_verbose::{Agent, ErrorKind, Format, GcLog, LogFile};

use crate::sample::initialized;
use crate::support::*;

fn write_files(format: Format, dir: &Path, option: &str, pauses: usize) -> Vec<PathBuf> {
    let log = log_to(Agent::file(format, format!("{}/{option}", dir.display()).parse().unwrap()));
    log.report(initialized());
    simple_pauses(&log, pauses);
    log.shutdown().unwrap();
    let mut files: Vec<_> = dir.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    files.sort();
    files
}

fn pause_counts(files: &[PathBuf]) -> Vec<u64> {
    files.iter().map(|file| read(fs::read(file).unwrap()).0.pauses().unwrap().count()).collect()
}

#[test]
fn names_have_tokens() {
    let pid = std::process::id();
    for (option, name) in [
        ("gc.%Y%m%d.%H%M%S.%y.%pid.%p.txt", format!("gc.20200913.122640.20.{pid}.{pid}.txt")),
        ("é%%p#%q%", "é%p#%q%".to_owned()),
        ("a%home%last.%b%job%jobid%sysname", "a.Sep%job%jobid%sysname".to_owned()),
        ("%tick", "1600000000000000000".to_owned()),
        ("gc%#.xml,2,5", "gc001.xml".to_owned()),
        ("gc#.xml,2,5", "gc001.xml".to_owned()),
        ("gc%seq.xml,2,5", "gc001.xml".to_owned()),
        ("gc,2,5", "gc.001".to_owned()),
        ("gc,0,5", "gc".to_owned()),
    ] {
        let temp = tempfile::tempdir().unwrap();
        let dir = temp.path().join("new/directory");
        assert_eq!(write_files(Format::Xml, &dir, option, 1), [dir.join(name)]);
    }
    assert_eq!("".parse::<LogFile>().unwrap(), LogFile::default());
    for bad in ["gc,2", "gc,x,1", "gc,2,-1", "gc,2,3,4", "gc,2,99999999999G"] {
        assert_eq!(bad.parse::<LogFile>().unwrap_err().kind(), ErrorKind::InvalidOption);
    }
}

#[test]
#[cfg(unix)]
fn names_have_the_user_and_the_home_of_the_vm() {
    let id = std::process::Command::new("id").arg("-run").output().unwrap();
    let user = match id.status.success() {
        true => String::from_utf8(id.stdout).unwrap(),
        false => std::env::var("USER").unwrap_or("%uid".into()),
    };
    let dir = tempfile::tempdir().unwrap();
    let home = dir.path().join("100%d");
    drop(log_to(Agent::file(Format::Xml, LogFile::new("%home/%uid.xml").home(&home))));
    assert!(home.join(format!("{}.xml", user.trim())).is_file());
}

#[test]
fn rotation_wraps_round_and_each_file_is_whole() {
    for format in FORMATS {
        let dir = tempfile::tempdir().unwrap();
        let files = write_files(format, dir.path(), "gc,3,400", 1300);
        assert_eq!(pause_counts(&files), [100, 400, 400]);
        for file in &files {
            let text = fs::read_to_string(file).unwrap();
            assert_eq!((text.matches("-Xmx80m").count(), read(&text).1), (1, vec![]));
        }
        let mut reader = Reader::open(&files).unwrap();
        let summary: Summary = reader.by_ref().map(Result::unwrap).collect();
        assert_eq!((summary.collections(), reader.warnings().len()), (900, 0), "{format:?}");
    }
}

#[test]
fn rotation_by_size_keeps_the_limit() {
    let dir = tempfile::tempdir().unwrap();
    let files = write_files(Format::Xml, dir.path(), "gc,99,8k", 20);
    assert!(files.len() > 3 && files.iter().all(|file| file.metadata().unwrap().len() <= 8192));
    assert_eq!(pause_counts(&files).iter().sum::<u64>(), 20);
}

#[test]
fn rotation_starts_at_the_first_missing_file_or_else_the_oldest() {
    let dir = tempfile::tempdir().unwrap();
    write_files(Format::Xml, dir.path(), "gc,2,9", 1);
    let files = write_files(Format::Xml, dir.path(), "gc,2,9", 2);
    File::open(&files[1]).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
    assert_eq!(pause_counts(&write_files(Format::Xml, dir.path(), "gc,2,9", 3)), [1, 3]);
}

#[test]
fn a_file_that_cannot_be_made_is_named() {
    let dir = tempfile::tempdir().unwrap();
    let built = GcLog::builder().agent(Agent::file(Format::Xml, LogFile::new(dir.path()))).build();
    assert!(built.unwrap_err().to_string().contains(dir.path().to_str().unwrap()));
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_loses_records_but_not_for_other_agents() {
    let buffer = Buffer::default();
    let full = Agent::file(Format::Xml, LogFile::new("/dev/full"));
    let log = GcLog::builder()
        .agent(full)
        .agent(Agent::writer(Format::Xml, buffer.clone()))
        .build()
        .unwrap();
    simple_pauses(&log, 5);
    assert_eq!((log.lost_records(), pauses(&buffer.text()).len()), (5, 5));
    let error = log.shutdown().unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Io(std::io::ErrorKind::StorageFull));
    assert_eq!(error.to_string(), "the GC log lost 5 of its records");
    assert!(std::error::Error::source(&error).unwrap().to_string().contains("No space left"));
    assert!(format!("{error:#}").contains("records: No space left"));
}

#[test]
fn a_blocked_agent_never_stops_the_collector() {
    let (unblock, blocked) = mpsc::channel::<()>();
    let (send, records) = mpsc::channel();
    let agent = Agent::callback(Format::JsonLines, move |record| {
        send.send((record.pause().is_some(), record.text().to_owned())).unwrap();
        let _ = blocked.recv();
    });
    let log = GcLog::builder()
        .agent(agent)
        .background(true)
        .queue_capacity(30)
        .timeout(ms(1))
        .build()
        .unwrap();
    simple_pauses(&log, 1);
    records.recv().unwrap();
    simple_pauses(&log, 100);
    assert_eq!(log.lost_records(), 90);
    assert_eq!(log.shutdown().unwrap_err().kind(), ErrorKind::TimedOut);

    drop(unblock);
    let records: Vec<_> = records.iter().collect();
    assert_eq!(records.iter().filter(|(is_pause, _)| *is_pause).count(), 10);
    assert!(records[10].1.contains(r#""count":90"#));
    assert_eq!(log.shutdown().unwrap_err().kind(), ErrorKind::RecordsLost);
}

#[test]
fn a_panicking_agent_loses_only_its_records() {
    let log = log_to(Agent::callback(Format::Xml, |_| panic!("on purpose")));
    simple_pauses(&log, 2);
    assert_eq!(log.lost_records(), 2);
}

#[test]
fn an_agent_may_report_to_its_own_log() {
    let own: Arc<OnceLock<Weak<GcLog>>> = Arc::default();
    let (send, records) = mpsc::channel();
    let (inner, mut again) = (Arc::clone(&own), true);
    let log = Arc::new(log_to(Agent::callback(Format::Xml, move |_| {
        send.send(()).unwrap();
        if std::mem::take(&mut again) {
            simple_pauses(&inner.get().unwrap().upgrade().unwrap(), 1);
        }
    })));
    own.set(Arc::downgrade(&log)).unwrap();
    simple_pauses(&log, 1);
    assert_eq!(records.try_iter().count(), 2);
}
