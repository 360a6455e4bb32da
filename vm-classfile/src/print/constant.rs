//! Constants, as values.

use core::fmt::{self, Display, from_fn};

use super::text::{dotted, escaped, float, name};
use crate::pool::{Constant, HandleKind, MemberRef, Pool, Tag};
use crate::{JavaStr, PoolIndex, Result};

/// Follows indices. One that leads nowhere shows as `<invalid #7>`.
#[derive(Clone, Copy)]
pub(super) struct Constants<'a>(pub Pool<'a>);

impl<'a> Constants<'a> {
    /// A constant of any kind, with its indices followed.
    pub fn value(self, index: PoolIndex) -> impl Display + use<'a> {
        from_fn(move |out| self.write_value(out, index).unwrap_or_else(|_| invalid(out, index)))
    }

    /// A value after the word for its kind. A member of the class `within` goes without its class.
    pub fn typed(self, index: PoolIndex, within: PoolIndex) -> impl Display + use<'a> {
        from_fn(move |out| {
            let Some(tag) = self.0.tag(index) else { return invalid(out, index) };
            match tag {
                Tag::Integer => out.write_str("int"),
                Tag::Float => out.write_str("float"),
                Tag::Long => out.write_str("long"),
                Tag::Double => out.write_str("double"),
                Tag::Class => out.write_str("class"),
                Tag::Fieldref => out.write_str("Field"),
                Tag::Methodref => out.write_str("Method"),
                Tag::InterfaceMethodref => out.write_str("InterfaceMethod"),
                other => write!(out, "{other:?}"),
            }?;
            match self.0.member(index) {
                Ok(member) if member.class_index == within => {
                    write!(out, " {}", name_and_type(member.name, member.descriptor))
                }
                _ => write!(out, " {}", self.value(index)),
            }
        })
    }

    /// The name of a class or a package, as Java source spells it.
    pub fn dotted(self, index: PoolIndex) -> impl Display + use<'a> {
        from_fn(move |out| match self.0.class_name(index).or(self.0.package_name(index)) {
            Ok(name) => dotted(name).fmt(out),
            Err(_) => invalid(out, index),
        })
    }

    /// The outer error is that of an index, and comes before any output.
    fn write_value(self, out: &mut fmt::Formatter<'_>, index: PoolIndex) -> Result<fmt::Result> {
        use Constant as C;
        let pool = self.0;
        Ok(match pool.get(index)? {
            C::Utf8(text) => escaped(text).fmt(out),
            C::Integer(value) => write!(out, "{value}"),
            C::Float(value) => write!(out, "{}f", float(value)),
            C::Long(value) => write!(out, "{value}l"),
            C::Double(value) => write!(out, "{}d", float(value)),
            C::Class { name: text } | C::Module { name: text } | C::Package { name: text } => {
                name(pool.utf8(text)?).fmt(out)
            }
            C::String { text } | C::MethodType { descriptor: text } => {
                escaped(pool.utf8(text)?).fmt(out)
            }
            C::Fieldref { .. } | C::Methodref { .. } | C::InterfaceMethodref { .. } => {
                member(pool.member(index)?).fmt(out)
            }
            C::NameAndType { name, descriptor } => {
                name_and_type(pool.utf8(name)?, pool.utf8(descriptor)?).fmt(out)
            }
            C::MethodHandle { .. } => {
                let (kind, target) = pool.method_handle(index)?;
                write!(out, "REF_{} {}", handle_name(kind), member(target))
            }
            C::Dynamic { .. } | C::InvokeDynamic { .. } => {
                let site = pool.dynamic(index)?;
                let named = name_and_type(site.name, site.descriptor);
                write!(out, "#{}:{named}", site.bootstrap_method)
            }
        })
    }
}

fn invalid(out: &mut fmt::Formatter<'_>, index: PoolIndex) -> fmt::Result {
    write!(out, "<invalid {index}>")
}

fn name_and_type(member: JavaStr<'_>, descriptor: JavaStr<'_>) -> impl Display {
    from_fn(move |out| write!(out, "{}:{}", name(member), escaped(descriptor)))
}

fn member(member: MemberRef<'_>) -> impl Display {
    from_fn(move |out| {
        write!(out, "{}.{}", name(member.class), name_and_type(member.name, member.descriptor))
    })
}

fn handle_name(kind: HandleKind) -> &'static str {
    match kind {
        HandleKind::GetField => "getField",
        HandleKind::GetStatic => "getStatic",
        HandleKind::PutField => "putField",
        HandleKind::PutStatic => "putStatic",
        HandleKind::InvokeVirtual => "invokeVirtual",
        HandleKind::InvokeStatic => "invokeStatic",
        HandleKind::InvokeSpecial => "invokeSpecial",
        HandleKind::NewInvokeSpecial => "newInvokeSpecial",
        HandleKind::InvokeInterface => "invokeInterface",
    }
}
