//! The `SecurityException`s of signed jars and sealed packages.

use std::collections::BTreeMap;

use hashbrown::HashSet;

use super::judged::Ledger;
use crate::Result;
use crate::jar::Trust;
use crate::sweep::world::World;
use crate::sweep::{ClassId, Problem, ProblemKind};

const UNSIGN: &str =
    "leave META-INF/*.SF, *.RSA, *.DSA and *.EC out when jars are merged or changed";

/// `used` has the classes of the application that are loaded, sorted by name.
pub(super) fn check(world: &World<'_>, used: &[ClassId], ledger: &mut Ledger) -> Result<()> {
    let mut jars = BTreeMap::new();
    for position in used.iter().map(|&class| world.position(class)) {
        jars.entry(position).or_insert_with(|| {
            // A manifest that cannot be read has had its warning.
            let trust = Trust::of(world.sources()[position].entry).unwrap_or_default();
            if let Some((file, why)) = &trust.stale {
                let problem = security(format_args!("no class of a jar with {file} loads: {why}"));
                ledger.add(
                    file,
                    world.sources()[position].entry.path(),
                    problem.with_remedy(UNSIGN),
                );
            }
            trust
        });
    }

    let is_protected = |&&class: &&ClassId| jars[&world.position(class)].protects_any();
    let protected: HashSet<_> =
        used.iter().filter(is_protected).map(|&it| world.name(it).package()).collect();

    // For each package, the first class from each entry that is signed, and that is not.
    let mut packages = BTreeMap::<_, BTreeMap<_, _>>::new();
    for &class in used.iter().filter(|&&it| protected.contains(&world.name(it).package())) {
        let (name, position) = (world.name(class), world.position(class));
        let (trust, entry) = (&jars[&position], world.source(class).entry);
        let member = trust
            .has_signed_members()
            .then(|| format!("{name}.class"))
            .filter(|it| trust.stale.is_none() && trust.signs(it));
        if let Some(member) = &member
            && entry.read(member.as_bytes())?.is_some_and(|bytes| trust.is_altered(member, &bytes))
        {
            let problem = security(format_args!("{name} has changed since its jar was signed"));
            ledger.add(name, entry.path(), problem.with_remedy(UNSIGN));
        }
        packages
            .entry(name.package())
            .or_default()
            .entry((position, member.is_some()))
            .or_insert(class);
    }

    for (package, parts) in packages.iter().filter(|it| it.1.len() > 1) {
        let sealed =
            parts.iter().find(|((position, _), _)| jars[position].seals(&package.to_string()));
        let signed = parts.iter().find(|((_, is_signed), _)| *is_signed);
        for (&(position, is_signed), &class) in parts {
            let (what, owner) = match (sealed, signed) {
                (Some(((sealer, _), owner)), _) if *sealer != position => ("sealed", *owner),
                (_, Some((_, owner))) if !is_signed => ("signed", *owner),
                _ => continue,
            };
            let (name, holder) = (world.name(class), world.source(owner).entry.path());
            let problem = security(format_args!(
                "the package {package} is {what} in one place, and has classes in another"
            ))
            .about(package)
            .with_detail(format_args!("{} is {what} in {}", world.name(owner), holder.display()))
            .with_remedy(
                "keep each package in one jar; two versions of one library often split it",
            );
            ledger.add(name, world.source(class).entry.path(), problem);
        }
    }
    Ok(())
}

fn security(message: impl std::fmt::Display) -> Problem {
    Problem::new(ProblemKind::Security, message)
}
