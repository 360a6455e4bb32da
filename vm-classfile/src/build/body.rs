//! A method's assembled code.

use alloc::vec::Vec;

use super::attr::{AttrTable, EncodedAttr};
use super::count::count;
use crate::attribute::{Code, Handler};
use crate::encode::Put;
use crate::{PoolIndex, Result};

#[derive(Clone, Debug, Default)]
pub(super) struct Body {
    /// The name of the `Code` attribute, and its position among the method's attributes.
    pub name: PoolIndex,
    pub position: usize,
    /// A limit that is `None` is computed when the class is built.
    pub max_stack: Option<u16>,
    pub max_locals: Option<u16>,
    pub computes_frames: bool,
    pub bytecode: Vec<u8>,
    pub handlers: Vec<Handler>,
    pub attributes: AttrTable,
}

impl Body {
    pub fn of(code: &Code<'_>, name: PoolIndex, position: usize) -> Self {
        Self {
            name,
            position,
            max_stack: Some(code.max_stack() as u16),
            max_locals: Some(code.max_locals() as u16),
            computes_frames: false,
            bytecode: code.bytecode().into(),
            handlers: code.handlers().collect(),
            attributes: AttrTable::of(code.attributes()),
        }
    }

    pub fn encode(&self) -> Result<EncodedAttr> {
        let mut out = Vec::new();
        out.put((self.max_stack.unwrap_or(0), self.max_locals.unwrap_or(0)));
        out.put((self.bytecode.len() as u32, self.bytecode.as_slice()));
        out.put(count(self.handlers.len(), "handlers")?).put_all(self.handlers.iter().copied());
        self.attributes.write(&mut out)?;
        Ok(EncodedAttr::new(self.name, out))
    }
}
