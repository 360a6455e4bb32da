//! The rows of the constant pool.

use alloc::format;
use core::fmt::{self};

use super::printer::Printer;
use crate::pool::Constant;

impl Printer<'_> {
    pub(super) fn pool(&mut self) -> fmt::Result {
        let constants = self.constants;
        let width = format!("#{}", constants.0.count()).len();
        self.section("Constant pool:", constants.0.iter(), |printer, (index, constant)| {
            use Constant as C;
            let tag = constants.0.tag(index).map(|tag| format!("{tag:?}")).unwrap_or_default();
            let head = format!("{:>width$} = {tag:18}", format!("{index}"));
            let parts = match constant {
                C::Utf8(_) | C::Integer(_) | C::Float(_) | C::Long(_) | C::Double(_) => {
                    return printer.line(format_args!("{head} {}", constants.value(index)));
                }
                C::Class { name: text }
                | C::Module { name: text }
                | C::Package { name: text }
                | C::String { text }
                | C::MethodType { descriptor: text } => format!("{text}"),
                C::Fieldref { class, name_and_type }
                | C::Methodref { class, name_and_type }
                | C::InterfaceMethodref { class, name_and_type } => {
                    format!("{class}.{name_and_type}")
                }
                C::NameAndType { name, descriptor } => format!("{name}:{descriptor}"),
                C::MethodHandle { kind, member } => format!("{kind}:{member}"),
                C::Dynamic { bootstrap_method, name_and_type }
                | C::InvokeDynamic { bootstrap_method, name_and_type } => {
                    format!("#{bootstrap_method}:{name_and_type}")
                }
            };
            printer.explained(format_args!("{head} {parts:14}"), constants.value(index))
        })
    }
}
