//! Making instances and arrays.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{InstBuilder, Value};
use vm_classfile::PoolIndex;
use vm_classfile::descriptor::{Primitive, ValueKind};

use super::memory::{Stored, size_of};
use super::state::Path;
use super::translator::Translator;
use crate::ir::{WORD, trusted};
use crate::{Bump, ClassField, ClassWord, Error, ErrorKind, Helper, Result};

impl Translator<'_> {
    /// The word of the class that the instruction names; `None` if the path has ended instead.
    fn class_word(&mut self, known: Option<ClassWord>) -> Option<Value> {
        match known {
            Some(class) => Some(self.ir.word(class.0)),
            None if self.exit_if_unreached() => None,
            None => Some(self.resolve(Helper::ResolveClass, &[], |_, word| word)),
        }
    }

    pub(super) fn new_object(&mut self, index: PoolIndex) -> Result<()> {
        if let Some(class) = self.known_class(index)? {
            self.new_instance(class);
        } else if let Some(class) = self.class_word(None) {
            self.allocate_by(Helper::New, &[class]);
        }
        Ok(())
    }

    pub(super) fn new_instance(&mut self, class: ClassWord) {
        let size = self.bump().and_then(|bump| Some((bump, self.runtime.instance_size(class)?)));
        if let Some((bump, size)) = size.filter(|(bump, size)| *size <= bump.largest) {
            let (slow, size) = (self.side_path(), self.ir.word(size.next_multiple_of(8).into()));
            let object = self.take_memory(bump, size, class, &slow);
            self.push_object(object);
            self.detour(slow, |this| {
                let (site, class) = (this.safepoint(), this.ir.word(class.0));
                let object = this.call_aside(Helper::New, &[class], WORD, site);
                this.push_object(object);
            });
            self.state.learn(self.state.below(0), |it| it.is_fresh = true);
            self.publish();
        } else {
            let word = self.ir.word(class.0);
            self.allocate_by(Helper::New, &[word]);
        }
        self.learn_class(self.state.below(0), class, true);
    }

    pub(super) fn new_primitive_array(&mut self, code: u8) -> Result<()> {
        let Some(primitive) = Primitive::from_array_type(code) else {
            let message = format_args!("newarray has the unknown type {code}");
            return Err(Error::new(ErrorKind::Bytecode, message));
        };
        let code = self.ir.int(code.into());
        self.new_array(Helper::NewArray, code, Some(primitive));
        Ok(())
    }

    pub(super) fn new_object_array(&mut self, index: PoolIndex) -> Result<()> {
        let known = self.known_class(index)?;
        if let Some(element) = self.class_word(known) {
            self.new_array(Helper::NewObjectArray, element, None);
        }
        Ok(())
    }

    fn new_array(&mut self, helper: Helper, element: Value, stored: Stored) {
        let min_length = self.state.top(ValueKind::Int).int().map_or(0, |it| it.max(0) as u32);
        let (length, class) =
            (self.pop(ValueKind::Int), self.look_up(|vm, site| vm.array_class(site)));
        if let Some((bump, class)) = self.bump().zip(class) {
            let slow = self.side_path();
            let array = self.take_array(bump, length, min_length, stored, class, &slow);
            self.push_object(array);
            self.detour(slow, |this| {
                let site = this.safepoint();
                let array = this.call_aside(helper, &[element, length], WORD, site);
                this.push_object(array);
            });
            self.publish();
        } else {
            self.allocate_by(helper, &[element, length]);
        }
        let slot = self.state.below(0);
        self.state.learn(slot, |it| it.min_length = min_length);
        class.inspect(|&class| self.learn_class(slot, class, true));
    }

    /// `known` is the length, unless it is 0.
    fn take_array(
        &mut self,
        bump: Bump,
        length: Value,
        known: u32,
        stored: Stored,
        class: ClassWord,
        slow: &Path,
    ) -> Value {
        let (start, width) =
            (u32::from(self.whole.layout.array_elements.0), size_of(stored) as u32);
        let longest = bump.largest.saturating_sub(start) / width;
        if known == 0 || known > longest {
            // A negative length is a huge one here.
            let is_long =
                self.ir.ins().icmp_imm_u(IntCC::UnsignedGreaterThan, length, i64::from(longest));
            self.leave_if(is_long, slow);
        }
        let wide = self.ir.ins().uextend(WORD, length);
        let bytes = self.ir.ins().ishl_imm_u(wide, i64::from(width.ilog2()));
        let padded = self.ir.ins().iadd_imm_u(bytes, i64::from(start + 7));
        let size = self.ir.ins().band_imm_s(padded, -8);
        let array = self.take_memory(bump, size, class, slow);
        self.ir.ins().store(trusted(), length, array, i32::from(self.whole.layout.array_length.0));
        array
    }

    pub(super) fn new_multi_array(&mut self, index: PoolIndex, dimensions: u8) -> Result<()> {
        let known = self.known_class(index)?;
        if let Some(class) = self.class_word(known) {
            let mut arguments = self.pop_from(self.state.slots.len() - usize::from(dimensions));
            arguments.insert(0, class);
            self.allocate_by(Helper::NewMultiArray, &arguments);
        }
        Ok(())
    }

    fn bump(&self) -> Option<Bump> {
        self.whole
            .layout
            .bump
            .filter(|_| !matches!(self.whole.layout.class, ClassField::Numbered { .. }))
    }

    /// An object of a class from the thread's memory. Without room, the code takes the slow path.
    fn take_memory(&mut self, bump: Bump, size: Value, class: ClassWord, slow: &Path) -> Value {
        let object = self.ir.load_of_thread(WORD, bump.cursor);
        let (end, limit) =
            (self.ir.ins().iadd(object, size), self.ir.load_of_thread(WORD, bump.limit));
        let is_full = self.ir.ins().icmp(IntCC::UnsignedGreaterThan, end, limit);
        self.leave_if(is_full, slow);
        self.ir.store_in_thread(end, bump.cursor);
        let (word, offset) = match self.whole.layout.class {
            ClassField::Narrow(offset) => (self.ir.int(class.0 as i32), offset),
            ClassField::Word(offset) | ClassField::Numbered { offset, .. } => {
                (self.ir.word(class.0), offset)
            }
        };
        self.ir.ins().store(trusted(), word, object, i32::from(offset.0));
        object
    }

    fn allocate_by(&mut self, helper: Helper, arguments: &[Value]) {
        let object = self.get_from(helper, arguments);
        self.push_object(object);
        self.publish();
    }

    /// A thread that gets a new object through a race must see its header and its zeros.
    fn publish(&mut self) {
        if !self.whole.processor.keeps_order {
            self.ir.ins().fence();
        }
    }
}
