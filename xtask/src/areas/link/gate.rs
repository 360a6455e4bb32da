//! `jvmkit link --main` is green where `java -jar` runs a program, and else names the same error.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context as _, Result, ensure};
use serde_json::Value;
use vm_classpath::{Directory, Entry, Options};
use zip::write::{SimpleFileOptions, ZipWriter};

use super::guards;
use super::java::no_differences;
use super::programs::{self, Packaging, Program};
use crate::support::{Context, Jdk, stdout_of};

const MANIFEST: &str = "META-INF/MANIFEST.MF";
/// What the programs wrap an error in.
const WRAPPER: &str = "IllegalStateException";
const RUNS: &str = "runs";

type Files = BTreeMap<String, Vec<u8>>;

pub fn compare(context: &Context, jdk: &Jdk, jvmkit: &Path) -> Result<String> {
    let scratch = context.scratch("link-gate")?;
    let all = || programs::ALL.iter().chain(guards::ALL);
    let numbered = || all().enumerate().map(|(number, it)| (format!("p{number}"), it));
    let library = |pick: fn(&Program) -> &[&str]| {
        let types = numbered()
            .flat_map(|(package, it)| pick(it).iter().map(move |text| (package.clone(), text)));
        Vec::from_iter(types.map(|(package, text)| format!("package {package}.lib; public {text}")))
    };
    let main = |(package, Program { main, members, .. }): (String, &Program)| {
        let members = members.replace('@', &package);
        format!(
            "package {package}; import {package}.lib.*; public class Main {{ {members} public static void main(String[] a) throws Throwable {{ {main} }} }}"
        )
    };
    compile(jdk, &scratch.join("before"), &library(|it| it.before), &[])?;
    compile(jdk, &scratch.join("after"), &library(|it| it.after.unwrap_or(it.before)), &[])?;
    let options = ["-cp", "../before", "--add-exports", "java.base/sun.nio.ch=ALL-UNNAMED"];
    compile(jdk, &scratch.join("app"), &Vec::from_iter(numbered().map(main)), &options)?;

    let (mut differences, mut outcomes) = (Vec::new(), BTreeMap::<_, usize>::new());
    for (package, program) in numbered() {
        let home = pack(jdk, &scratch, &package, program)?;
        let theirs = outcome(jdk.tool("java").args(["-jar", "app.jar"]).current_dir(&home))?;
        let main = format!("{package}.Main");
        let ours = errors(jvmkit, jdk, &home, &["app.jar", "--main", &main])?;
        if !agrees(&ours, &theirs) {
            differences.push(format!("{package}, {}: java {theirs}, we {ours:?}", program.name));
        }
        *outcomes.entry(theirs).or_default() += 1;
    }
    no_differences(&differences)?;
    Ok(format!("{} programs: {outcomes:?}", all().count()))
}

/// An application module and a library module, under several command lines.
pub fn compare_modules(context: &Context, jdk: &Jdk, jvmkit: &Path) -> Result<String> {
    let home = context.scratch("link-modules")?;
    let sources = [
        ("lib/module-info", "module lib { exports lib; provides lib.Job with lib.inner.Impl; }"),
        ("lib/lib/Job", "package lib; public interface Job {}"),
        ("lib/lib/inner/Impl", "package lib.inner; public class Impl implements lib.Job {}"),
        ("app/module-info", "module app { requires lib; uses lib.Job; }"),
        (
            "app/app/Inner",
            "package app; public class Inner { public static void main(String[] a) { new lib.inner.Impl(); } }",
        ),
        (
            "app/app/Load",
            "package app; public class Load { public static void main(String[] a) { for (var job : java.util.ServiceLoader.load(lib.Job.class)) {} } }",
        ),
    ];
    let files = sources.map(|(name, text)| (format!("src/{name}.java"), text));
    files.iter().try_for_each(|(name, text)| write(&home.join(name), text.as_bytes()))?;
    let export = "--add-exports=lib/lib.inner=app";
    let mut javac = jdk.tool("javac");
    javac.current_dir(&home).args(["-d", "mods", "--module-source-path", "src", export]);
    stdout_of(javac.args(files.iter().map(|it| &it.0)))?;
    let mut lib = files_below(&home.join("mods/lib"), "")?;
    // The package stays, so that the module is still well formed.
    let provider = lib.remove("lib/inner/Impl.class").context("no provider")?;
    lib.insert("lib/inner/Moved.class".into(), provider);
    write_jar(&home.join("stale.jar"), &lib)?;

    let lines = [
        ("-p mods", "app/app.Load"),
        ("-p mods", "app/app.Inner"),
        ("-p mods --add-exports=lib/lib.inner=app", "app/app.Inner"),
        ("-p mods/app", "app/app.Load"),
        ("-p mods/app:stale.jar", "app/app.Load"),
        ("-p mods/lib --class-path mods/app", "app.Load"),
        ("-p mods/lib --class-path mods/app --add-modules lib", "app.Load"),
        ("-p mods/lib --class-path mods/app --add-modules ALL-MODULE-PATH", "app.Inner"),
    ];
    let (mut differences, mut outcomes) = (Vec::new(), Vec::new());
    for (options, main) in lines {
        let mut java = jdk.tool("java");
        java.current_dir(&home).args(options.split(' ')).args(main.contains('/').then_some("-m"));
        let theirs = outcome(java.arg(main))?;
        let ours = errors(
            jvmkit,
            jdk,
            &home,
            &Vec::from_iter(options.split(' ').chain(["--main", main])),
        )?;
        if !agrees(&ours, &theirs) {
            differences.push(format!("{options} {main}: java {theirs}, we {ours:?}"));
        }
        outcomes.push(theirs);
    }
    no_differences(&differences)?;
    Ok(outcomes.join(", "))
}

/// Programs that are compiled for Java 8 against a newer API, with what Java 8 throws.
pub fn compare_release(context: &Context, jdk: &Jdk, jvmkit: &Path) -> Result<String> {
    let home = context.scratch("link-release")?;
    let cases = [
        ("java.nio.ByteBuffer.allocate(1).flip();", "NoSuchMethodError"),
        ("java.util.List.of();", "NoSuchMethodError"),
        ("StackWalker.getInstance();", "NoClassDefFoundError"),
        (
            "((java.nio.Buffer) java.nio.ByteBuffer.allocate(1)).flip(); new StringBuilder().length();",
            RUNS,
        ),
        (
            "Comparable<java.util.Date> d = new java.util.Date() {}; d.compareTo(null); Runnable r = () -> {};",
            RUNS,
        ),
        ("Object o = sun.misc.Unsafe.class; o = sun.nio.ch.DirectBuffer.class;", RUNS),
    ];
    let source = |(number, (main, _)): (usize, &(&str, _))| {
        format!(
            "package p{number}; public class Main {{ public static void main(String[] a) {{ {main} }} }}"
        )
    };
    let options = ["-source", "8", "-target", "8", "-Xlint:-options"];
    compile(
        jdk,
        &home.join("app"),
        &Vec::from_iter(cases.iter().enumerate().map(source)),
        &options,
    )?;
    for (number, (main, expected)) in cases.into_iter().enumerate() {
        let ours = errors(
            jvmkit,
            jdk,
            &home,
            &["app", "--release", "8", "--main", &format!("p{number}.Main")],
        )?;
        ensure!(agrees(&ours, expected), "{main}: expected {expected}, we {ours:?}");
    }
    Ok(format!("{} programs", cases.len()))
}

fn agrees(ours: &[String], theirs: &str) -> bool {
    // `ServiceLoader` wraps what a provider's constructor throws.
    let is_wrapped = theirs == "ServiceConfigurationError" && ours == ["NoClassDefFoundError"];
    if theirs == RUNS { ours.is_empty() } else { is_wrapped || ours.iter().any(|it| it == theirs) }
}

fn outcome(java: &mut Command) -> Result<String> {
    let output = java.output()?;
    let text = String::from_utf8_lossy(&[output.stderr, output.stdout].concat()).into_owned();
    let lines = text.lines().filter(|line| !line.starts_with("WARNING"));
    let names = lines.flat_map(str::split_whitespace).filter(|it| it.starts_with("java."));
    let mut names = names.filter_map(|it| it.trim_end_matches(':').rsplit('.').next());
    let thrown = names.find(|&it| it != WRAPPER);
    Ok(if output.status.success() { RUNS } else { thrown.context(text.clone())? }.to_owned())
}

/// The errors that fail the run.
fn errors(jvmkit: &Path, jdk: &Jdk, home: &Path, arguments: &[&str]) -> Result<Vec<String>> {
    let mut link = Command::new(jvmkit);
    link.current_dir(home).args(["link", "--format=json", "--jdk"]).arg(&jdk.home);
    let output = link.args(arguments).output()?;
    let mut errors = Vec::new();
    for line in serde_json::Deserializer::from_slice(&output.stdout).into_iter::<Value>() {
        let problems = line?["problems"].as_array().cloned().unwrap_or_default();
        errors.extend(problems.iter().filter_map(|it| Some(it["error"].as_str()?.to_owned())));
    }
    let (status, text) = (output.status, String::from_utf8_lossy(&output.stderr));
    ensure!(
        status.code() == Some(i32::from(!errors.is_empty())),
        "{link:?}: {status} with {errors:?}: {text}"
    );
    Ok(errors)
}

fn compile(jdk: &Jdk, out: &Path, sources: &[String], options: &[&str]) -> Result<()> {
    let mut javac = jdk.tool("javac");
    javac.current_dir(out).args(["-d", ".", "-nowarn"]).args(options);
    for (number, text) in sources.iter().enumerate() {
        let mut words = text.split(' ').skip_while(|it| !["class", "interface"].contains(it));
        let file = out
            .with_extension("src")
            .join(format!("{number}/{}.java", words.nth(1).context("no type")?));
        write(&file, text.as_bytes())?;
        javac.arg(file);
    }
    fs::create_dir_all(out)?;
    stdout_of(&mut javac).map(drop)
}

/// Writes `app.jar` and `lib.jar`, and gives their directory.
fn pack(jdk: &Jdk, scratch: &Path, package: &str, program: &Program) -> Result<PathBuf> {
    let home = scratch.join(package);
    let classes =
        |part: &str| files_below(&scratch.join(part).join(package), &format!("{package}/"));
    let (mut app, mut lib, mut before) = (classes("app")?, classes("after")?, classes("before")?);
    let manifest = |lines: &str| format!("Manifest-Version: 1.0\n{lines}").into_bytes();
    let [gone, patch] = ["Gone", "Patch"].map(|it| format!("{package}/lib/{it}.class"));
    lib.remove(&gone);
    before.remove(&patch);
    app.extend(lib.remove_entry(&patch));
    let main = format!("Main-Class: {package}.Main\nClass-Path: lib.jar\n{}", program.app_manifest);
    app.insert(MANIFEST.into(), manifest(&main));
    if let Some((service, text)) = program.service {
        lib.insert(
            format!("META-INF/services/{package}.lib.{service}"),
            text.replace('@', package).into(),
        );
    }
    match program.packaging {
        Packaging::Plain => {}
        Packaging::SealedAndSplit => _ = lib.insert(MANIFEST.into(), manifest("Sealed: true\n")),
        _ => lib.extend(signature(jdk, scratch, &before)?),
    }
    if program.packaging == Packaging::SignedAndMerged {
        lib.insert(MANIFEST.into(), manifest("Created-By: a merge\n"));
    }
    write_jar(&home.join("app.jar"), &app)?;
    write_jar(&home.join("lib.jar"), &lib)?;
    Ok(home)
}

/// The manifest and the signature files of these classes, with a key made for the purpose.
fn signature(jdk: &Jdk, scratch: &Path, classes: &Files) -> Result<Files> {
    let tool = |name, arguments: &str| {
        let mut tool = jdk.tool(name);
        tool.current_dir(scratch).args(["-keystore", "keys", "-storepass", "example"]);
        stdout_of(tool.args(arguments.split(' ')))
    };
    if !scratch.join("keys").exists() {
        tool("keytool", "-genkeypair -alias lib -keyalg EC -dname CN=Example")?;
    }
    write_jar(&scratch.join("signed.jar"), classes)?;
    tool("jarsigner", "signed.jar lib")?;
    let (mut jar, mut files) =
        (zip::ZipArchive::new(File::open(scratch.join("signed.jar"))?)?, Files::new());
    for name in [MANIFEST, "META-INF/LIB.SF", "META-INF/LIB.EC"] {
        jar.by_name(name)?.read_to_end(files.entry(name.into()).or_default())?;
    }
    Ok(files)
}

fn files_below(directory: &Path, prefix: &str) -> Result<Files> {
    let directory = Directory::open(directory, &Options::new())?;
    let read = |name: &[u8]| {
        Ok((
            format!("{prefix}{}", str::from_utf8(name)?),
            directory.read(name)?.context("it is gone")?.into(),
        ))
    };
    directory.contents()?.iter().map(|member| read(member.name())).collect()
}

fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    fs::create_dir_all(path.parent().context("no directory")?)?;
    Ok(fs::write(path, bytes)?)
}

fn write_jar(path: &Path, files: &Files) -> Result<()> {
    let mut jar = ZipWriter::new(std::io::Cursor::new(Vec::new()));
    let stored = SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    for (name, bytes) in files {
        jar.start_file(name, stored)?;
        jar.write_all(bytes)?;
    }
    write(path, jar.finish()?.get_ref())
}
