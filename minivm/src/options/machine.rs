//! What the machine, or the container, allows.

use std::fs;
use std::path::Path;

use rustix::process::{Resource, getrlimit};

/// The bytes of memory that the process may use.
pub fn physical_memory(heeds_container: bool) -> usize {
    let text = fs::read_to_string("/proc/meminfo").unwrap_or_default();
    let kibibytes = text.split_whitespace().nth(1).and_then(|it| it.parse::<usize>().ok());
    let installed = kibibytes.map_or(4 << 30, |it| it << 10);
    memory_limit()
        .filter(|_| heeds_container)
        .into_iter()
        .chain(address_limit())
        .fold(installed, usize::min)
}

pub fn processors(heeds_container: bool) -> usize {
    match heeds_container {
        true => std::thread::available_parallelism().map_or(1, usize::from),
        false => rustix::thread::sched_getaffinity(None).map_or(1, |set| set.count() as usize),
    }
}

/// That of `ulimit -v`, in bytes.
pub fn address_limit() -> Option<usize> {
    getrlimit(Resource::As).current.map(|bytes| bytes as usize)
}

/// Whether a control group limits the memory.
pub fn is_containerized() -> bool {
    memory_limit().is_some()
}

fn memory_limit() -> Option<usize> {
    limit_in(Path::new("/sys/fs/cgroup"), &fs::read_to_string("/proc/self/cgroup").ok()?)
}

/// The lowest limit of the process's group and those above it. In a container the hierarchy may
/// start at any of them.
fn limit_in(hierarchy: &Path, membership: &str) -> Option<usize> {
    /// Version 1 writes "no limit" as a huge number.
    const UNLIMITED: usize = 1 << 60;
    let limits = membership.lines().filter_map(|line| {
        let (controllers, group) = line.split_once(':')?.1.split_once(':')?;
        let (root, file) = match controllers {
            "" => (hierarchy.to_owned(), "memory.max"),
            "memory" => (hierarchy.join("memory"), "memory.limit_in_bytes"),
            _ => return None,
        };
        let limit = |group: &Path| fs::read_to_string(root.join(group).join(file)).ok();
        let limits = Path::new(group.trim_start_matches('/')).ancestors().filter_map(limit);
        limits.filter_map(|text| text.trim().parse().ok()).min()
    });
    limits.min().filter(|&limit| limit < UNLIMITED)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_lowest_limit_above_the_group_counts() {
        let root = tempfile::tempdir().unwrap();
        let write = |file: &str, text: &str| {
            fs::create_dir_all(root.path().join(file).parent().unwrap()).unwrap();
            fs::write(root.path().join(file), text).unwrap();
        };
        write("pod/app/memory.max", "max\n");
        assert_eq!(limit_in(root.path(), "0::/pod/app\n"), None);
        write("pod/memory.max", "268435456\n");
        assert_eq!(limit_in(root.path(), "0::/pod/app\n"), Some(256 << 20));

        write("memory/memory.limit_in_bytes", "9223372036854771712\n");
        assert_eq!(limit_in(root.path(), "5:memory:/docker/1\n4:cpu:/\n"), None);
        write("memory/memory.limit_in_bytes", "536870912\n");
        assert_eq!(limit_in(root.path(), "5:memory:/docker/1\n4:cpu:/\n"), Some(512 << 20));
    }
}
