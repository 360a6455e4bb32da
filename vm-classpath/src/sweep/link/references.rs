//! Resolves the constants that a method's code uses.

use hashbrown::{HashMap, HashSet};
use vm_classfile::instruction::Opcode;
use vm_classfile::link::{self, WritableFinals};
use vm_classfile::pool::{HandleKind, Tag};
use vm_classfile::{ClassFile, CodeOffset, Failure, Method, PoolIndex};

use super::copies::Copies;
use super::explain;
use crate::sweep::{Context, Problem};

/// What one thread of the [`Link`](super::Link) backend knows about its current class.
#[derive(Debug, Default)]
pub struct LinkWorker {
    /// For each constant, the [`Use::bit`]s that have linked.
    linked: Vec<u16>,
    /// Each use that has failed, with the last method for which that was reported.
    failed: HashMap<Use, (Problem, Option<usize>)>,
    missing: HashSet<String>,
    /// The handle and the arguments of each bootstrap method, once one is needed.
    bootstrap_methods: Vec<Vec<PoolIndex>>,
    /// Kept from class to class.
    pub(super) copies: Copies,
}

/// All on which it depends whether an instruction links.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Use {
    index: PoolIndex,
    /// `ldc` stands for all that only resolve the constant.
    opcode: Opcode,
    writable: WritableFinals,
}

impl Use {
    fn new(index: PoolIndex, opcode: Opcode, writable: WritableFinals) -> Self {
        use Opcode::*;
        match opcode {
            Putfield | Putstatic => Self { index, opcode, writable },
            Getfield | Getstatic | New | Invokevirtual | Invokespecial | Invokestatic
            | Invokeinterface => Self { index, opcode, writable: WritableFinals::None },
            _ => Self::constant(index),
        }
    }

    fn constant(index: PoolIndex) -> Self {
        Self { index, opcode: Opcode::Ldc, writable: WritableFinals::None }
    }

    /// A bit that differs among the uses of one constant.
    fn bit(self) -> u16 {
        1 << match self.opcode {
            Opcode::Getfield | Opcode::Invokevirtual | Opcode::New => 1,
            Opcode::Getstatic | Opcode::Invokestatic => 2,
            Opcode::Invokespecial => 3,
            Opcode::Putfield | Opcode::Invokeinterface => 4 + self.writable as u16,
            Opcode::Putstatic => 8 + self.writable as u16,
            _ => 0,
        }
    }
}

impl LinkWorker {
    pub(super) fn start_class(&mut self, file: &ClassFile<'_>) {
        self.linked.clear();
        self.linked.resize(file.pool().count(), 0);
        self.failed.clear();
        self.missing.clear();
        self.bootstrap_methods.clear();
    }

    pub(super) fn link_method(
        &mut self,
        class: &mut Context<'_>,
        method: Method<'_>,
    ) -> Result<(), Problem> {
        let Some(code) = method.code() else { return Ok(()) };
        let writable = WritableFinals::of(method);
        for instruction in code.instructions() {
            let instruction = instruction?;
            if let Some(index) = instruction.pool_index() {
                let used = Use::new(index, instruction.opcode, writable);
                if !self.links(class, used) {
                    self.report(class, method, used, instruction.offset, Some(instruction.opcode));
                }
            }
        }
        for handler in code.handlers() {
            if let Some(used) = handler.catch_type.map(Use::constant)
                && !self.links(class, used)
            {
                self.report(class, method, used, handler.target, None);
            }
        }
        Ok(())
    }

    /// Names a missing class once for the class, and any other problem once for each method.
    fn report(
        &mut self,
        class: &mut Context<'_>,
        method: Method<'_>,
        used: Use,
        offset: CodeOffset,
        opcode: Option<Opcode>,
    ) {
        let Some((problem, reported_in)) = self.failed.get_mut(&used) else { return };
        if reported_in.replace(method.position()) != Some(method.position())
            && problem.missing_class().is_none_or(|name| self.missing.insert(name.to_owned()))
        {
            class.report(problem.clone().at(offset, opcode));
        }
    }

    /// If it does not, `failed` has the problem.
    #[inline]
    fn links(&mut self, class: &mut Context<'_>, used: Use) -> bool {
        self.has_linked(used) || !self.failed.contains_key(&used) && self.try_link(class, used)
    }

    #[inline]
    fn has_linked(&self, used: Use) -> bool {
        self.linked.get(used.index.index()).is_some_and(|bits| bits & used.bit() != 0)
    }

    fn mark_linked(&mut self, used: Use) {
        if let Some(bits) = self.linked.get_mut(used.index.index()) {
            *bits |= used.bit();
        }
    }

    fn try_link(&mut self, class: &mut Context<'_>, used: Use) -> bool {
        let result = match class.file().pool().tag(used.index) {
            Some(Tag::Dynamic | Tag::InvokeDynamic) => self.link_dynamic(class, used.index),
            _ => link(&mut self.copies, class, used),
        };
        match result {
            Ok(()) => self.mark_linked(used),
            Err(problem) => drop(self.failed.insert(used, (problem, None))),
        }
        self.has_linked(used)
    }

    /// A dynamic constant's arguments may be dynamic too, to any depth and in circles.
    fn link_dynamic(&mut self, class: &mut Context<'_>, root: PoolIndex) -> Result<(), Problem> {
        let file = class.file();
        if self.bootstrap_methods.is_empty() {
            let rows = file.bootstrap_methods();
            let constants = rows.map(|row| [row.method].into_iter().chain(row.arguments).collect());
            self.bootstrap_methods.extend(constants);
        }
        let (mut pending, mut seen) = (vec![root], HashSet::new());
        while let Some(index) = pending.pop() {
            let used = Use::constant(index);
            if self.has_linked(used) || !seen.insert(used) {
                continue;
            }
            if let Some((problem, _)) = self.failed.get(&used) {
                return Err(problem.clone());
            }
            link(&mut self.copies, class, used)?;
            if let Some(Tag::Dynamic | Tag::InvokeDynamic) = file.pool().tag(index) {
                let row = usize::from(file.pool().dynamic(index)?.bootstrap_method);
                pending.extend(self.bootstrap_methods.get(row).into_iter().flatten().rev());
            }
        }
        seen.into_iter().for_each(|used| self.mark_linked(used));
        Ok(())
    }
}

fn link(copies: &mut Copies, class: &mut Context<'_>, used: Use) -> Result<(), Problem> {
    resolve(class, used).map_err(|failure| match failure {
        Failure::Java(error) => explain::reference(copies, class, &error),
        Failure::Vm(problem) => problem,
    })
}

fn resolve(class: &mut Context<'_>, used: Use) -> Result<(), Failure<Problem>> {
    let (Use { index, opcode, writable }, from, pool) = (used, &class.id(), class.file().pool());
    let vm = class.classes();
    match pool.tag(index) {
        Some(Tag::Class) if opcode == Opcode::New => {
            link::link_new(vm, from, pool.class_name(index)?).map(drop)
        }
        Some(Tag::Class) => link::resolve_class(vm, from, pool.class_name(index)?).map(drop),
        Some(Tag::Fieldref) => {
            link::link_field(vm, from, opcode, pool.member(index)?, writable).map(drop)
        }
        Some(Tag::Methodref | Tag::InterfaceMethodref) => {
            link::link_call(vm, from, opcode, pool.member(index)?).map(drop)
        }
        Some(Tag::MethodHandle) => {
            let (kind, member) = pool.method_handle(index)?;
            link::resolve_method_handle(vm, from, kind, member)?;
            // The handle resolves even for an abstract class, and fails when it is called.
            if kind == HandleKind::NewInvokeSpecial {
                link::link_new(vm, from, member.class)?;
            }
            Ok(())
        }
        Some(Tag::MethodType) => link::resolve_descriptor(vm, from, pool.method_type(index)?),
        Some(Tag::Dynamic | Tag::InvokeDynamic) => {
            link::resolve_descriptor(vm, from, pool.dynamic(index)?.descriptor)
        }
        _ => Ok(()),
    }
}
