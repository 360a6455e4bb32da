use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::{self, Command};
use std::{env, fs, io};

use tempfile::{TempDir, tempdir};
use vm_perf::{ErrorKind, Process, Registry, Snapshot, Unit};

use crate::error_kinds;

fn publish(temp: &TempDir) -> Registry {
    Registry::builder().publish_in(temp.path()).build()
}

/// A temporary directory with an empty `hsperfdata_<user>`, and the path that our file would have.
fn prepared() -> (TempDir, PathBuf) {
    let temp = tempdir().unwrap();
    let path = publish(&temp).path().unwrap().to_owned();
    (temp, path)
}

fn mode(path: &Path) -> u32 {
    path.metadata().unwrap().permissions().mode() & 0o777
}

#[track_caller]
fn assert_works_in_memory(registry: &Registry, why: ErrorKind) {
    registry.counter("count", Unit::Events).add(5);
    assert_eq!(registry.snapshot().number("count"), Some(5));
    assert_eq!((registry.path(), error_kinds(registry)), (None, vec![why]));
}

#[test]
fn the_file_is_private_locked_live_and_removed() {
    let temp = tempdir().unwrap();
    let registry = publish(&temp);
    let path = registry.path().unwrap().to_owned();
    assert_eq!((mode(&path), mode(path.parent().unwrap()) & 0o722), (0o600, 0o700));
    assert!(fs::File::open(&path).unwrap().try_lock().is_err());

    let counter = registry.counter("late", Unit::Events);
    counter.add(4);
    let [found] = &Process::list_in(&temp)[..] else { panic!("expected one process") };
    assert_eq!((found.pid(), found.snapshot().unwrap().number("late")), (process::id(), Some(4)));

    drop(registry);
    counter.increment();
    assert_eq!((path.exists(), counter.get()), (false, 5));
}

#[test]
fn a_stale_file_is_taken_over() {
    let (temp, path) = prepared();
    fs::write(&path, vec![0xff; 100_000]).unwrap();
    let registry = publish(&temp);
    assert_eq!(Snapshot::read(&path).unwrap().entries().len(), registry.snapshot().entries().len());
    assert_eq!(mode(&path), 0o600);
}

#[test]
#[cfg(target_os = "linux")]
fn files_of_dead_processes_are_not_listed_even_if_their_id_is_used_again() {
    let (temp, path) = prepared();
    let mut heir = Command::new("cat").stdin(process::Stdio::piped()).spawn().unwrap();
    for pid in [4_000_000_000, heir.id()] {
        fs::write(path.with_file_name(pid.to_string()), "").unwrap();
    }
    assert_eq!(Process::list_in(&temp), []);
    heir.wait().unwrap();
}

#[test]
fn a_starting_vm_clears_away_the_files_of_dead_ones_and_nothing_else() {
    let (temp, path) = prepared();
    let file = |name: &str| path.with_file_name(name);
    // No system has ids as high as these.
    let [dead, locked, link, folder] = ["2000000001", "2000000002", "2000000003", "2000000004"];
    let living = std::os::unix::process::parent_id().to_string();
    for name in [dead, locked, &living, "notes", "-5"] {
        fs::write(file(name), "counters").unwrap();
    }
    symlink(file("notes"), file(link)).unwrap();
    fs::create_dir(file(folder)).unwrap();
    let in_another_namespace = fs::File::open(file(locked)).unwrap();
    in_another_namespace.lock().unwrap();

    assert_eq!(error_kinds(&publish(&temp)), []);
    assert!(!file(dead).exists());
    for name in [locked, link, folder, &living, "notes", "-5"] {
        assert!(file(name).exists(), "{name}");
    }
}

#[test]
fn a_second_vm_leaves_the_first_one_s_file_alone() {
    let temp = tempdir().unwrap();
    let first = publish(&temp);
    first.constant("first", Unit::None, 1);
    assert_works_in_memory(&publish(&temp), ErrorKind::Locked);
    assert_eq!(Snapshot::read(first.path().unwrap()).unwrap().number("first"), Some(1));
}

#[test]
fn a_directory_that_others_can_write_is_refused() {
    for mode in [0o775, 0o757] {
        let (temp, path) = prepared();
        fs::set_permissions(path.parent().unwrap(), fs::Permissions::from_mode(mode)).unwrap();
        assert_works_in_memory(&publish(&temp), ErrorKind::UnsafePath);
    }
}

#[test]
fn a_linked_directory_is_refused() {
    let (temp, path) = prepared();
    let elsewhere = temp.path().join("elsewhere");
    fs::rename(path.parent().unwrap(), &elsewhere).unwrap();
    symlink(&elsewhere, path.parent().unwrap()).unwrap();
    assert_works_in_memory(&publish(&temp), ErrorKind::UnsafePath);
}

#[test]
fn a_linked_file_is_refused_and_unharmed() {
    for symbolic in [true, false] {
        let (temp, path) = prepared();
        let precious = temp.path().join("precious");
        fs::write(&precious, "keep").unwrap();
        if symbolic { symlink(&precious, &path) } else { fs::hard_link(&precious, &path) }.unwrap();
        assert_works_in_memory(&publish(&temp), ErrorKind::UnsafePath);
        assert_eq!(fs::read_to_string(&precious).unwrap(), "keep");
    }
}

#[test]
fn a_full_region_spills_to_the_heap() {
    let temp = tempdir().unwrap();
    let registry = Registry::builder().capacity(0).publish_in(temp.path()).build();
    for index in 0..2000 {
        registry.counter(&format!("counter.{index}"), Unit::Events).add(index);
    }
    assert_eq!(error_kinds(&registry), [ErrorKind::RegionFull]);
    assert_eq!(registry.snapshot().number("counter.1999"), Some(1999));
    let published = Snapshot::read(registry.path().unwrap()).unwrap();
    assert_eq!((published.number("counter.7"), published.number("counter.1999")), (Some(7), None));
}

#[test]
fn the_capacity_has_a_limit() {
    let temp = tempdir().unwrap();
    let registry = Registry::builder().capacity(usize::MAX).publish_in(temp.path()).build();
    assert_eq!(registry.path().unwrap().metadata().unwrap().len(), 2 << 20);
}

#[test]
fn saving_replaces_a_copy_but_not_a_live_file() {
    let temp = tempdir().unwrap();
    let registry = publish(&temp);
    let (live, snapshot) = (registry.path().unwrap(), registry.snapshot());
    assert_eq!(snapshot.save(live).unwrap_err().kind(), ErrorKind::Locked);
    assert_eq!(live.metadata().unwrap().len(), 64 << 10);

    let copy = temp.path().join("copy");
    fs::copy(live, &copy).unwrap();
    snapshot.save(&copy).unwrap();
    assert_eq!(fs::read(copy).unwrap(), snapshot.to_bytes());
}

#[test]
fn saving_follows_links_and_keeps_permissions() {
    let (temp, snapshot) = (tempdir().unwrap(), Registry::new().snapshot());
    let (link, file) = (temp.path().join("link"), temp.path().join("file"));
    symlink("file", &link).unwrap();
    Snapshot::default().save(&link).unwrap();
    fs::set_permissions(&file, fs::Permissions::from_mode(0o640)).unwrap();
    snapshot.save(&link).unwrap();
    assert_eq!((link.is_symlink(), mode(&file)), (true, 0o640));
    assert_eq!(Snapshot::read(file).unwrap(), snapshot);
}

#[test]
fn a_file_that_was_written_over_causes_no_panic() {
    for filler in [0x7f7f_7f7f_u32, 1, 8, 64] {
        let temp = tempdir().unwrap();
        let registry = publish(&temp);
        let mut file = fs::File::options().write(true).open(registry.path().unwrap()).unwrap();
        io::Write::write_all(&mut file, &filler.to_ne_bytes().repeat(1000)).unwrap();
        assert_eq!(registry.snapshot().entries(), []);
    }
}

const CHILD_DIR: &str = "VM_PERF_TEST_DIR";

/// Runs one test again in a process of its own, and checks that it leaves no file behind.
fn run_in_child(test: &str, shell_setup: &str) {
    let temp = tempdir().unwrap();
    let mut child = Command::new("sh");
    child.args(["-c", &format!("{shell_setup}\nexec \"$0\" --exact publishing::{test}")]);
    let output = child.arg(env::current_exe().unwrap()).env(CHILD_DIR, temp.path()).output();
    assert!(output.as_ref().unwrap().status.success(), "{output:?}");
    let directory = fs::read_dir(&temp).unwrap().next().expect("the child made it").unwrap();
    assert_eq!(fs::read_dir(directory.path()).unwrap().count(), 0);
}

/// A limit on the size of files fails the same write as a full disk does.
#[test]
fn no_room_on_the_disk() {
    let Some(dir) = env::var_os(CHILD_DIR) else {
        return run_in_child("no_room_on_the_disk", "trap '' XFSZ; ulimit -f 8");
    };
    let registry = Registry::builder().publish_in(dir).build();
    let no_room = ErrorKind::Io(io::ErrorKind::FileTooLarge);
    assert_works_in_memory(&registry, no_room);

    let (saved, earlier) = (tempdir().unwrap(), registry.snapshot());
    let [old, empty, new] = ["old", "empty", "new"].map(|name| saved.path().join(name));
    earlier.save(&old).unwrap();
    fs::write(&empty, "").unwrap();
    registry.text_constant("long", &"x".repeat(8 << 10));
    for path in [&old, &empty, &new] {
        assert_eq!(registry.snapshot().save(path).unwrap_err().kind(), no_room);
    }
    assert_eq!(Snapshot::read(old).unwrap(), earlier);
    assert_eq!((fs::read(empty).unwrap().len(), fs::read_dir(&saved).unwrap().count()), (0, 2));
}

#[test]
fn the_exit_hook_removes_the_file() {
    let Some(dir) = env::var_os(CHILD_DIR) else {
        return run_in_child("the_exit_hook_removes_the_file", "");
    };
    let registry = Registry::builder().publish_in(dir).remove_at_exit().build();
    assert!(registry.path().unwrap().exists());
    process::exit(0);
}
