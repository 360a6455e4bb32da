//! Finding the tests of a folder, and preparing their tree for `jtreg`.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::expected::{Verdict, verdict};
use crate::support::root;

/// A test with one of these drives HotSpot's own interfaces, or needs a library that OpenJDK's build makes.
const ABOUT_HOTSPOT: [&str; 8] = [
    "WhiteBox",
    "-Xlog",
    "PrintFlagsFinal",
    "NativeMemoryTracking",
    "JDKToolFinder.getJDKTool(\"jcmd\")",
    "PidJcmdExecutor",
    "-Xshare",
    "/native",
];
/// A test with one of these may reach for another host.
const REACHES_OUT: [&str; 4] =
    ["InetAddress.getByName(", "new URL(\"http", "URI.create(\"http", "new URL(\"ftp"];

/// A directory with a `TEST.ROOT`.
pub struct Suite {
    /// Its path below `test`.
    pub name: &'static str,
    test: PathBuf,
    /// Each file that describes a test, by its path below `test`, with its text.
    sources: Vec<(String, String)>,
}

impl Suite {
    /// `tree` has the directory `test`.
    pub fn open(tree: &Path, name: &'static str) -> Result<Self> {
        let mut suite = Self { name, test: tree.join("test"), sources: Vec::new() };
        suite.add_sources(&suite.test.join(name))?;
        suite.write_test_root()?;
        Ok(suite)
    }

    /// The files at or below a path, each with its text.
    pub fn all_in(&self, folder: &str) -> impl Iterator<Item = &(String, String)> {
        self.sources.iter().filter(move |(path, _)| Path::new(path).starts_with(folder))
    }

    /// Those of them that may be about Java. A slow one is left out of a wider folder.
    pub fn files_in(&self, folder: &str) -> Vec<&str> {
        let is_left_out =
            |text: &str| ABOUT_HOTSPOT.iter().chain(&REACHES_OUT).any(|word| text.contains(word));
        let files = self
            .all_in(folder)
            .filter(|(_, text)| !is_left_out(text))
            .map(|(path, _)| path.as_str());
        let is_wanted = |file: &&str| match verdict(file) {
            Some(Verdict::OutOfScope) => false,
            Some(Verdict::Slow) => verdict(&format!("{folder}/")) == Some(Verdict::Slow),
            _ => true,
        };
        files.filter(is_wanted).collect()
    }

    fn add_sources(&mut self, path: &Path) -> Result<()> {
        if path.is_dir() {
            let entries: BTreeSet<_> = path.read_dir()?.flatten().map(|it| it.path()).collect();
            return entries.iter().try_for_each(|entry| self.add_sources(entry));
        }
        if path.extension().is_some_and(|it| it == "java") {
            let text = String::from_utf8_lossy(&fs::read(path)?).into_owned();
            let is_tag = |line: &str| {
                let mut words = line.trim_start_matches([' ', '\t', '/', '*']).split_whitespace();
                words.next() == Some("@test")
            };
            if text.lines().any(is_tag) {
                self.sources.push((path.strip_prefix(&self.test)?.display().to_string(), text));
            }
        }
        Ok(())
    }

    /// OpenJDK's own asks WhiteBox about the VM. This one has `Facts.java` answer for both VMs alike.
    fn write_test_root(&self) -> Result<()> {
        let lines = self.sources.iter().flat_map(|(_, text)| text.lines());
        let keys = lines.filter_map(|line| line.split_once("@key "));
        let keys: BTreeSet<_> = keys.flat_map(|(_, keys)| keys.split_whitespace()).collect();
        let facts = fs::read_to_string(root().join("xtask/java/openjdk/Facts.java"))?;
        let names = facts.split('"').filter(|text| text.starts_with("vm."));
        let settings = [
            ("keys", Vec::from_iter(keys).join(" ")),
            ("external.lib.roots", "../".repeat(self.name.split('/').count() + 1)),
            ("othervm.dirs", "java/lang/ProcessHandle java/util/logging java/util/prefs".into()),
            ("requires.extraPropDefns", "Facts.java".into()),
            (
                "requires.properties",
                names.fold("sun.arch.data.model".into(), |all, it| all + " " + it),
            ),
            ("requiredVersion", "7.3+1".into()),
            ("useNewOptions", "true".into()),
            ("useNewPatchModule", "true".into()),
        ];
        let (directory, text) =
            (self.test.join(self.name), settings.map(|(name, value)| format!("{name}={value}\n")));
        fs::write(directory.join("Facts.java"), facts)?;
        Ok(fs::write(directory.join("TEST.ROOT"), text.concat())?)
    }
}
