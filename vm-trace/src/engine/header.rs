//! The header of a .trc file.

use std::env::consts::ARCH;

use super::clock::Clock;
use crate::layout::{BLOCK_HEADER, ENDIAN_SIGNATURE};

const FORMAT_VERSION: u32 = 5;
/// The length of the first block, without the five that it points to.
const DIRECTORY: usize = 48;
/// A thread may have many pages, in order. That is true of our snaps too.
const STREAM: u32 = 1;
/// Ticks whose rate the reader works out.
const CLOCK_KIND: u32 = 7;

pub(super) struct Header<'a> {
    pub clock: Clock,
    pub page_size: usize,
    pub generations: u32,
    pub version: &'a str,
    pub vm_options: &'a [String],
    pub trace_options: &'a [String],
}

impl Header<'_> {
    pub fn to_bytes(&self) -> Vec<u8> {
        let start = [self.clock.start_ticks, self.clock.start_millis].map(u64::to_ne_bytes);
        let facts = numbers(&[STREAM, self.generations, usize::BITS / 8, 0]);
        let sections = [
            block(b"UTTS", &[start.as_flattened(), &facts]),
            block(b"UTSS", &[&strings(&[self.version.to_owned()])]),
            block(b"UTSO", &[&strings(self.vm_options)]),
            block(b"UTTA", &[&strings(self.trace_options)]),
            block(b"UTPR", &[&processor()]),
        ];
        let mut directory = vec![self.page_size as u32, ENDIAN_SIGNATURE];
        let mut offset = DIRECTORY;
        for section in &sections {
            directory.push(offset as u32);
            offset += section.len();
        }
        directory.push(0);
        block(b"UTTH", &[&numbers(&directory), &sections.concat()])
    }
}

fn processor() -> Vec<u8> {
    let (family, subtype) = match ARCH {
        "x86" => (1, 10),
        "powerpc" | "powerpc64" => (3, 7),
        "s390x" => (5, 11),
        "x86_64" => (6, 12),
        "riscv64" => (7, 13),
        "aarch64" => (8, 14),
        _ => (0, 0),
    };
    let cpus = std::thread::available_parallelism().map_or(1, |count| count.get() as u32);
    let machine = numbers(&[family, u32::from(cfg!(target_endian = "big")), usize::BITS, cpus]);
    let details = block(b"PIN\0", &[&numbers(&[subtype, CLOCK_KIND])]);
    block(b"PINF", &[&machine, &details, &numbers(&[0, 0])])
}

fn block(tag: &[u8; 4], parts: &[&[u8]]) -> Vec<u8> {
    let mut body = parts.concat();
    body.resize(body.len().next_multiple_of(4), 0);
    let length = (BLOCK_HEADER + body.len()) as u32;
    [tag.to_vec(), numbers(&[length, FORMAT_VERSION, 0]), body].concat()
}

fn numbers(numbers: &[u32]) -> Vec<u8> {
    numbers.iter().flat_map(|number| number.to_ne_bytes()).collect()
}

fn strings(strings: &[String]) -> Vec<u8> {
    strings.iter().flat_map(|string| string.bytes().chain([0])).collect()
}
