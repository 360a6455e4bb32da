//! The memory of a code cache.

use std::process::Command;
use std::{env, fs};

use vm_classfile::instruction::Opcode::*;
use vm_cranelift::Layout;

use super::toy::Toy;
use crate::class;

#[test]
fn code_is_mapped_once_and_not_writable() {
    let [toy, _] = Toy::all(Layout::new());
    let class = class("()I", |code| _ = code.ops([Iconst3, Ireturn]));
    assert_eq!(toy.run(&class, &[]), Ok(3));
    let (code, maps) = (toy.install(&class), fs::read_to_string("/proc/self/maps").unwrap());
    // Addresses, permissions, offset, device and inode.
    let maps: Vec<Vec<_>> = maps.lines().map(|line| line.split(' ').take(5).collect()).collect();
    let ours = maps.iter().find(|map| {
        let (start, end) = map[0].split_once('-').unwrap();
        let [start, end] = [start, end].map(|it| u64::from_str_radix(it, 16).unwrap());
        (start..end).contains(&code.0)
    });
    let aliases = maps.iter().filter(|map| map[3..] == ours.unwrap()[3..]);
    assert_eq!(aliases.map(|map| map[1]).collect::<Vec<_>>(), ["r-xs"]);
}

#[test]
fn code_runs_where_no_file_may_be_written() {
    let mut limited = Command::new("sh");
    limited.args(["-c", r#"ulimit -f 0 && exec "$0" code_is_mapped_once"#]);
    let output = limited.arg(env::current_exe().unwrap()).output().unwrap();
    let text = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success() && text.contains("1 passed"), "{}: {text}", output.status);
}
