//! The instructions that make and use arrays.

use super::{Driver, Machine};
use crate::descriptor::Primitive;
use crate::error::ensure;
use crate::flaw::CodeFlaw::*;
use crate::flaw::{Operand, Wanted};
use crate::verify::context::Context;
use crate::verify::ty::Type;
use crate::{Error, PoolIndex, Result};

impl<D: Driver> Machine<'_, D> {
    /// `element` is `OBJECT` for any reference, and `BYTE` for booleans too.
    #[inline(always)]
    pub(super) fn array_load(&mut self, element: Type) -> Result<()> {
        let array = self.pop_array_and_index(element)?;
        self.push_value(match element {
            Type::OBJECT if array == Type::NULL => Type::NULL,
            Type::OBJECT => array.component(),
            _ => on_stack(element),
        })
    }

    /// Whether a reference suits its array is checked when the instruction runs.
    #[inline(always)]
    pub(super) fn array_store(&mut self, element: Type) -> Result<()> {
        // Tables of strings are filled by thousands of these.
        if element == Type::OBJECT
            && let [.., array, Type::INT, value] = *self.frame.operands()
            && array.is_array_of_references()
            && value.is_reference()
        {
            self.frame.depth -= 3;
            return Ok(());
        }
        match element {
            Type::OBJECT => _ = self.pop_if(Wanted::Initialized, Type::is_reference)?,
            _ => self.pop_primitive(on_stack(element))?,
        }
        self.pop_array_and_index(element).map(drop)
    }

    #[inline(always)]
    fn pop_array_and_index(&mut self, element: Type) -> Result<Type> {
        self.pop_exactly(Type::INT)?;
        let array = self.pop()?;
        let fits = array == Type::NULL
            || array.is_array()
                && match element {
                    Type::OBJECT => array.component().is_reference(),
                    Type::BYTE => matches!(array.component(), Type::BYTE | Type::BOOLEAN),
                    _ => array.component() == element,
                };
        if fits {
            Ok(array)
        } else {
            Err(self.mismatch(Operand::Array, element.with_dimensions(1), array))
        }
    }

    pub(super) fn array_length(&mut self) -> Result<()> {
        self.pop_if(Wanted::Array, |ty| ty.is_array() || ty == Type::NULL)?;
        self.push(Type::INT)
    }

    pub(super) fn new_primitive_array(&mut self, operand: u8) -> Result<()> {
        self.new_array(primitive_array_type(operand)?, 1)
    }

    #[inline(always)]
    pub(super) fn new_reference_array(&mut self, component: PoolIndex) -> Result<()> {
        let array = reference_array_type(&mut self.cx, component)?;
        self.new_array(array, 1)
    }

    pub(super) fn new_nested_array(&mut self, class: PoolIndex, lengths: u8) -> Result<()> {
        let array = nested_array_type(&mut self.cx, class, lengths)?;
        self.new_array(array, lengths)
    }

    #[inline(always)]
    fn new_array(&mut self, array: Type, lengths: u8) -> Result<()> {
        (0..lengths).try_for_each(|_| self.pop_exactly(Type::INT))?;
        self.push(array)
    }
}

fn on_stack(element: Type) -> Type {
    if matches!(element, Type::BYTE | Type::CHAR | Type::SHORT) { Type::INT } else { element }
}

/// What `newarray` makes.
pub(in crate::verify) fn primitive_array_type(operand: u8) -> Result<Type> {
    let primitive = Primitive::from_array_type(operand);
    let element = primitive.ok_or_else(|| Error::from(NoPrimitive(operand)))?;
    Ok(Type::element_of(element).with_dimensions(1))
}

/// What `anewarray` makes.
#[inline(always)]
pub(in crate::verify) fn reference_array_type(
    cx: &mut Context<'_>,
    component: PoolIndex,
) -> Result<Type> {
    let component = cx.class_type(component)?;
    ensure!(component.dimensions() < Type::MAX_DIMENSIONS, TooManyDimensions);
    Ok(component.with_dimensions(component.dimensions() + 1))
}

/// What `multianewarray` makes.
pub(in crate::verify) fn nested_array_type(
    cx: &mut Context<'_>,
    class: PoolIndex,
    lengths: u8,
) -> Result<Type> {
    let array = cx.class_type(class)?;
    let dimensions = array.dimensions();
    let fits = (1..=dimensions).contains(&lengths.into());
    ensure!(fits, Lengths(lengths, dimensions, cx.type_name(array)));
    Ok(array)
}
