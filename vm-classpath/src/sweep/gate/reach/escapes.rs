//! Whether an object or a lambda outlives the method that makes it, and so the handlers around it.

use std::collections::BTreeSet;

use vm_classfile::CodeOffset;
use vm_classfile::descriptor::{FieldType, MethodDescriptor};
use vm_classfile::instruction::{Instruction, Opcode};
use vm_classfile::link::{self, Dispatch, Resolved};
use vm_classfile::pool::MemberRef;

use crate::sweep::link::{Fuel, Handlers, May, Outcome, Routine, State, Trace, Value, callee};
use crate::sweep::{ClassId, Classes};

/// How many calls deep an object is followed.
const MAX_DEPTH: usize = 6;

/// Methods of the JDK that are done with their arguments when they return.
#[rustfmt::skip]
const USE_AT_ONCE: [&str; 16] = [
    "append", "computeIfAbsent", "computeIfPresent", "doPrivileged", "equals", "forEach",
    "forEachRemaining", "max", "min", "print", "println", "removeIf", "replaceAll",
    "requireNonNull", "sort", "valueOf",
];
/// Types whose methods are done with them too, or else hand them on in their result.
const PIPELINES: [&str; 4] =
    ["java/util/stream/", "java/util/Optional", "java/util/Comparator", "java/util/Iterator"];
/// Methods of the JDK that hand their receiver to another thread.
const START: [&str; 2] = ["start", "fork"];

/// The calls during which the code of what is made at `site` may run. `None` if it may run later.
///
/// `class` is that of the object, and none for a lambda. Only what is `live` counts.
pub(super) fn uses(
    classes: &mut Classes<'_>,
    routine: Routine<'_>,
    site: CodeOffset,
    class: Option<ClassId>,
    live: Option<&Trace>,
    fuel: &Fuel,
) -> Option<BTreeSet<CodeOffset>> {
    let (mut watch, mut uses) =
        (Watch { classes, fuel, class, has_escaped: false }, BTreeSet::new());
    routine.trace(Handlers::Entered, fuel, |it, operands, _| {
        if watch.has_escaped || live.is_some_and(|live| !live.passes(it.offset)) {
            return Outcome::Ends;
        }
        if it.offset == site {
            return Outcome::Gives(May::FOLLOWED);
        }
        let has_it = operands.iter().any(|it| it.may.leads_to_followed());
        watch.has_escaped |= has_it && it.opcode == Opcode::Areturn;
        uses.extend((has_it && callee(routine.pool(), it).is_some()).then_some(it.offset));
        watch.observe(routine, it, operands, 0)
    })?;
    (!watch.has_escaped).then_some(uses)
}

struct Watch<'w, 'a> {
    classes: &'w mut Classes<'a>,
    fuel: &'w Fuel,
    class: Option<ClassId>,
    has_escaped: bool,
}

impl Watch<'_, '_> {
    fn observe(
        &mut self,
        routine: Routine<'_>,
        it: &Instruction<'_>,
        operands: &[Value],
        depth: usize,
    ) -> Outcome {
        let has_it = |it: &Value| it.may.leads_to_followed();
        match (it.opcode, callee(routine.pool(), it)) {
            _ if !operands.iter().any(has_it) => {}
            (Opcode::Putfield | Opcode::Putstatic | Opcode::Aastore | Opcode::Athrow, _) => {
                self.has_escaped |= operands.last().is_some_and(has_it);
            }
            (Opcode::Invokedynamic, _) => {
                let site = it.pool_index().and_then(|it| routine.pool().dynamic(it).ok());
                if !site
                    .is_some_and(|it| it.descriptor.as_bytes().ends_with(b")Ljava/lang/String;"))
                {
                    return Outcome::Gives(May::HOLDER);
                }
            }
            (_, Some(named)) => match self.call(routine, it, named, operands, depth) {
                Some(May::NOTHING) => {}
                Some(result) => return Outcome::Gives(result),
                None => self.has_escaped = true,
            },
            _ => {}
        }
        Outcome::Usual
    }

    /// The result, if it may lead to the object. `None` if the call lets it escape.
    fn call(
        &mut self,
        routine: Routine<'_>,
        it: &Instruction<'_>,
        named: MemberRef<'_>,
        operands: &[Value],
        depth: usize,
    ) -> Option<May> {
        // A call that cannot be linked does nothing.
        let Some(Resolved::Call(call)) = routine.resolve(self.classes, it) else {
            return Some(May::NOTHING);
        };
        let (receiver, arguments) =
            operands.split_at_checked(usize::from(call.dispatch != Dispatch::Static))?;
        let is_passed = arguments.iter().any(|it| it.may.leads_to_followed());
        let is_bound = matches!(call.dispatch, Dispatch::Static | Dispatch::Direct);
        let own = self
            .class
            .filter(|_| !is_bound && receiver.iter().any(|it| it.may.meets(May::FOLLOWED)));
        let method = own
            .and_then(|it| link::implementation(self.classes, &call.method, &it))
            .unwrap_or(call.method);

        let is_among = |names: &[&str]| names.iter().any(|&it| named.name == it);
        let is_pipeline = |name: &[u8]| PIPELINES.iter().any(|it| name.starts_with(it.as_bytes()));
        if self.classes.is_from_jdk(*method.class()) {
            let is_kept = is_passed
                && !is_among(&USE_AT_ONCE)
                && !(is_pipeline(named.class.as_bytes()) && takes_functions(named));
            let result = MethodDescriptor::parse(named.descriptor).ok()?.result();
            let is_handed_on = matches!(result, Some(FieldType::Object(it)) if is_pipeline(it.as_bytes()) || it.as_bytes().starts_with(b"java/util/function/"));
            let result = match named.name.as_bytes() {
                b"requireNonNull" => operands[0].may,
                _ if is_handed_on => May::ANY | May::HOLDER,
                _ => May::NOTHING,
            };
            return (!is_kept && !is_among(&START)).then_some(result);
        }
        if is_passed && !is_bound && own.is_none() || depth == MAX_DEPTH {
            return None;
        }
        let Some(inside) = Routine::at(self.classes, *method.class(), method.position()) else {
            return (!is_passed).then_some(May::NOTHING);
        };
        let (state, mut result) =
            (State::entering(inside.method, operands.iter().map(|it| it.may)), May::NOTHING);
        inside.trace_from(
            CodeOffset(0),
            state,
            Handlers::Entered,
            self.fuel,
            |it, operands, _| {
                if let (Opcode::Areturn, [value]) = (it.opcode, operands) {
                    result = result | value.may;
                }
                if self.has_escaped {
                    Outcome::Ends
                } else {
                    self.observe(inside, it, operands, depth + 1)
                }
            },
        )?;
        Some(if result.leads_to_followed() { result } else { May::NOTHING })
    }
}

/// Whether a method takes code to run, and no data that it may give back.
fn takes_functions(method: MemberRef<'_>) -> bool {
    let is_data =
        |it: FieldType<'_>| matches!(it, FieldType::Object(name) if name == "java/lang/Object");
    MethodDescriptor::parse(method.descriptor).is_ok_and(|it| !it.parameters().any(is_data))
}
