//! Module declarations, and the attributes that the JDK's tools add beyond the JVMS.

use alloc::format;
use alloc::vec::Vec;
use core::fmt::{self, from_fn};

use super::flags::{self, FlagNames};
use super::printer::Printer;
use super::text::joined;
use crate::attribute::{Attribute, List, Module, PackageGrant};
use crate::reader::Reader;
use crate::{AccessFlags, PoolIndex};

impl Printer<'_> {
    pub(super) fn module(&mut self, module: Module<'_>) -> fmt::Result {
        self.directive(module.name, module.flags, flags::MODULE, "")?;
        self.module_version(module.version)?;
        self.counted("requires", module.requires, |printer, requires| {
            printer.directive(requires.module, requires.flags, flags::REQUIRES, "")?;
            printer.module_version(requires.version)
        })?;
        self.counted("exports", module.exports, Self::grant)?;
        self.counted("opens", module.opens, Self::grant)?;
        self.counted("uses", module.uses, |p, it| p.explained(it, p.constants.value(it)))?;
        self.counted("provides", module.provides, |printer, provides| {
            let (service, count) = (printer.constants.value(provides.service), provides.with.len());
            printer.explained(provides.service, format_args!("{service} with ... {count}"))?;
            printer.continuation("with", provides.with)
        })
    }

    /// An attribute that the JVMS does not define.
    pub(super) fn foreign_attribute(&mut self, attribute: Attribute<'_>) -> fmt::Result {
        let name = attribute.name();
        match (name.as_bytes(), attribute.bytes()) {
            (b"ModuleTarget", &[high, low]) => {
                let platform = PoolIndex(u16::from_be_bytes([high, low]));
                self.section("ModuleTarget:", [platform], |p, it| {
                    p.explained(format_args!("target_platform: {it}"), p.constants.value(it))
                })
            }
            (b"SourceID" | b"CompilationID", &[high, low]) => {
                let index = PoolIndex(u16::from_be_bytes([high, low]));
                self.explained(format_args!("{name}: {index}"), self.constants.value(index))
            }
            (b"ModuleResolution", &[high, low]) => {
                let bits = u16::from_be_bytes([high, low]);
                let set = (0..).zip(RESOLUTION_FLAGS).filter(|(bit, _)| bits >> bit & 1 == 1);
                self.explained(format_args!("{name}: {bits:x}"), joined(set.map(|it| it.1), " "))
            }
            (b"ModuleHashes", bytes) if let Some(hashes) = ModuleHashes::read(bytes) => {
                self.section("ModuleHashes:", [hashes], Self::module_hashes)
            }
            _ => self.raw_attribute(attribute, "unknown"),
        }
    }

    fn module_hashes(&mut self, hashes: ModuleHashes<'_>) -> fmt::Result {
        let algorithm = self.constants.value(hashes.algorithm);
        self.explained(format_args!("algorithm: {}", hashes.algorithm), algorithm)?;
        self.counted("hashes", hashes.rows.into_iter(), |printer, (module, hash)| {
            printer.explained(module, printer.constants.value(module))?;
            printer.line(format_args!("hash_length: {}", hash.len()))?;
            let digits = hash.map(|byte| from_fn(move |out| write!(out, "{byte:02x}")));
            printer.line(format_args!("hash: [{}]", joined(digits, "")))
        })
    }

    fn counted<T>(
        &mut self,
        what: &str,
        rows: impl ExactSizeIterator<Item = T>,
        print: impl FnMut(&mut Self, T) -> fmt::Result,
    ) -> fmt::Result {
        self.section(format!("{:<39} // {what}", rows.len()), rows, print)
    }

    fn directive(
        &mut self,
        subject: PoolIndex,
        flags: AccessFlags,
        names: FlagNames,
        suffix: &str,
    ) -> fmt::Result {
        let mut comment = format!("{}", self.constants.value(subject));
        comment.extend(names.names(flags).flat_map(|name| [" ", name]));
        self.explained(format_args!("{subject},{:x}", flags.0), comment + suffix)
    }

    fn module_version(&mut self, version: Option<PoolIndex>) -> fmt::Result {
        match version {
            Some(version) => self.explained(version, self.constants.value(version)),
            None => self.line("#0"),
        }
    }

    fn grant(&mut self, grant: PackageGrant<'_>) -> fmt::Result {
        let suffix = (!grant.to.is_empty()).then(|| format!(" to ... {}", grant.to.len()));
        self.directive(grant.package, grant.flags, flags::GRANT, &suffix.unwrap_or_default())?;
        self.continuation("to", grant.to)
    }

    fn continuation(&mut self, word: &str, mut rows: List<'_, PoolIndex>) -> fmt::Result {
        let constants = self.constants;
        self.indented(|printer| {
            rows.try_for_each(|row| {
                printer.explained(row, format_args!("... {word} {}", constants.value(row)))
            })
        })
    }
}

/// The flags of `ModuleResolution`, from the lowest bit.
const RESOLUTION_FLAGS: [&str; 4] = [
    "DO_NOT_RESOLVE_BY_DEFAULT",
    "WARN_DEPRECATED",
    "WARN_DEPRECATED_FOR_REMOVAL",
    "WARN_INCUBATING",
];

struct ModuleHashes<'a> {
    algorithm: PoolIndex,
    rows: Vec<(PoolIndex, List<'a, u8>)>,
}

impl<'a> ModuleHashes<'a> {
    fn read(bytes: &'a [u8]) -> Option<Self> {
        let mut reader = Reader::new(bytes);
        let (algorithm, count) = (reader.read()?, reader.u16()?);
        let rows = (0..count).map(|_| reader.read().zip(reader.read())).collect::<Option<_>>()?;
        reader.rest().is_empty().then_some(Self { algorithm, rows })
    }
}
