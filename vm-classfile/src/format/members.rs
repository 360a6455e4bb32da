//! The rules for fields and methods (JVMS 4.5, 4.6).

use super::attributes::{Place, Seen};
use super::check::Check;
use super::flags;
use super::names::Role;
use crate::attribute::{Attribute, AttributeKind};
use crate::error::{ensure, error};
use crate::pool::Tag;
use crate::{Field, Method, Result};

const MAX_PARAMETER_SLOTS: usize = 255;

impl<'a> Check<'a> {
    pub(super) fn fields(&mut self) -> Result<()> {
        let fields = self.class.fields();
        fields.clone().try_for_each(|field| self.field(field))?;
        match self
            .find_duplicate(fields.map(|field| (field.name_index(), field.descriptor_index())))
        {
            Some((name, descriptor)) => {
                Err(error!(ClassFormat, "the field {name} {descriptor} is declared twice"))
            }
            None => Ok(()),
        }
    }

    pub(super) fn methods(&mut self) -> Result<()> {
        let methods = self.class.methods();
        for method in methods.clone() {
            self.method(method).map_err(|error| method.blame(error))?;
        }
        match self
            .find_duplicate(methods.map(|method| (method.name_index(), method.descriptor_index())))
        {
            Some((name, descriptor)) => {
                Err(error!(ClassFormat, "the method is declared twice").in_method(name, descriptor))
            }
            None => Ok(()),
        }
    }

    fn field(&mut self, field: Field<'a>) -> Result<()> {
        let flags = field.flags();
        let legal =
            flags::are_legal_for_field(flags, self.class.raw_flags().is_interface(), self.release);
        ensure!(legal, ClassFormat, "the field {} cannot have the flags {flags:?}", field.name());
        self.text_as(field.name_index(), Role::FieldName)?;
        self.text_as(field.descriptor_index(), Role::FieldDescriptor)?;

        let place = if flags.is_static() { Place::StaticField } else { Place::Field };
        let mut seen = Seen::default();
        for attribute in field.attributes() {
            if self.common_attribute(attribute, place, &mut seen)? == AttributeKind::ConstantValue {
                self.constant_value(field, attribute)?;
            }
        }
        Ok(())
    }

    fn constant_value(&self, field: Field<'_>, attribute: Attribute<'_>) -> Result<()> {
        let tag = match field.descriptor().as_bytes() {
            b"J" => Tag::Long,
            b"F" => Tag::Float,
            b"D" => Tag::Double,
            b"I" | b"S" | b"C" | b"B" | b"Z" => Tag::Integer,
            b"Ljava/lang/String;" => Tag::String,
            _ => {
                return Err(error!(
                    ClassFormat,
                    "the field {} cannot have a constant value",
                    field.name()
                ));
            }
        };
        self.pool.expect(attribute.read_exactly()?, tag).map(drop)
    }

    fn method(&mut self, method: Method<'a>) -> Result<()> {
        self.text_as(method.name_index(), Role::MethodName)?;
        self.text_as(method.descriptor_index(), Role::MethodDescriptor)?;
        self.method_flags(method)?;
        let flags = method.flags();
        let declared = self.scratch.facts[method.descriptor_index().index()].parameter_slots;
        let slots = usize::from(declared) + usize::from(!flags.is_static());
        ensure!(
            slots <= MAX_PARAMETER_SLOTS,
            ClassFormat,
            "its parameters take more than 255 slots"
        );

        let mut seen = Seen::default();
        for attribute in method.attributes() {
            match self.common_attribute(attribute, Place::Method, &mut seen)? {
                AttributeKind::Exceptions => self.class_list(attribute)?,
                AttributeKind::MethodParameters => _ = attribute.decode()?,
                _ => {}
            }
        }
        match (method.code(), flags.is_abstract() || flags.is_native()) {
            (Some(code), false) => self.code(&code, slots),
            (None, true) => Ok(()),
            (Some(_), true) => Err(error!(ClassFormat, "an abstract or native method has code")),
            (None, false) => {
                Err(error!(ClassFormat, "it has no code, and is neither abstract nor native"))
            }
        }
    }

    fn method_flags(&self, method: Method<'_>) -> Result<()> {
        let (name, flags, release) = (method.name(), method.raw_flags(), self.release);
        let in_interface = self.class.raw_flags().is_interface();
        let legal = if name.as_bytes().starts_with(b"<") {
            self.initializer_descriptor(name, method.descriptor())?;
            if method.is_class_initializer() {
                release < 7 || flags.is_static()
            } else {
                ensure!(!in_interface, ClassFormat, "an interface has a constructor");
                flags::are_legal_for_constructor(flags, release)
            }
        } else if in_interface {
            flags::are_legal_for_interface_method(flags, release)
        } else {
            flags::are_legal_for_class_method(flags, release)
        };
        ensure!(legal, ClassFormat, "it cannot have the flags {flags:?}");
        Ok(())
    }
}
