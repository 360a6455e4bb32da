//! HotSpot verifies the JDK's classes with limits and stack maps that we have computed.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use anyhow::{Context as _, Result, anyhow, ensure};
use vm_classfile::build::{ClassBuilder, common_superclass};
use vm_classfile::{ClassFile, JavaStr, Loader, Options};
use vm_classpath::Entry;

use super::jdk_classes::{JdkClass, image_of};
use crate::support::{Context, Jdk, Report, stdout_of};

/// The class whose frames are broken on purpose. The JVM starts without it.
const VICTIM: &str = "java/sql/Timestamp";

pub fn check(
    context: &Context,
    jdk: &Jdk,
    classes: &[JdkClass],
    report: &mut Report,
) -> Result<()> {
    let name = |what: &str| format!("{what}, JDK {}", jdk.release);
    let patches = context.scratch(&format!("stack-maps-{}", jdk.release))?;
    let oracle = Oracle { jdk, helpers: &jdk.compile("classfile")?, patches: &patches };
    report.check(&name("recomputed stack maps"), recomputed(&oracle, classes));
    report.check(&name("a broken stack map"), broken(&oracle, classes));
    Ok(())
}

fn recomputed(oracle: &Oracle<'_>, classes: &[JdkClass]) -> Result<String> {
    let image = image_of(oracle.jdk)?;
    let source = |name: JavaStr<'_>| image.read(&[name.as_bytes(), b".class"].concat()).ok()?;
    let mut loader = Loader::new(source).options(Options::new().trusted(true).preview(true));
    let object = loader.load_class("java/lang/Object")?;
    let mut tables = 0;
    for class in classes {
        let bytes = ClassBuilder::from(&ClassFile::parse(&class.bytes)?)
            .recompute()
            .build_with(|a, b| common_superclass(&mut loader, &object, a, b))?;
        let rebuilt = ClassFile::parse(&bytes)?;
        let bodies = rebuilt.methods().filter_map(|method| method.code());
        tables += bodies.filter(|code| code.attributes().get("StackMapTable").is_some()).count();
        oracle.patch(class, &bytes)?;
    }
    ensure!(tables > 0, "we have computed no table");
    let failures = oracle.failures(classes)?;
    let first = Vec::from_iter(failures.lines().take(10)).join("\n");
    ensure!(failures.is_empty(), "HotSpot refuses {}:\n{first}", failures.lines().count());
    Ok(format!("HotSpot verifies {} classes with {tables} of our tables", classes.len()))
}

/// Shows that HotSpot judges the patched classes, and not its own.
fn broken(oracle: &Oracle<'_>, classes: &[JdkClass]) -> Result<String> {
    let victim = classes.iter().find(|class| class.name == VICTIM).context(VICTIM)?;
    let mut class = ClassBuilder::from(&ClassFile::parse(&victim.bytes)?);
    class.edit_method("toString", "()Ljava/lang/String;", |method| {
        method.edit_code(|code| _ = code.no_frames());
    });
    oracle.patch(victim, &class.build()?)?;
    let failures = oracle.failures(std::slice::from_ref(victim))?;
    ensure!(failures.contains("VerifyError"), "HotSpot says: {failures:?}");
    Ok(format!("HotSpot refuses {VICTIM}"))
}

/// A JVM whose own classes are replaced by ours.
struct Oracle<'a> {
    jdk: &'a Jdk,
    helpers: &'a Path,
    patches: &'a Path,
}

impl Oracle<'_> {
    fn patch(&self, class: &JdkClass, bytes: &[u8]) -> Result<()> {
        let file = self.patches.join(&class.module).join(format!("{}.class", class.name));
        fs::create_dir_all(file.parent().unwrap_or(self.patches))?;
        Ok(fs::write(file, bytes)?)
    }

    /// A line for each class that does not link.
    fn failures(&self, classes: &[JdkClass]) -> Result<String> {
        let list = self.patches.join("classes.txt");
        let lines = classes.iter().map(|class| format!("{} {}\n", class.module, class.name));
        fs::write(&list, String::from_iter(lines))?;

        let mut java = self.jdk.tool("java");
        java.args(["-Xverify:all", "-Xshare:off", "--add-modules=ALL-SYSTEM"]);
        java.arg("--add-opens=java.base/java.lang=ALL-UNNAMED");
        for module in BTreeSet::from_iter(classes.iter().map(|class| &class.module)) {
            java.arg(format!("--patch-module={module}={}", self.patches.join(module).display()));
        }
        let output = stdout_of(java.arg("-cp").arg(self.helpers).arg("LinkAll").arg(list))?;
        let failures = output.trim_end().strip_suffix(&format!("tried {}", classes.len()));
        failures.map(String::from).ok_or_else(|| anyhow!("not all classes were tried: {output}"))
    }
}
