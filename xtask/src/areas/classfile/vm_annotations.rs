//! The annotations that a VM acts on, and `@Contended` layouts, against HotSpot's own metadata.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};
use fastrand::Rng;
use vm_classfile::build::{Attr, ClassBuilder};
use vm_classfile::link::{ClassLayout, LayoutOptions};
use vm_classfile::{AccessFlags, ClassFile, Privilege, VmAnnotations as Vm};
use vm_classpath::Entry;

use super::jdk_classes::image_of;
use crate::support::{Context, Jdk, stdout_of};

/// Those of a method that JVMCI shows, with the first release that we ask for them.
const SHOWN: [(Vm, &str, u16); 8] = [
    (Vm::CALLER_SENSITIVE, "caller_sensitive", 17),
    (Vm::HIDDEN, "hidden", 17),
    (Vm::FORCE_INLINE, "force_inline", 17),
    (Vm::DONT_INLINE, "dont_inline", 17),
    (Vm::INTRINSIC_CANDIDATE, "intrinsic_candidate", 17),
    (Vm::RESERVED_STACK_ACCESS, "reserved_stack_access", 17),
    (Vm::CHANGES_CURRENT_THREAD, "changes_current_thread", 21),
    (Vm::SCOPED, "scoped", 25),
];

/// More than all fields of a generated class take. We order fields differently from HotSpot, but
/// an offset divided by this is the number of paddings before the field, and that must agree.
const PADDING: u16 = 1024;

/// On `java.base`, and on a class of the class path that has annotations in vain.
pub fn flags(context: &Context, jdk: &Jdk) -> Result<String> {
    let (scratch, image) = (context.scratch("vm-annotations")?, image_of(jdk)?);
    let mut classes = Vec::new();
    for class in image.classes()?.iter().filter(|it| it.module() == Some("java.base")) {
        let is_core = |package: &&str| class.name().starts_with(package.as_bytes());
        if !context.quick || ["java/lang/", "jdk/internal/misc/"].iter().any(is_core) {
            classes.push((image.read_listed(class)?.to_vec(), Privilege::Privileged));
        }
    }
    let annotated = |name| annotation(name).u16(0);
    let mut ordinary = ClassBuilder::new("Ordinary");
    ordinary.field_with(AccessFlags::NONE, "f", "I", |it| _ = it.attribute(annotated("Stable")));
    ordinary
        .method_with(AccessFlags::NATIVE, "m", "()V", |it| _ = it.attribute(annotated("Hidden")));
    fs::write(scratch.join("Ordinary.class"), ordinary.build()?)?;
    classes.push((ordinary.build()?, Privilege::Ordinary));

    let (mut names, mut ours) = (Vec::new(), BTreeSet::new());
    for (bytes, privilege) in &classes {
        let class = ClassFile::parse(bytes)?;
        let name = class.name();
        names.push(name.to_string());
        for field in class.fields().filter(|&it| Vm::of_field(it, *privilege).contains(Vm::STABLE))
        {
            ours.insert(format!("stable {name}.{}", field.name()));
        }
        for method in class.methods().filter(|it| !it.is_class_initializer()) {
            let found = Vm::of_method(method, *privilege);
            for (_, flag, _) in
                SHOWN.iter().filter(|it| found.contains(it.0) && it.2 <= jdk.release)
            {
                ours.insert(format!("{flag} {name}.{}{}", method.name(), method.descriptor()));
            }
        }
    }
    // HotSpot sets this one by the method's name.
    ours.insert("force_inline java/lang/Class.cast(Ljava/lang/Object;)Ljava/lang/Object;".into());
    let theirs = view(jdk, &scratch, "flags", &names)?;
    agree(&ours, &theirs.lines().map(String::from).collect())?;
    Ok(format!("{} annotations in {} classes", ours.len(), names.len()))
}

/// On seeded chains of subclasses. The last of each chain is on the class path.
pub fn layouts(context: &Context, jdk: &Jdk) -> Result<String> {
    let scratch = context.scratch("contended")?;
    fs::create_dir(scratch.join("boot"))?;
    let mut rng = Rng::with_seed(context.seed);
    let options = LayoutOptions::new().header_size(12).reference_size(4).contended_padding(PADDING);
    let (mut names, mut ours) = (Vec::<String>::new(), BTreeSet::new());
    for _ in 0..context.count(100, 2000) {
        let mut layout = None;
        for is_boot in [true, true, true, false] {
            let name = format!("C{}", names.len());
            let superclass = layout.as_ref().and(names.last()).map_or("java/lang/Object", |it| it);
            let bytes = generate(&mut rng, &name, superclass)?;
            let (folder, privilege) =
                if is_boot { ("boot", Privilege::Privileged) } else { ("", Privilege::Ordinary) };
            fs::write(scratch.join(folder).join(&name).with_extension("class"), &bytes)?;

            let class = ClassFile::parse(&bytes)?;
            let own = ClassLayout::of_class(options, layout.as_ref(), &class, [], privilege)?;
            let fields = class.fields().filter(|field| !field.flags().is_static());
            let offsets =
                fields.filter_map(|it| Some((it.name().to_string(), own.offset(it.position())?)));
            for (what, bytes) in offsets.chain([("size".into(), own.instance().size())]) {
                ours.insert(format!("{name} {what} {}", bytes / u32::from(PADDING)));
            }
            layout = Some(own);
            names.push(name);
        }
    }
    let in_paddings = |line: &str| {
        let (what, bytes) = line.rsplit_once(' ').unwrap_or_default();
        Ok(format!("{what} {}", bytes.parse::<u32>()? / u32::from(PADDING)))
    };
    let theirs = view(jdk, &scratch, "layout", &names)?;
    agree(&ours, &theirs.lines().map(in_paddings).collect::<Result<_>>()?)?;
    Ok(format!("{} offsets and sizes in {} classes", ours.len(), names.len()))
}

/// An attribute with one annotation, up to the count of its elements.
fn annotation(name: &str) -> Attr {
    Attr::new("RuntimeVisibleAnnotations")
        .u16(1)
        .utf8(format!("Ljdk/internal/vm/annotation/{name};"))
}

fn generate(rng: &mut Rng, name: &str, superclass: &str) -> Result<Vec<u8>> {
    let contended = |rng: &mut Rng| match rng.choice(["", "a", "b", "none"]) {
        Some("none") | None => annotation("Contended").u16(0),
        Some(group) => annotation("Contended").u16(1).utf8("value").u8(b's').utf8(group),
    };
    let mut class = ClassBuilder::new(name);
    class.superclass(superclass);
    if rng.u8(..6) == 0 {
        class.attribute(contended(rng));
    }
    let share = rng.u8(..3);
    for number in 0..rng.u8(..7) {
        let flags = if rng.u8(..5) == 0 { AccessFlags::STATIC } else { AccessFlags::NONE };
        let descriptor = ["B", "S", "I", "J", "[I"][rng.usize(..5)];
        class.field_with(flags, format!("f{number}"), descriptor, |field| {
            if rng.u8(..3) < share {
                field.attribute(contended(rng));
            }
        });
    }
    Ok(class.build()?)
}

/// What `VmView` prints for classes of the JDK, of `scratch`, and of `boot` in that.
fn view(jdk: &Jdk, scratch: &Path, what: &str, names: &[String]) -> Result<String> {
    let list = scratch.join("names.txt");
    fs::write(&list, names.join("\n"))?;
    let mut java = jdk.tool("java");
    java.args(["-XX:+UnlockExperimentalVMOptions", "-XX:+EnableJVMCI", "-XX:-UseJVMCICompiler"]);
    java.args(["-XX:TieredStopAtLevel=1", "--add-modules=jdk.internal.vm.ci"]);
    for package in ["hotspot", "meta", "runtime"] {
        java.arg(format!("--add-opens=jdk.internal.vm.ci/jdk.vm.ci.{package}=ALL-UNNAMED"));
    }
    java.arg(format!("-XX:ContendedPaddingWidth={PADDING}"));
    java.arg(format!("-Xbootclasspath/a:{}", scratch.join("boot").display()));
    java.arg("-cp").arg(std::env::join_paths([&jdk.compile("vm_view")?, scratch])?);
    stdout_of(java.args(["VmView", what]).arg(list))
}

fn agree(ours: &BTreeSet<String>, theirs: &BTreeSet<String>) -> Result<()> {
    let only = |a: &BTreeSet<String>, b| Vec::from_iter(a.difference(b).take(8).cloned());
    ensure!(!theirs.is_empty(), "java shows nothing");
    ensure!(
        ours == theirs,
        "only ours: {:?}; only java's: {:?}",
        only(ours, theirs),
        only(theirs, ours)
    );
    Ok(())
}
