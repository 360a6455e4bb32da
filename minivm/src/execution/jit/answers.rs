//! The compiler's questions. No answer loads a class.

use vm_classfile::descriptor::Primitive;
use vm_classfile::instruction::{Opcode, Operands};
use vm_classfile::pool::MemberRef;
use vm_classfile::{AccessFlags, CodeOffset, JavaStr, VmAnnotations};
use vm_cranelift::{
    Address, Body, Callee, ClassWord, Constant, Field, Guess, Layout, MethodWord, Runtime,
    TypeTest, Use,
};
use vm_loader::State;

use super::super::linking::{self, FieldUse, Loaded};
use super::super::translate::program_of;
use super::compilation::{Compilation, LARGEST_INLINED_FRAME};
use super::constants::class_known;
use super::layout::{LAYOUT, address_of, class_of, word_of};
use crate::model::{ClassExt, Code, registry};
use crate::process::options;

impl Runtime for Compilation {
    fn layout(&self) -> Layout {
        let booleans = self.thread.enter(|_| registry().loaded(registry().boot(), "[Z"));
        LAYOUT.boolean_array(word_of(booleans.expect("the VM has started")))
    }

    fn field(&mut self, site: Use<'_>, _: MemberRef<'_>) -> Option<Field> {
        let link = self.running(|this, _| {
            registry().try_field(this.user(site), site.index, site.opcode, site.method)
        })?;
        let FieldUse { class, spot, is_volatile } = link.into();
        let field = match site.opcode {
            Opcode::Getfield | Opcode::Putfield => Field::at_offset(spot.offset),
            _ => Field::at_address(address_of(class.static_place(spot.offset)))
                .after(self.initialization(site, class)),
        };
        Some(field.volatile(is_volatile))
    }

    fn callee(&mut self, site: Use<'_>, reference: MemberRef<'_>) -> Option<Callee> {
        self.running(|this, thread| this.callee_of(thread, site, reference))
    }

    fn dynamic_callee(&mut self, site: Use<'_>) -> Option<Callee> {
        self.running(|this, thread| this.callee_of_call_site(thread, site))
    }

    fn guesses(&mut self, _: Use<'_>) -> Vec<Guess> {
        std::mem::take(&mut self.guesses)
    }

    fn body(&mut self, method: MethodWord) -> Option<Body> {
        let method = Some(self.method.or_inlined(Some(method)))
            .filter(|it| it.frame_size <= LARGEST_INLINED_FRAME)?;
        // An exit needs the method's program.
        if self.has_exits() {
            program_of(method).ok()?;
        }
        let is_forced = method.annotations.contains(VmAnnotations::FORCE_INLINE);
        Some(Body::new(method.class.file()?.clone(), method.file.position()).forced(is_forced))
    }

    fn class(&mut self, site: Use<'_>, _: JavaStr<'_>) -> Option<ClassWord> {
        let class = self.running(|this, _| registry().try_class(this.user(site), site.index))?;
        let is_abstract = class.flags().intersects(AccessFlags::ABSTRACT | AccessFlags::INTERFACE);
        (site.opcode != Opcode::New || !is_abstract).then(|| word_of(class))
    }

    fn array_class(&mut self, site: Use<'_>) -> Option<ClassWord> {
        let array = self.running(|this, _| {
            match linking::Use::at(this.method.or_inlined(site.inlined), site.offset)
                .instruction
                .operands
            {
                Operands::ArrayType(number) => {
                    let name = [b'[', Primitive::from_array_type(number)?.descriptor()];
                    registry().loaded(registry().boot(), name)
                }
                _ => registry().try_class(this.user(site), site.index)?.known_array(),
            }
        });
        array.map(word_of)
    }

    fn instance_size(&mut self, class: ClassWord) -> Option<u32> {
        let class = class_of(class);
        (class.state() == State::Initialized).then(|| class.record().instance_size)
    }

    fn type_test(&mut self, site: Use<'_>, class: ClassWord) -> Option<TypeTest> {
        let wanted = class_of(class);
        Some(match self.running(|_, thread| class_known(thread, &site.operands[0])) {
            _ if wanted.is_named("java/lang/Object") => TypeTest::Always,
            Some((own, _)) if own.is_subtype(wanted) => TypeTest::Always,
            Some((_, true)) => TypeTest::Never,
            _ if wanted.element().is_primitive() || wanted.element().flags().is_final() => {
                TypeTest::Exact
            }
            _ => wanted.record().type_test(),
        })
    }

    fn constant(&mut self, site: Use<'_>) -> Option<Address> {
        self.running(|this, _| match Loaded::of(&this.user(site).resolved_constant(site.index)?) {
            Loaded::Root(root) => Some(this.root(root, this.user(site))),
            Loaded::Number(_) => None,
        })
    }

    fn class_object(&mut self) -> Option<Address> {
        Some(self.running(|this, _| this.mirror_root(this.method.class)))
    }

    fn fold(&mut self, site: Use<'_>) -> Option<Constant> {
        self.running(|this, thread| this.result_of(thread, site))
    }

    fn resolution(&mut self, site: Use<'_>) -> Option<Address> {
        Some(Address::of(&**self.resolutions.entry((site.inlined, site.offset)).or_default()))
    }

    fn runs(&mut self, inlined: Option<MethodWord>, block: CodeOffset) -> Option<u32> {
        let program = self.method.or_inlined(inlined).program.get()?;
        // A few calls of an inlined method say little about where it goes.
        let is_telling = inlined.is_none() || program.calls() >= options().calls_to_compile / 16;
        Some(program.runs(block)?.max((!self.prunes() || !is_telling).into()))
    }

    fn is_unreached(&mut self, site: Use<'_>) -> bool {
        self.ops_at(site.inlined, site.offset)
            .any(|op| op.code() == Code::Unresolved && !op.has_been_tried())
    }
}
