//! Classes, and the tests of an object's class.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I8, I32};
use cranelift_codegen::ir::{InstBuilder, Value};
use vm_classfile::PoolIndex;
use vm_classfile::descriptor::{FieldType, Primitive, ValueKind};

use super::state::Path;
use super::translator::Translator;
use crate::ir::trusted;
use crate::{ClassWord, Constant, Helper, Probe, Result, TypeTest};

impl Translator<'_> {
    /// The class that the instruction names, if it is resolved.
    pub(super) fn known_class(&mut self, index: PoolIndex) -> Result<Option<ClassWord>> {
        let name = self.method.class().pool().class_name(index)?;
        Ok(self.look_up(|vm, site| vm.class(site, name)))
    }

    /// The class word of the object in a slot, which is not null.
    pub(super) fn class_of(&mut self, slot: usize) -> Value {
        let object = self.value(slot);
        self.ir.class_of(object, self.whole.layout.class)
    }

    /// Whether the object in a slot has another class than this.
    pub(super) fn differs_from(&mut self, slot: usize, class: ClassWord) -> Value {
        let own = self.class_of(slot);
        self.ir.ins().icmp_imm_u(IntCC::NotEqual, own, class.0 as i64)
    }

    /// Whether a probe of a class misses, and what it finds.
    pub(super) fn misses(&mut self, class: Value, probe: Probe) -> (Value, Value) {
        let found = self.ir.ins().load(I32, trusted(), class, probe.offset.0);
        (self.ir.ins().icmp_imm_u(IntCC::NotEqual, found, i64::from(probe.value)), found)
    }

    /// Notes that a slot has null or an instance of a class.
    pub(super) fn learn_class(&mut self, slot: usize, class: ClassWord, is_exact: bool) {
        if !self.state.operand(slot).facts.is_exact {
            self.state
                .learn(slot, |it| (it.facts.class, it.facts.is_exact) = (Some(class), is_exact));
        }
    }

    /// Ends the path, on which the top of the stack has an object. Gives those on which that is an
    /// instance, and the others.
    fn fork_on_type(&mut self, class: ClassWord, test: TypeTest) -> [Vec<Path>; 2] {
        let slot = self.state.below(0);
        let (is_miss, found) = match test {
            TypeTest::Always => return [vec![self.suspend()], Vec::new()],
            TypeTest::Never => return [Vec::new(), vec![self.suspend()]],
            TypeTest::Exact => (self.differs_from(slot, class), None),
            TypeTest::Probe(probe) | TypeTest::Hashed(probe) => {
                let own = self.class_of(slot);
                let (is_miss, found) = self.misses(own, probe);
                (is_miss, (test == TypeTest::Hashed(probe)).then_some(found))
            }
        };
        let (miss, hit) = self.fork(is_miss);
        let Some(found) = found else { return [vec![hit], vec![miss]] };
        self.resume(miss);
        let (unsure, absent) = self.fork(found);
        self.resume(unsure.cold());
        let arguments = [self.value(slot), self.ir.word(class.0)];
        let answer = self.call_aside(Helper::InstanceOf, &arguments, I8, None);
        let (instance, other) = self.fork(answer);
        [vec![hit, instance], vec![absent, other]]
    }

    fn type_test(&mut self, class: ClassWord) -> Option<TypeTest> {
        let slot = self.state.below(0);
        if self.state.operand(slot).facts.class == Some(class) {
            return Some(TypeTest::Always);
        }
        self.ask(slot..slot + 1, |vm, site| vm.type_test(site, class))
    }

    /// The word of the class that is tested for; `None` if only null goes on, or nothing does.
    fn tested_class(&mut self, known: Option<ClassWord>) -> Option<Value> {
        let slot = self.state.below(0);
        if let Some(class) = known {
            return Some(self.ir.word(class.0));
        }
        if !self.is_unreached() {
            let object = self.value(slot);
            return Some(self.resolve(Helper::ResolveTestedClass, &[object], |_, word| word));
        }
        let (null, object) = self.fork_on_null(slot);
        if let Some(object) = object {
            self.resume(object.cold());
            self.exit();
        }
        self.merge(Vec::from_iter(null));
        None
    }

    pub(super) fn check_cast(&mut self, index: PoolIndex) -> Result<()> {
        let (slot, known) = (self.state.below(0), self.known_class(index)?);
        match known.and_then(|class| Some((class, self.type_test(class)?))) {
            Some((_, TypeTest::Always)) => {}
            Some((class, test)) => self.check_cast_by(class, test),
            None => {
                if let Some(class) = self.tested_class(known) {
                    let (object, site) = (self.value(slot), self.safepoint());
                    self.call(Helper::CheckCast, &[object, class], None, site);
                }
            }
        }
        Ok(())
    }

    fn check_cast_by(&mut self, class: ClassWord, test: TypeTest) {
        let slot = self.state.below(0);
        let (null, object) = self.fork_on_null(slot);
        let mut passed = Vec::from_iter(null);
        if let Some(object) = object {
            self.resume(object);
            let [instances, others] = self.fork_on_type(class, test);
            passed.extend(instances);
            self.merge(others.into_iter().map(Path::cold).collect());
            if self.is_open {
                let arguments = [self.value(slot), self.ir.word(class.0)];
                self.throw_by(Helper::CheckCast, &arguments);
            }
        }
        self.merge(passed);
        if self.is_open {
            self.learn_class(slot, class, test == TypeTest::Exact);
        }
    }

    pub(super) fn instance_of(&mut self, index: PoolIndex) -> Result<()> {
        let (slot, known) = (self.state.below(0), self.known_class(index)?);
        if let Some(paths) = known.and_then(|class| self.test_instance(class, slot)) {
            self.join(paths);
        } else if let Some(class) = self.tested_class(known) {
            let object = self.pop(ValueKind::Reference);
            let answer = self.call_for(Helper::InstanceOf, &[object, class], I8, None);
            self.push_result(FieldType::Primitive(Primitive::Boolean), answer);
        } else if self.is_open {
            self.state.discard(1);
            self.push_constant(Constant::Int(0));
        }
        Ok(())
    }

    /// Tests the top of the stack, if the VM has a test. The answer replaces the slots from `first` on.
    pub(super) fn test_instance(&mut self, class: ClassWord, first: usize) -> Option<Vec<Path>> {
        let (slot, test) = (self.state.below(0), self.type_test(class)?);
        let (null, object) = self.fork_on_null(slot);
        let [instances, others] = object.map_or_else(Default::default, |object| {
            self.resume(object);
            self.fork_on_type(class, test)
        });
        let mut answered = Vec::new();
        for (paths, is_instance) in
            [(instances, true), (others.into_iter().chain(null).collect(), false)]
        {
            self.merge(paths);
            if self.is_open {
                if is_instance && test != TypeTest::Always {
                    self.learn_class(slot, class, test == TypeTest::Exact);
                }
                self.state.slots.truncate(first);
                self.push_constant(Constant::Int(is_instance.into()));
                answered.push(self.suspend());
            }
        }
        Some(answered)
    }

    /// Throws unless the array in a slot may hold the top of the stack.
    pub(super) fn check_store(&mut self, array: usize) {
        let slot = self.state.below(0);
        let Some(probe) = self.whole.layout.element_probe else {
            let arguments = [self.value(slot), self.value(array)];
            let site = self.safepoint();
            self.call(Helper::CheckStore, &arguments, None, site);
            return;
        };
        // The store needs it on each path.
        self.value(array);
        let (null, object) = self.fork_on_null(slot);
        let mut passed = Vec::from_iter(null);
        if let Some(object) = object {
            self.resume(object);
            let (array_class, class) = (self.class_of(array), self.class_of(slot));
            let offset = self.ir.ins().sload32(trusted(), array_class, probe.0);
            let wanted = self.ir.ins().load(I32, trusted(), array_class, probe.0 + 4);
            let address = self.ir.ins().iadd(class, offset);
            let found = self.ir.ins().load(I32, trusted(), address, 0);
            let is_miss = self.ir.ins().icmp(IntCC::NotEqual, found, wanted);
            let (miss, hit) = self.fork(is_miss);
            self.resume(miss.cold());
            let arguments = [self.value(slot), self.value(array)];
            let answer = self.call_aside(Helper::CanStore, &arguments, I8, None);
            let (allowed, refused) = self.fork(answer);
            passed.extend([hit, allowed]);
            self.resume(refused);
            self.throw_by(Helper::CheckStore, &arguments);
        }
        self.merge(passed);
    }
}
