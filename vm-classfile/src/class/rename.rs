//! A class under another name, as a hidden class needs.

use alloc::vec::Vec;

use super::file::ClassFile;
use crate::error::error;
use crate::pool::Constant;
use crate::{JavaStr, Result};

const POOL_COUNT: usize = 8;
const UTF8_TAG: u8 = 1;

impl ClassFile<'_> {
    /// The bytes with another name in [`this_class`](Self::this_class). Descriptors and other
    /// constants keep the old one, which so comes to mean another class.
    ///
    /// ```
    /// # use vm_classfile::{AccessFlags, ClassFile, JavaStr, build::ClassBuilder};
    /// let bytes = ClassBuilder::new("Node").field(AccessFlags::PUBLIC, "next", "LNode;").build()?;
    /// let bytes = ClassFile::parse(&bytes)?.renamed(JavaStr::new(b"Node+1"))?;
    ///
    /// let class = ClassFile::parse(&bytes)?;
    /// assert_eq!(class.name(), "Node+1");
    /// assert_eq!(class.field(0).unwrap().descriptor(), "LNode;");
    /// # Ok::<(), vm_classfile::Error>(())
    /// ```
    pub fn renamed(&self, name: JavaStr<'_>) -> Result<Vec<u8>> {
        let (pool, bytes) = (self.pool(), self.bytes());
        pool.class_name(self.this_class())?;
        let [Ok(count), Ok(length)] = [pool.count() + 1, name.len()].map(u16::try_from) else {
            return Err(error!(ClassFormat, "{} has no room for another name", self.name()));
        };
        let (mut end, mut own) = (POOL_COUNT + 2, 0);
        for (index, constant) in pool.iter() {
            if index == self.this_class() {
                own = end + 1;
            }
            end += 1 + size(constant);
        }
        let parts =
            [&bytes[..end], &[UTF8_TAG], &length.to_be_bytes(), name.as_bytes(), &bytes[end..]];
        let mut renamed = parts.concat();
        for (at, value) in [(POOL_COUNT, count), (own, count - 1)] {
            renamed[at..at + 2].copy_from_slice(&value.to_be_bytes());
        }
        Ok(renamed)
    }
}

/// In the file, without its tag.
fn size(constant: Constant<'_>) -> usize {
    use Constant::*;
    match constant {
        Utf8(text) => 2 + text.len(),
        Class { .. } | String { .. } | MethodType { .. } | Module { .. } | Package { .. } => 2,
        MethodHandle { .. } => 3,
        Long(_) | Double(_) => 8,
        _ => 4,
    }
}
