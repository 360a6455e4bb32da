//! Runs the programs in `minivm/programs` on minivm, with any flags, and on `java`.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Result, anyhow, ensure};

use super::built;
use crate::support::{Context, Jdk, Launcher, Minivm, Outcome, on_all_cores, root, stdout_of};

pub const LIMIT: Duration = Duration::from_secs(300);

/// These make too many objects for a collection at each.
const BUSY: [&str; 4] = ["Churn", "Compiled", "Library", "Workers"];

/// The compiled programs, each with what `java` makes of it.
pub struct Programs {
    pub jdk: Jdk,
    pub classes: PathBuf,
    pub minivm: Minivm,
    expected: Vec<(String, Outcome)>,
}

impl Programs {
    pub fn prepare(context: &Context, jdk: &Jdk) -> Result<Self> {
        let classes = context.scratch(&format!("minivm-{}", jdk.release))?;
        let mut programs =
            Self { jdk: jdk.clone(), classes, minivm: context.minivm()?, expected: Vec::new() };
        programs.minivm.confirm(jdk)?;
        let mut names = programs.compile(Launcher::HotSpot, "", &programs.classes)?;
        programs.compile(Launcher::HotSpot, "changed", &programs.classes)?;
        fs::remove_file(programs.classes.join("Deleted.class"))?;
        for (name, bytes) in built::programs()? {
            fs::write(programs.classes.join(format!("{name}.class")), bytes)?;
            names.push(name.into());
        }
        fs::write(programs.classes.join("input"), "1 2\n39\n")?;

        let outcomes = on_all_cores(&names, |name| programs.run(Launcher::HotSpot, &[], name));
        programs.expected =
            names.into_iter().zip(outcomes.into_iter().collect::<Result<Vec<_>>>()?).collect();
        for (name, Outcome { status, stderr, .. }) in &programs.expected {
            let has_run = status.is_some() && !stderr.starts_with("Error: Could not find");
            ensure!(has_run, "java does not run {name} to its end: {stderr}");
        }
        Ok(programs)
    }

    /// Checks that with these flags, one in `stride` of the programs has `java`'s output and exit status.
    pub fn compare(&self, launcher: Launcher, flags: &[&str], stride: usize) -> Result<String> {
        let is_too_busy =
            |name: &str| flags.contains(&"-XX:+CollectAlways") && BUSY.contains(&name);
        let chosen: Vec<_> =
            self.expected.iter().filter(|(name, _)| !is_too_busy(name)).step_by(stride).collect();
        let differences =
            on_all_cores(&chosen, |(name, expected)| match self.run(launcher, flags, name) {
                Ok(ours) => {
                    ours.difference(expected).map(|difference| format!("{name}: {difference}"))
                }
                Err(error) => Some(format!("{name}: {error}")),
            });
        let (differences, how) = (
            Vec::from_iter(differences.into_iter().flatten()),
            if flags.is_empty() { "no flags".into() } else { flags.join(" ") },
        );
        ensure!(
            differences.is_empty(),
            "by {launcher:?}'s launcher with {how}:\n{}",
            differences.join("\n")
        );
        Ok(format!("{} are as on java, by {launcher:?}'s launcher with {how}", chosen.len()))
    }

    /// Checks that programs end as on `java` though their code does not fit, but for one warning.
    pub fn fill_code_cache(&self) -> Result<String> {
        const WARNING: &str = "minivm: the code cache is full; compiling pauses\n";
        let flags = [Minivm::EAGER, &["-XX:ReservedCodeCacheSize=128k"]].concat();
        for (name, expected) in self.expected.iter().filter(|it| BUSY.contains(&it.0.as_str())) {
            let mut ours = self.run(Launcher::Minivm, &flags, name)?;
            ensure!(ours.stderr.contains(WARNING), "{name} does not fill it: {}", ours.stderr);
            ours.stderr = ours.stderr.replacen(WARNING, "", 1);
            ours.difference(expected).map_or(Ok(()), |it| Err(anyhow!("{name}: {it}")))?;
        }
        Ok(format!("{} programs are as on java", BUSY.len()))
    }

    fn run(&self, launcher: Launcher, flags: &[&str], name: &str) -> Result<Outcome> {
        Outcome::with_input(
            self.command(launcher, flags).arg(name),
            File::open(self.classes.join("input"))?,
        )
    }

    /// The command up to the name of a program.
    pub fn command(&self, launcher: Launcher, flags: &[&str]) -> Command {
        let mut vm = self.minivm.command(launcher, &self.jdk, LIMIT);
        if launcher == Launcher::HotSpot {
            vm.args(["-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"]);
        }
        vm.arg("-Xmx16m").args(flags).arg("-cp").arg(&self.classes);
        vm
    }

    /// Checks that `javac` makes the same bytes on minivm.
    pub fn compile_on_minivm(&self, context: &Context) -> Result<String> {
        let [ours, theirs] = [Launcher::Java, Launcher::HotSpot].map(|launcher| -> Result<_> {
            let classes = context.scratch(&format!("minivm-javac-{launcher:?}"))?;
            self.compile(launcher, "", &classes)?;
            files_in(&classes)?
                .into_iter()
                .map(|file| Ok((file.file_name().map(ToOwned::to_owned), fs::read(file)?)))
                .collect()
        });
        let (ours, theirs): (Vec<_>, Vec<_>) = (ours?, theirs?);
        ensure!(ours == theirs && !ours.is_empty(), "the class files differ");
        Ok(format!("{} class files have HotSpot's bytes", ours.len()))
    }

    /// Compiles the sources in a directory of the programs, and returns their names.
    fn compile(&self, launcher: Launcher, directory: &str, classes: &Path) -> Result<Vec<String>> {
        let files = files_in(&root().join("minivm/programs").join(directory))?;
        let mut javac = self.minivm.tool(launcher, &self.jdk, "javac", LIMIT);
        javac.args((launcher == Launcher::HotSpot).then_some("-J-XX:TieredStopAtLevel=1"));
        stdout_of(javac.arg("-d").arg(classes).args(&files))?;
        Ok(files.iter().filter_map(|file| Some(file.file_stem()?.to_str()?.to_owned())).collect())
    }
}

fn files_in(directory: &Path) -> Result<Vec<PathBuf>> {
    let mut files: Vec<_> = directory.read_dir()?.flatten().map(|entry| entry.path()).collect();
    files.retain(|file| file.is_file());
    files.sort();
    Ok(files)
}
