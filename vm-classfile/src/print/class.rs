//! The header and the members.

use core::fmt::{self, Display, from_fn};

use super::attribute::Owner;
use super::text::{described_type, dotted, escaped, joined, source_type};
use super::{Printer, flags};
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
        self.line(self.declaration())?;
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
        let modifiers = flags::FIELD.modifiers(field.flags());
        let (of_type, name) = (described_type(field.descriptor()), escaped(field.name()));
        self.line(format_args!("{modifiers}{of_type} {name};"))?;
        self.indented(|printer| {
            printer.descriptor(field.descriptor_index())?;
            printer.line(flags::FIELD.line(field.flags()))?;
            printer.attributes(field.attributes(), printer.class.bytes().len(), Owner::Other)
        })
    }

    fn method(&mut self, method: Method<'_>) -> fmt::Result {
        let modifiers = flags::METHOD.modifiers(method.raw_flags());
        self.line(format_args!("{modifiers}{};", method_head(method)))?;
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

impl<'a> Printer<'a> {
    fn declaration(&self) -> impl Display + use<'a> {
        let (class, constants) = (self.class, self.constants);
        from_fn(move |out| {
            let is_interface = class.raw_flags().is_interface();
            let modifiers = flags::CLASS.modifiers(flags::as_declared(class.raw_flags()));
            let kind = if is_interface { "interface" } else { "class" };
            write!(out, "{modifiers}{kind} {}", constants.dotted(class.this_class()))?;
            if let Some(superclass) = class.superclass_name()
                && superclass != "java/lang/Object"
            {
                write!(out, " extends {}", dotted(superclass))?;
            }
            if !class.interfaces().is_empty() {
                let relation = if is_interface { "extends" } else { "implements" };
                let names = class.interfaces().map(|interface| constants.dotted(interface));
                write!(out, " {relation} {}", joined(names, ", "))?;
            }
            Ok(())
        })
    }
}

fn method_head(method: Method<'_>) -> impl Display {
    from_fn(move |out| {
        let name = escaped(method.name());
        let Ok(descriptor) = MethodDescriptor::parse(method.descriptor()) else {
            return name.fmt(out);
        };
        match descriptor.result() {
            None if method.is_class_initializer() => return out.write_str("{}"),
            None if method.is_constructor() => dotted(method.class().name()).fmt(out),
            None => write!(out, "void {name}"),
            Some(result) => write!(out, "{} {name}", source_type(result)),
        }?;
        write!(out, "({})", joined(descriptor.parameters().map(source_type), ", "))
    })
}
