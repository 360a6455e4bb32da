//! The rules for fields and methods (JVMS 4.5, 4.6).

use super::attributes::contents;
use super::check::{Check, is_array};
use super::flags;
use crate::attribute::{Attribute, AttributeKind as Kind, MethodParameter};
use crate::error::ensure;
use crate::flaw::FormatFlaw::*;
use crate::flaw::{Place, Role, Usage};
use crate::pool::Tag;
use crate::reader::Reader;
use crate::{Error, Field, Method, PoolIndex, Result};

const MAX_PARAMETER_SLOTS: usize = 255;

impl<'a> Check<'a> {
    #[inline(never)]
    pub(super) fn fields(&mut self) -> Result<()> {
        let fields = self.class.fields();
        fields.clone().try_for_each(|field| self.field(field))?;
        match self.find_duplicate(fields.map(|it| (it.name_index(), it.descriptor_index()))) {
            Some((name, descriptor)) => Err(RepeatedField(name.into(), descriptor.into()).into()),
            None => Ok(()),
        }
    }

    #[inline(never)]
    pub(super) fn methods(&mut self) -> Result<()> {
        let methods = self.class.methods();
        for method in methods.clone() {
            self.method(method).map_err(|error| method.blame(error))?;
        }
        match self.find_duplicate(methods.map(|it| (it.name_index(), it.descriptor_index()))) {
            Some((name, descriptor)) => {
                Err(Error::from(RepeatedMethod).in_method(name, descriptor))
            }
            None => Ok(()),
        }
    }

    fn field(&mut self, field: Field<'a>) -> Result<()> {
        let (name, flags) = (field.name_index(), field.flags());
        let legal =
            flags::are_legal_for_field(flags, self.class.raw_flags().is_interface(), self.release);
        ensure!(legal, FieldFlags(self.owned(name), flags));
        self.name(name, Role::FieldName, Usage::FieldName)?;
        self.descriptor(
            field.descriptor_index(),
            Role::FieldDescriptor,
            Usage::FieldDescriptor,
            name,
        )?;

        let place = if flags.is_static() { Place::StaticField } else { Place::Field };
        self.attributes(field.attributes(), place, |check, kind, attribute| match kind {
            Kind::ConstantValue => check.constant_value(field, contents(attribute, place)?),
            _ => Ok(()),
        })?;
        Ok(())
    }

    fn constant_value(&self, field: Field<'_>, value: PoolIndex) -> Result<()> {
        ensure!((1..self.pool.count()).contains(&value.index()), ValueOutsidePool(value));
        let tag = match field.descriptor().as_bytes() {
            b"J" => Tag::Long,
            b"F" => Tag::Float,
            b"D" => Tag::Double,
            b"I" | b"S" | b"C" | b"B" | b"Z" => Tag::Integer,
            b"Ljava/lang/String;" => Tag::String,
            _ => {
                return Err(NoValueForType(
                    field.name().into(),
                    value,
                    is_array(field.descriptor()),
                )
                .into());
            }
        };
        self.expect(value, tag, Usage::ConstantValue)
    }

    fn method(&mut self, method: Method<'a>) -> Result<()> {
        let (name, descriptor) = (method.name_index(), method.descriptor_index());
        self.name(name, Role::MethodName, Usage::MethodName)?;
        self.expect(descriptor, Tag::Utf8, Usage::MethodDescriptor)?;
        let is_initializer = self.pool.initial(name) == b'<';
        self.method_flags(method, is_initializer)?;
        self.descriptor(descriptor, Role::MethodDescriptor, Usage::MethodDescriptor, name)?;
        if is_initializer {
            self.initializer_descriptor(method.name(), method.descriptor())?;
        }
        let flags = if is_initializer { method.flags() } else { method.raw_flags() };
        let declared = self.facts[descriptor.index()].slots;
        let slots = usize::from(declared) + usize::from(!flags.is_static());
        ensure!(slots <= MAX_PARAMETER_SLOTS, TooManyParameters);

        let (needs_code, mut has_code) = (!flags.is_abstract() && !flags.is_native(), false);
        self.attributes(
            method.attributes(),
            Place::Method,
            #[inline(always)]
            |check, kind, attribute| match kind {
                Kind::Code => {
                    ensure!(needs_code, NeedlessCode);
                    has_code = true;
                    check.code(attribute, slots)
                }
                Kind::Exceptions => check.class_list(attribute, Usage::Exception),
                Kind::MethodParameters => parameters(attribute),
                _ => Ok(()),
            },
        )?;
        ensure!(has_code || !needs_code, NoCode);
        Ok(())
    }

    fn method_flags(&self, method: Method<'_>, is_initializer: bool) -> Result<()> {
        let (flags, release) = (method.raw_flags(), self.release);
        let in_interface = self.class.raw_flags().is_interface();
        let legal = if is_initializer && method.is_class_initializer() {
            release < 7 || flags.is_static()
        } else if in_interface {
            flags::are_legal_for_interface_method(flags, release)
        } else if is_initializer {
            flags::are_legal_for_constructor(flags, release)
        } else {
            flags::are_legal_for_class_method(flags, release)
        };
        ensure!(legal, MethodFlags(flags));
        ensure!(!(in_interface && is_initializer && method.is_constructor()), InterfaceConstructor);
        Ok(())
    }
}

#[inline(always)]
fn parameters(attribute: Attribute<'_>) -> Result<()> {
    let mut reader = Reader::new(attribute.bytes());
    let is_whole = reader.short_list::<MethodParameter>().is_some() && reader.rest().is_empty();
    if is_whole { Ok(()) } else { Err(attribute.malformed(None)) }
}
