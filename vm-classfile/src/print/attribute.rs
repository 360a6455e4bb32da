//! Attributes.

use alloc::format;
use core::fmt::{self, from_fn};

use super::printer::Printer;
use super::text::{escaped, joined};
use super::{declaration, flags};
use crate::attribute::{
    Attribute, AttributeValue, Attributes, BootstrapMethod, InnerClass, List, LocalVariable,
    MethodParameter, RecordComponent,
};
use crate::{JavaStr, PoolIndex};

/// Attributes that hold attributes are opened only where they belong, which bounds the recursion.
#[derive(Clone, Copy)]
pub(super) enum Owner {
    Class,
    Method { arguments: usize },
    Other,
}

impl Printer<'_> {
    /// Nothing is read beyond the position `end`.
    pub(super) fn attributes(
        &mut self,
        attributes: Attributes<'_>,
        end: usize,
        owner: Owner,
    ) -> fmt::Result {
        attributes.until(end).try_for_each(|attribute| match (owner, attribute.decode()) {
            (Owner::Method { arguments }, _) if attribute.name() == "Code" => {
                self.code(attribute, arguments)
            }
            (Owner::Class, Ok(AttributeValue::Record(components))) => {
                self.section("Record:", components, |p, it| p.component(it, attribute.end()))
            }
            (_, Ok(value)) => self.attribute(attribute, value),
            (_, Err(_)) => self.raw_attribute(attribute, "malformed"),
        })
    }

    fn attribute(&mut self, attribute: Attribute<'_>, value: AttributeValue<'_>) -> fmt::Result {
        use AttributeValue as V;
        let constants = self.constants;
        let heading = format!("{}:", constants.value(attribute.name_index()));
        match value {
            V::Unknown => self.foreign_attribute(attribute),
            V::Code(_) | V::Record(_) => self.raw_attribute(attribute, "misplaced"),
            V::Synthetic | V::Deprecated => self.line(format_args!("{heading} true")),
            V::Signature(index) => {
                self.explained(format_args!("{heading} {index}"), constants.value(index))
            }
            V::ModuleMainClass(index) => {
                self.explained(format_args!("{heading} {index}"), constants.dotted(index))
            }
            V::ConstantValue(index) | V::NestHost(index) => {
                self.line(format_args!("{heading} {}", constants.typed(index, PoolIndex(0))))
            }
            V::SourceFile(name) => {
                self.line(format_args!("{heading} \"{}\"", constants.value(name)))
            }
            V::SourceDebugExtension(text) => {
                let lines = text.as_bytes().split(|byte| b"\r\n".contains(byte));
                let lines = lines.filter(|line| !line.is_empty()).map(JavaStr::new);
                self.section(heading, lines, |p, line| p.line(format_args!("| {}", escaped(line))))
            }
            V::Exceptions(classes) => {
                let names = joined(classes.map(|class| constants.dotted(class)), ", ");
                self.section(heading, [names], |p, names| p.line(format_args!("throws {names}")))
            }
            V::NestMembers(classes) | V::PermittedSubclasses(classes) => {
                self.section(heading, classes, |p, class| p.line(constants.value(class)))
            }
            V::ModulePackages(packages) => {
                self.section(heading, packages, |p, it| p.explained(it, constants.dotted(it)))
            }
            V::LineNumberTable(rows) => self.section(heading, rows, |p, row| {
                p.line(format_args!("line {}: {}", row.line, row.start))
            }),
            V::LocalVariableTable(rows) | V::LocalVariableTypeTable(rows) => {
                self.section(heading, [rows], Self::variables)
            }
            V::StackMapTable(frames) => self.stack_map(frames),
            V::InnerClasses(rows) => self.section(heading, rows, Self::inner_class),
            V::EnclosingMethod(class, method) => self.enclosing_method(class, method),
            V::BootstrapMethods(rows) => {
                self.section(heading, rows.enumerate(), Self::bootstrap_method)
            }
            V::MethodParameters(rows) => self.section(heading, [rows], Self::parameters),
            V::RuntimeVisibleAnnotations(all) | V::RuntimeInvisibleAnnotations(all) => {
                self.section(heading, all.enumerate(), Self::annotation)
            }
            V::RuntimeVisibleParameterAnnotations(parameters)
            | V::RuntimeInvisibleParameterAnnotations(parameters) => {
                self.section(heading, parameters.enumerate(), |p, (n, all)| {
                    p.section(format_args!("parameter {n}:"), all.enumerate(), Self::annotation)
                })
            }
            V::RuntimeVisibleTypeAnnotations(all) | V::RuntimeInvisibleTypeAnnotations(all) => {
                self.section(heading, all.enumerate(), Self::type_annotation)
            }
            V::AnnotationDefault(value) => self.section(heading, [value], Self::default_value),
            V::Module(module) => self.section(heading, [module], Self::module),
        }
    }

    pub(super) fn raw_attribute(&mut self, attribute: Attribute<'_>, why: &str) -> fmt::Result {
        let (name, bytes) = (self.constants.value(attribute.name_index()), attribute.bytes());
        let heading = format_args!("{name}: length = 0x{:X} ({why} attribute)", bytes.len());
        self.section(heading, bytes.chunks(16), |printer, row| {
            let pairs = row.iter().map(|byte| from_fn(move |out| write!(out, "{byte:02X}")));
            printer.line(joined(pairs, " "))
        })
    }

    fn component(&mut self, component: RecordComponent<'_>, end: usize) -> fmt::Result {
        self.line(declaration::component(self.class, &component))?;
        self.indented(|printer| {
            printer.descriptor(component.descriptor)?;
            printer.attributes(component.attributes, end, Owner::Other)
        })
    }

    fn variables(&mut self, rows: List<'_, LocalVariable>) -> fmt::Result {
        self.line("Start  Length  Slot  Name   Signature")?;
        for LocalVariable { start, length, name, descriptor, slot } in rows {
            let name = format!("{}", self.constants.value(name));
            let descriptor = self.constants.value(descriptor);
            self.line(format_args!("{start:5} {length:7} {slot:5} {name:>5}   {descriptor}"))?;
        }
        Ok(())
    }

    fn parameters(&mut self, rows: List<'_, MethodParameter>) -> fmt::Result {
        self.line(format_args!("{:30} Flags", "Name"))?;
        for MethodParameter { name, flags } in rows {
            let name =
                name.map_or("<no name>".into(), |it| format!("{}", self.constants.value(it)));
            self.line(format!("{name:30} {}", flags::PARAMETER.modifiers(flags)).trim_end())?;
        }
        Ok(())
    }

    fn inner_class(&mut self, row: InnerClass) -> fmt::Result {
        let constants = self.constants;
        let class = |index| constants.typed(index, PoolIndex(0));
        let mut indices =
            format!("{}", flags::INNER_CLASS.modifiers(flags::as_declared(row.flags)));
        let mut names = format!("{}", class(row.class));
        if let Some(name) = row.simple_name {
            indices += &format!("{name}= ");
            names = format!("{}={names}", constants.value(name));
        }
        indices += &format!("{}", row.class);
        if let Some(outer) = row.outer_class {
            indices += &format!(" of {outer}");
            names += &format!(" of {}", class(outer));
        }
        self.explained(indices + ";", names)
    }

    fn enclosing_method(&mut self, class: PoolIndex, method: Option<PoolIndex>) -> fmt::Result {
        let indices = format!("EnclosingMethod: {class}.{}", method.unwrap_or_default());
        let class = self.constants.dotted(class);
        match method.and_then(|method| self.constants.0.name_and_type(method).ok()) {
            Some((name, _)) => self.explained(indices, format_args!("{class}.{}", escaped(name))),
            None => self.explained(indices, class),
        }
    }

    fn bootstrap_method(&mut self, (position, row): (usize, BootstrapMethod<'_>)) -> fmt::Result {
        let constants = self.constants;
        self.line(format_args!("{position}: {} {}", row.method, constants.value(row.method)))?;
        self.indented(|printer| {
            printer.section("Method arguments:", row.arguments, |printer, argument| {
                printer.line(format_args!("{argument} {}", constants.value(argument)))
            })
        })
    }
}
