//! Figures that a busy machine does not move, or that no design of ours can get below.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context as _, Result, ensure};
use libdeflater::Decompressor;
use zip::{CompressionMethod, ZipArchive};

use super::command::summary_of;

/// The instructions that a sweep executes, as callgrind counts them; `None` without valgrind.
pub fn instructions(sweep: &Command, profile: &Path) -> Result<Option<u64>> {
    let mut valgrind = Command::new("valgrind");
    valgrind.arg("--tool=callgrind").arg(format!("--callgrind-out-file={}", profile.display()));
    let output = match valgrind.arg(sweep.get_program()).args(sweep.get_args()).output() {
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => return Ok(None),
        output => output?,
    };
    summary_of(&String::from_utf8(output.stdout)?)?;
    let profile = std::fs::read_to_string(profile)?;
    let total = profile.lines().find_map(|line| line.strip_prefix("summary: "));
    Ok(Some(total.context("callgrind's profile has no summary")?.trim().parse()?))
}

/// How long one thread takes to inflate every class from memory, with the sweep's inflater.
pub fn inflating(jars: &[PathBuf]) -> Result<Duration> {
    let (mut inflater, mut time) = (Decompressor::new(), Duration::ZERO);
    let (mut packed, mut plain) = (Vec::new(), Vec::new());
    for jar in jars {
        let mut jar = ZipArchive::new(File::open(jar)?)?;
        for position in 0..jar.len() {
            let mut member = jar.by_index_raw(position)?;
            if !member.name_raw().ends_with(b".class")
                || member.compression() != CompressionMethod::Deflated
            {
                continue;
            }
            packed.clear();
            member.read_to_end(&mut packed)?;
            // With room to spare, the inflater stays in its fast loop to the end.
            plain.resize(plain.len().max(member.size() as usize + 512), 0);
            let start = Instant::now();
            let size = inflater.deflate_decompress(&packed, &mut plain)?;
            time += start.elapsed();
            ensure!(
                size as u64 == member.size(),
                "a member has {size} bytes, not {}",
                member.size()
            );
        }
    }
    ensure!(!time.is_zero(), "no class is deflated");
    Ok(time)
}
