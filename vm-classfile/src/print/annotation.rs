//! Annotations. Each is shown twice: by its indices, and as source.

use core::fmt::{self, Display, from_fn};

use super::constant::Constants;
use super::printer::Printer;
use super::text::{described_type, escaped, joined};
use crate::attribute::{Annotation, AnnotationTarget, ElementValue, TypeAnnotation, TypePathStep};
use crate::descriptor::Primitive;
use crate::pool::Constant;
use crate::{JavaString, PoolIndex};

impl Printer<'_> {
    pub(super) fn annotation(&mut self, (position, it): (usize, Annotation<'_>)) -> fmt::Result {
        let source = Source(self.constants, ElementValue::Annotation(it.clone()));
        self.section(format_args!("{position}: {}", indices(&it)), [source], Self::line)
    }

    pub(super) fn type_annotation(
        &mut self,
        (position, it): (usize, TypeAnnotation<'_>),
    ) -> fmt::Result {
        let source = Source(self.constants, ElementValue::Annotation(it.annotation.clone()));
        let heading = format_args!("{position}: {}: {}", indices(&it.annotation), target(&it));
        self.section(heading, [source], Self::line)
    }

    pub(super) fn default_value(&mut self, value: ElementValue<'_>) -> fmt::Result {
        let source = Source(self.constants, value.clone());
        self.section(format_args!("default_value: {}", Indices(value)), [source], Self::line)
    }
}

/// `#7(#8=s#9)`
fn indices(annotation: &Annotation<'_>) -> impl Display {
    let pairs = annotation.elements.clone().map(|pair| {
        from_fn(move |out| write!(out, "{}={}", pair.name, Indices(pair.value.clone())))
    });
    from_fn(move |out| write!(out, "{}({})", annotation.descriptor, joined(pairs.clone(), ",")))
}

struct Indices<'a>(ElementValue<'a>);

impl Display for Indices<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            ElementValue::Primitive(of, value) => {
                write!(out, "{}{value}", char::from(of.descriptor()))
            }
            ElementValue::String(text) => write!(out, "s{text}"),
            ElementValue::Enum { descriptor, name } => write!(out, "e{descriptor}.{name}"),
            ElementValue::Class(descriptor) => write!(out, "c{descriptor}"),
            ElementValue::Annotation(annotation) => write!(out, "@{}", indices(annotation)),
            ElementValue::Array(values) => {
                write!(out, "[{}]", joined(values.clone().map(Indices), ","))
            }
        }
    }
}

/// `@java.lang.Deprecated(since="9")`
struct Source<'a>(Constants<'a>, ElementValue<'a>);

impl Display for Source<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let constants = self.0;
        match self.1.clone() {
            ElementValue::Primitive(of, value) => primitive(out, constants, of, value),
            ElementValue::String(text) => write!(out, "\"{}\"", constants.value(text)),
            ElementValue::Enum { descriptor, name } => {
                write!(out, "{}.{}", constants.value(descriptor), constants.value(name))
            }
            ElementValue::Class(descriptor) => write!(out, "class {}", constants.value(descriptor)),
            ElementValue::Array(values) => {
                write!(out, "[{}]", joined(values.map(|value| Source(constants, value)), ", "))
            }
            ElementValue::Annotation(Annotation { descriptor, elements }) => {
                write!(out, "@{}", described_type(constants.0.text(descriptor)))?;
                if elements.is_empty() {
                    return Ok(());
                }
                let pairs = elements.map(|pair| {
                    let (name, value) = (constants.value(pair.name), Source(constants, pair.value));
                    from_fn(move |out| write!(out, "{name}={value}"))
                });
                write!(out, "({})", joined(pairs, ", "))
            }
        }
    }
}

fn primitive(
    out: &mut fmt::Formatter<'_>,
    constants: Constants<'_>,
    of: Primitive,
    index: PoolIndex,
) -> fmt::Result {
    match (of, constants.0.get(index)) {
        (Primitive::Boolean, Ok(Constant::Integer(value))) => write!(out, "{}", value != 0),
        (Primitive::Char, Ok(Constant::Integer(unit))) => {
            write!(out, "'{}'", escaped(JavaString::from_utf16([unit as u16]).as_java_str()))
        }
        (Primitive::Byte | Primitive::Short, _) => {
            write!(out, "({}) {}", of.name(), constants.value(index))
        }
        _ => constants.value(index).fmt(out),
    }
}

/// `METHOD_FORMAL_PARAMETER, param_index=0, location=[ARRAY]`
fn target(annotation: &TypeAnnotation<'_>) -> impl Display {
    use AnnotationTarget as Target;
    from_fn(move |out| {
        out.write_str(target_name(annotation.target_type))?;
        match annotation.target.clone() {
            Target::Empty => Ok(()),
            Target::TypeParameter(n) | Target::FormalParameter(n) => {
                write!(out, ", param_index={n}")
            }
            Target::Supertype(n) | Target::Throws(n) => write!(out, ", type_index={n}"),
            Target::TypeParameterBound { parameter, bound } => {
                write!(out, ", param_index={parameter}, bound_index={bound}")
            }
            Target::LocalVariable(ranges) => {
                let ranges = ranges.map(|range| {
                    let (start, length, slot) = (range.start, range.length, range.slot);
                    from_fn(move |out| {
                        write!(out, "start_pc={start}, length={length}, index={slot}")
                    })
                });
                write!(out, ", {{{}}}", joined(ranges, "; "))
            }
            Target::Catch(n) => write!(out, ", exception_index={n}"),
            Target::Offset(offset) => write!(out, ", offset={offset}"),
            Target::TypeArgument { offset, argument } => {
                write!(out, ", offset={offset}, type_index={argument}")
            }
        }?;
        if annotation.path.is_empty() {
            return Ok(());
        }
        write!(out, ", location=[{}]", joined(annotation.path.clone().map(path_step), ", "))
    })
}

fn path_step(step: TypePathStep) -> impl Display {
    from_fn(move |out| match step.kind {
        0 => out.write_str("ARRAY"),
        1 => out.write_str("INNER_TYPE"),
        2 => out.write_str("WILDCARD"),
        3 => write!(out, "TYPE_ARGUMENT({})", step.argument),
        other => write!(out, "<invalid {other}>"),
    })
}

fn target_name(target_type: u8) -> &'static str {
    match target_type {
        0x00 => "CLASS_TYPE_PARAMETER",
        0x01 => "METHOD_TYPE_PARAMETER",
        0x10 => "CLASS_EXTENDS",
        0x11 => "CLASS_TYPE_PARAMETER_BOUND",
        0x12 => "METHOD_TYPE_PARAMETER_BOUND",
        0x13 => "FIELD",
        0x14 => "METHOD_RETURN",
        0x15 => "METHOD_RECEIVER",
        0x16 => "METHOD_FORMAL_PARAMETER",
        0x17 => "THROWS",
        0x40 => "LOCAL_VARIABLE",
        0x41 => "RESOURCE_VARIABLE",
        0x42 => "EXCEPTION_PARAMETER",
        0x43 => "INSTANCEOF",
        0x44 => "NEW",
        0x45 => "CONSTRUCTOR_REFERENCE",
        0x46 => "METHOD_REFERENCE",
        0x47 => "CAST",
        0x48 => "CONSTRUCTOR_INVOCATION_TYPE_ARGUMENT",
        0x49 => "METHOD_INVOCATION_TYPE_ARGUMENT",
        0x4a => "CONSTRUCTOR_REFERENCE_TYPE_ARGUMENT",
        0x4b => "METHOD_REFERENCE_TYPE_ARGUMENT",
        _ => "UNKNOWN",
    }
}
