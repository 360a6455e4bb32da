//! The header and the members.

use core::fmt;

use super::attribute::Owner;
use super::printer::Printer;
use super::{declaration, flags};
use crate::descriptor::MethodDescriptor;
use crate::{AccessFlags, Field, Method, PoolIndex};

impl Printer<'_> {
    pub(super) fn class(&mut self) -> fmt::Result {
        let class = self.class;
        if class.pool().count() == 0 {
            return Ok(());
        }
        let ends_in_pool = class.this_class() == PoolIndex(0)
            && class.raw_flags() == AccessFlags::NONE
            && class.fields().len() + class.methods().len() + class.attributes().len() == 0;
        if ends_in_pool {
            self.version()?;
            return self.pool();
        }
        self.line(declaration::class(class))?;
        self.indented(|printer| printer.version().and_then(|()| printer.header()))?;
        self.pool()?;
        self.line("{")?;
        let mut gap = "";
        self.indented(|printer| {
            for field in class.fields() {
                printer.out.write_str(core::mem::replace(&mut gap, "\n"))?;
                printer.field(field)?;
            }
            for method in class.methods() {
                printer.out.write_str(core::mem::replace(&mut gap, "\n"))?;
                printer.method(method)?;
            }
            Ok(())
        })?;
        self.line("}")?;
        self.attributes(class.attributes(), class.bytes().len(), Owner::Class)
    }

    fn version(&mut self) -> fmt::Result {
        self.line(format_args!("minor version: {}", self.class.version().minor))?;
        self.line(format_args!("major version: {}", self.class.version().major))
    }

    fn header(&mut self) -> fmt::Result {
        let (class, constants) = (self.class, self.constants);
        self.line(flags::CLASS.line(class.raw_flags()))?;
        let this = class.this_class();
        self.explained(format_args!("this_class: {this}"), constants.value(this))?;
        match class.superclass() {
            Some(index) => {
                self.explained(format_args!("super_class: {index}"), constants.value(index))?;
            }
            None => self.line("super_class: #0")?,
        }
        self.line(format_args!(
            "interfaces: {}, fields: {}, methods: {}, attributes: {}",
            class.interfaces().len(),
            class.fields().len(),
            class.methods().len(),
            class.attributes().len(),
        ))
    }

    fn field(&mut self, field: Field<'_>) -> fmt::Result {
        self.line(declaration::field(field))?;
        self.indented(|printer| {
            printer.descriptor(field.descriptor_index())?;
            printer.line(flags::FIELD.line(field.flags()))?;
            printer.attributes(field.attributes(), printer.class.bytes().len(), Owner::Other)
        })
    }

    fn method(&mut self, method: Method<'_>) -> fmt::Result {
        self.line(declaration::method(method))?;
        self.indented(|printer| {
            printer.descriptor(method.descriptor_index())?;
            printer.line(flags::METHOD.line(method.raw_flags()))?;
            let parameters = MethodDescriptor::parse(method.descriptor())
                .map_or(0, |descriptor| descriptor.parameters().count());
            let arguments = parameters + usize::from(!method.flags().is_static());
            let end = printer.class.bytes().len();
            printer.attributes(method.attributes(), end, Owner::Method { arguments })
        })
    }

    pub(super) fn descriptor(&mut self, descriptor: PoolIndex) -> fmt::Result {
        self.line(format_args!("descriptor: {}", self.constants.value(descriptor)))
    }
}
