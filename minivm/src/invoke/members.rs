//! Resolving a `MemberName`.

use vm_classfile::link::Dispatch;
use vm_classfile::pool::HandleKind;
use vm_classfile::{AccessFlags, JavaStr, VmAnnotations};
use vm_loader::MemberLink;
use vm_stackwalk::MethodFlags;

use super::types::descriptor_of;
use crate::execution::{TARGET, member_target};
use crate::model::{Class, ClassExt, Field, MethodRef, STATIC_TAG, Spot, declared_spot, registry};
use crate::process::release;
use crate::state::{Handle, Result, Thread};

static CLASS: Field = Field::new("clazz");
static NAME: Field = Field::new("name");
static TYPE: Field = Field::new("type");
static FLAGS: Field = Field::new("flags");

const IS_METHOD: i32 = 1 << 16;
const IS_CONSTRUCTOR: i32 = 1 << 17;
const IS_FIELD: i32 = 1 << 18;
const CALLER_SENSITIVE: i32 = 1 << 20;
const TRUSTED_FINAL: i32 = 1 << 21;
const HIDDEN: i32 = 1 << 22;
const KIND_SHIFT: i32 = 24;

/// A field that a class declares.
#[derive(Clone, Copy)]
pub struct FieldRef {
    pub class: Class,
    pub position: usize,
}

impl FieldRef {
    pub fn file(self) -> vm_classfile::Field<'static> {
        self.class.file().and_then(|file| file.field(self.position)).expect("it is there")
    }

    pub fn spot(self) -> Spot {
        declared_spot(self.class, self.position)
    }

    /// As `Unsafe` takes it.
    pub fn offset(self) -> i64 {
        match self.file().flags().is_static() {
            true => {
                (self.class.static_place(self.spot().offset).address() as u64 | STATIC_TAG) as i64
            }
            false => self.spot().offset.into(),
        }
    }

    pub fn modifiers(self) -> i32 {
        i32::from(self.file().flags().0) & 0x50df
    }

    /// Whether not even reflection may change it.
    pub fn is_trusted_final(self) -> bool {
        self.file().flags().is_final()
            && (self.file().flags().is_static() || self.class.is_hidden() || self.class.is_record())
    }
}

/// The flags of a `MemberName` or a `ClassFrameInfo`, without the kind of its reference.
pub fn method_flags(method: MethodRef) -> i32 {
    let flag_if = |condition, flag| if condition { flag } else { 0 };
    i32::from(method.flags.0) & 0x1dff
        | if method.file.is_constructor() { IS_CONSTRUCTOR } else { IS_METHOD }
        | flag_if(method.annotations.contains(VmAnnotations::CALLER_SENSITIVE), CALLER_SENSITIVE)
        | flag_if(
            method.walk_flags.intersects(MethodFlags::HIDDEN) && release().has_frame_infos(),
            HIDDEN,
        )
}

fn is_polymorphic(method: MethodRef) -> bool {
    method.flags.contains(AccessFlags::NATIVE | AccessFlags::VARARGS)
        && ["java/lang/invoke/MethodHandle", "java/lang/invoke/VarHandle"]
            .iter()
            .any(|it| method.class.is_named(it))
}

impl Thread {
    /// Has a `MemberName` stand for a method. With `through`, the class that it was found in, a
    /// call selects by the receiver if it can.
    pub fn set_method(&self, member: Handle, method: MethodRef, through: Option<Class>) {
        let is_fixed = method.flags.intersects(AccessFlags::PRIVATE | AccessFlags::FINAL)
            || method.class.flags().is_final()
            || method.file.is_constructor();
        let (kind, class) = match through {
            _ if method.flags.is_static() => (HandleKind::InvokeStatic, method.class),
            Some(_) if !is_fixed && !method.class.is_interface() => {
                (HandleKind::InvokeVirtual, method.class)
            }
            Some(class) if !is_fixed && !class.is_interface() => (HandleKind::InvokeVirtual, class),
            Some(_) if !is_fixed => (HandleKind::InvokeInterface, method.class),
            _ => (HandleKind::InvokeSpecial, method.class),
        };
        self.set_field(member, &CLASS, class);
        self.set_field(member, &FLAGS, method_flags(method) | (kind as i32) << KIND_SHIFT);
        self.set_field(member, &TARGET, method.to_word() as i64);
    }

    /// `MethodHandleNatives.init`, for a method. A signature-polymorphic one stays unresolved.
    pub fn set_reflected_method(&self, member: Handle, method: MethodRef) {
        if !is_polymorphic(method) {
            self.set_method(member, method, Some(method.class));
        }
    }

    pub fn set_member_field(&self, member: Handle, field: FieldRef, is_setter: bool) {
        let kind = 1 + i32::from(field.file().flags().is_static()) + 2 * i32::from(is_setter);
        let trusted = if field.is_trusted_final() { TRUSTED_FINAL } else { 0 };
        self.set_field(member, &CLASS, field.class);
        self.set_field(member, &FLAGS, field.modifiers() | IS_FIELD | trusted | kind << KIND_SHIFT);
        self.set_field(member, &TARGET, field.offset());
    }

    /// Fills in the name and the type of a method, which a stack walk has left out.
    pub fn expand_member(&mut self, member: Handle) -> Result<()> {
        let is_field = member.get::<i32>(&FLAGS) & IS_FIELD != 0;
        let Some(method) = member_target(self.object(member)).filter(|_| !is_field) else {
            return Ok(());
        };
        for (field, text) in [(&NAME, method.name()), (&TYPE, method.file.descriptor())] {
            if self.field(member, field).is_none() {
                let text = self.interned_string(text)?;
                self.set_field(member, field, text);
            }
        }
        Ok(())
    }

    /// Finds the member that a `MemberName` describes, as `caller` would.
    pub fn resolve_member(&mut self, member: Handle, caller: Option<Class>) -> Result<()> {
        let kind = HandleKind::from_byte((member.get::<i32>(&FLAGS) >> KIND_SHIFT) as u8 & 0xf);
        let [class, name, descriptor] =
            [&CLASS, &NAME, &TYPE].map(|field| self.field(member, field));
        let (Some(kind), Some(class), Some(name), Some(descriptor)) =
            (kind, class, name, descriptor)
        else {
            return Err(self.throw_illegal_argument("nothing to resolve"));
        };
        let (class, name, descriptor) =
            (class.as_class(), name.java_string(), descriptor_of(self.object(descriptor)));
        if class.is_primitive() {
            return Err(self.throw_unresolved(member));
        }
        registry().link(self, class)?;
        match registry().link_member(
            self,
            caller,
            kind,
            class,
            (name.as_java_str(), JavaStr::new(&descriptor)),
        )? {
            MemberLink::Field(link) => {
                let field =
                    FieldRef { class: *link.field.class(), position: link.field.position() };
                self.set_member_field(
                    member,
                    field,
                    matches!(kind, HandleKind::PutField | HandleKind::PutStatic),
                );
            }
            MemberLink::Call(link) => {
                let method = link.call.method.class().method(link.call.method.position());
                let selects =
                    matches!(kind, HandleKind::InvokeVirtual | HandleKind::InvokeInterface);
                self.set_method(member, method, selects.then_some(class));
                if link.call.dispatch == Dispatch::Polymorphic {
                    // The JDK links the others itself.
                    if method.flags.is_public() {
                        return Err(self.throw_unresolved(member));
                    }
                    self.set_field(member, &TARGET, 0_i64);
                    self.set_field(
                        member,
                        &FLAGS,
                        member.get::<i32>(&FLAGS) & !i32::from(AccessFlags::VARARGS.0),
                    );
                }
            }
        }
        Ok(())
    }

    fn throw_unresolved(&mut self, member: Handle) -> crate::state::Thrown {
        match member.get::<i32>(&FLAGS) & IS_FIELD {
            0 => self.throw("java/lang/NoSuchMethodError", "method resolution failed"),
            _ => self.throw("java/lang/NoSuchFieldError", "field resolution failed"),
        }
    }

    /// What the JDK's own assertions check: an index that is negative for a direct call, and a target.
    pub fn member_info(&mut self, member: Handle) -> Result<Handle> {
        let flags = member.get::<i32>(&FLAGS);
        let (index, target) = match HandleKind::from_byte((flags >> KIND_SHIFT) as u8 & 0xf) {
            _ if flags & IS_FIELD != 0 => (member.get::<i64>(&TARGET), self.field(member, &CLASS)),
            Some(HandleKind::InvokeVirtual | HandleKind::InvokeInterface) => (
                member_target(self.object(member)).and_then(|it| it.slot).unwrap_or(0) as i64,
                Some(member),
            ),
            _ => (-1, Some(member)),
        };
        let index = self.boxed(Some(crate::model::Storage::Long), index.into())?;
        self.new_objects(&[index.into(), target.into()])
    }
}
