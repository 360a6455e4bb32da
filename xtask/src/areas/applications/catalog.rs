//! The applications, as Debian packages them, and the work that each is given.

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::Result;

use super::application::{Application, files_below};
use crate::support::{Context, Jdk, root, stdout_of};

/// `packages` is the part `applications` of the corpus.
pub fn prepare(context: &Context, jdk: &Jdk, packages: &Path) -> Result<Vec<Application>> {
    let (own, drivers) = (root().join("xtask/java/applications"), context.scratch("drivers")?);
    let class_path = |jars: &str| {
        let jar = |name| packages.join(format!("usr/share/java/{name}.jar"));
        env::join_paths(jars.split_whitespace().map(jar).chain([drivers.clone()]))
    };
    let mut javac = jdk.tool("javac");
    javac.arg("-d").arg(&drivers).arg("-cp").arg(class_path("h2 jna xerial-sqlite-jdbc")?);
    stdout_of(javac.args(java_files(&own)?))?;

    let (library, scripts) = (packages.join("library/src/main/java"), own.join("scripts"));
    let native = packages.join(format!("usr/lib/{}-linux-gnu", env::consts::ARCH));
    let maven = packages.join("usr/share/maven");
    // Maven builds where its project is.
    fs::copy(scripts.join("pom.xml"), drivers.join("pom.xml"))?;

    let compile = "-nowarn -proc:none -encoding ISO-8859-1 -d out";
    Ok(vec![
        java_files(&library)?
            .iter()
            .fold(Application::tool("javac").words(compile), Application::word),
        Application::java("ecj", class_path("eclipse-jdt-core")?)
            .words("org.eclipse.jdt.internal.compiler.batch.Main -17")
            .words(compile)
            .word(&library),
        Application::java("Rhino", class_path("js")?)
            .words("org.mozilla.javascript.tools.shell.Main -version 200 -opt 9")
            .word(scripts.join("work.js"))
            .quick(),
        Application::java("H2", class_path("h2")?).words("Bank").quick(),
        Application::java("Clojure", class_path("clojure-1.11 spec.alpha core.specs.alpha")?)
            .words("clojure.main")
            .word(scripts.join("work.clj")),
        Application::java("Groovy", class_path("groovy-all antlr asm-all commons-cli")?)
            .words("groovy.ui.GroovyMain")
            .word(scripts.join("work.groovy")),
        Application::java("Maven", maven.join("boot/plexus-classworlds-2.x.jar").into())
            .property("classworlds.conf", &packages.join("etc/maven/m2.conf"))
            .property("maven.conf", &packages.join("etc/maven"))
            .property("maven.home", &maven)
            .property("maven.multiModuleProjectDirectory", &drivers)
            .words(
                "org.codehaus.plexus.classworlds.launcher.Launcher --offline --batch-mode --quiet",
            )
            .property("maven.repo.local", &packages.join("usr/share/maven-repo"))
            .property("sources", &library)
            .words("compiler:compile jar:jar --file")
            .word(drivers.join("pom.xml")),
        Application::java("sqlite-jdbc", class_path("xerial-sqlite-jdbc slf4j-api")?)
            .property("java.library.path", &native.join("jni"))
            .words("--enable-native-access=ALL-UNNAMED Ledger")
            .libraries(&native)
            .quick(),
        Application::java("JNA", class_path("jna")?)
            .property("java.library.path", &native.join("jni"))
            .words("-Djna.nosys=false --enable-native-access=ALL-UNNAMED CallsC")
            .libraries(&native)
            .quick(),
        Application::java("HTTP", class_path("")?).words("Served"),
        // By default it runs snippets in another VM, under a debugger.
        Application::tool("jshell").words("--execution local").word(scripts.join("work.jsh")),
        Application::tool("jar")
            .words("--create --verbose --date 2020-01-01T00:00:00Z --file out/sources.jar -C")
            .word(&library)
            .words("org")
            .quick(),
        Application::tool("javap")
            .words("-v -p java.lang.String java.util.stream.Collectors")
            .quick(),
        Application::tool("jlink").words("--add-modules java.logging --output out/image"),
    ])
}

fn java_files(directory: &Path) -> Result<Vec<PathBuf>> {
    let mut files = files_below(directory)?;
    files.retain(|file| file.extension().is_some_and(|it| it == "java"));
    Ok(files)
}
