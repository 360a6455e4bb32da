//! Copies of one class that differ.

use vm_classfile::{ClassFile, ErrorKind, OwnedClass};

use super::judged::Ledger;
use crate::Result;
use crate::sweep::members::Members;
use crate::sweep::{ClassId, Classes, Problem, Severity};

/// How many of the things that only the shadowed copy has are named.
const NAMED: usize = 10;

/// Notes each shadowed copy of these classes that has other bytes.
pub(super) fn check(classes: &Classes<'_>, used: &[ClassId], ledger: &mut Ledger) -> Result<()> {
    for &winner in used {
        let name = classes.world.name(winner);
        let mut losers = classes.world.copies(name)?;
        let loses = |copy| classes.world.find_for(copy, name).is_ok_and(|it| it == Some(winner));
        losers.retain(|&copy| copy != winner && !classes.is_from_jdk(copy) && loses(copy));
        let Some(file) = losers.first().and_then(|_| classes.file_for_now(winner).ok()) else {
            continue;
        };
        let members = Members::of(&file);
        for loser in losers {
            let differs = |copy: &OwnedClass| copy.bytes() != file.bytes();
            let Some(copy) = classes.file_for_now(loser).ok().filter(differs) else { continue };
            let (winning, losing) = (classes.source(winner).path(), classes.source(loser).path());
            let message =
                format_args!("the copy of {name} in {} wins, and differs", winning.display());
            let mut lacking = lacking(&copy, &file, &members);
            if lacking.len() > NAMED {
                let more = format!("{} more", lacking.len() - NAMED);
                lacking.splice(NAMED.., [more]);
            }
            let problem =
                Problem::new(ErrorKind::Linkage, message).about(name).provided_by(winning);
            let details = lacking.iter().map(|it| format!("only the shadowed copy has {it}"));
            let problem = details.fold(problem, Problem::with_detail).with_severity(Severity::Note);
            ledger.entry(name, losing).problems.push(problem);
        }
    }
    Ok(())
}

/// The supertypes and members that `copy` declares and `winner` does not, if others can use them.
fn lacking(copy: &ClassFile<'_>, winner: &ClassFile<'_>, members: &Members) -> Vec<String> {
    let had: hashbrown::HashSet<_> =
        winner.interface_names().chain(winner.superclass_name()).collect();
    let supertypes = copy.interface_names().chain(copy.superclass_name());
    let supertypes = supertypes.filter(|it| !had.contains(it) && *it != "java/lang/Object");
    let fields = copy.fields().map(|it| (it.flags(), it.name(), ":", it.descriptor()));
    let methods = copy.methods().filter(|it| !it.is_class_initializer());
    let declared = fields.chain(methods.map(|it| (it.flags(), it.name(), "", it.descriptor())));
    let declared = declared.filter(|it| {
        !it.0.is_private() && !it.0.is_synthetic() && members.flags(it.1, it.3).is_none()
    });
    let words =
        declared.map(|(_, name, separator, descriptor)| format!("{name}{separator}{descriptor}"));
    supertypes.map(|it| format!("the supertype {it}")).chain(words).collect()
}
