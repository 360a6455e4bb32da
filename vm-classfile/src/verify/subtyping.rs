//! Assignability and merging. Each loads the classes that HotSpot loads, in its order, so that the
//! same dependency counts as missing.

use super::context::Context;
use super::ty::Type;
use crate::Result;

/// Why type inference combines two types.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Purpose {
    /// To learn whether the first may stand for the second: then the second comes back.
    Assign,
    Merge,
}

impl Context<'_> {
    /// The rule of type checking (JVMS 4.10.1.2).
    #[inline]
    pub fn is_assignable(&mut self, from: Type, to: Type) -> Result<bool> {
        if from == to || to == Type::TOP {
            return Ok(true);
        }
        self.is_assignable_reference(from, to)
    }

    #[inline(never)]
    fn is_assignable_reference(&mut self, mut from: Type, mut to: Type) -> Result<bool> {
        if from == Type::NULL {
            return Ok(to.is_reference());
        }
        while from.is_array() && to.is_array() {
            (from, to) = (from.component(), to.component());
        }
        let Some(class) = to.class_name().filter(|_| from.is_reference()) else { return Ok(false) };
        if to == Type::OBJECT {
            return Ok(true);
        }
        let names = &mut self.memory.names;
        match (self.oracle.is_interface(names, class)?, from.class_name()) {
            // Whether an object has an interface is checked when it is used.
            (true, Some(_)) => Ok(true),
            (false, Some(sub)) => self.oracle.is_subclass(names, sub, class),
            (_, None) => Ok(to.is_array_interface()),
        }
    }

    /// The rule of type inference (JVMS 4.10.2.2).
    #[inline]
    pub fn is_assignable_by_inference(&mut self, from: Type, to: Type) -> Result<bool> {
        Ok(from == to || self.combine(from, to, Purpose::Assign)? == to)
    }

    /// What a slot holds where two paths meet; `TOP` if nothing fits both.
    #[inline]
    pub fn merge(&mut self, a: Type, b: Type) -> Result<Type> {
        if a == b { Ok(a) } else { self.combine(a, b, Purpose::Merge) }
    }

    fn combine(&mut self, a: Type, b: Type, purpose: Purpose) -> Result<Type> {
        if !a.is_reference() || !b.is_reference() {
            Ok(Type::TOP)
        } else if a == Type::NULL || b == Type::OBJECT {
            Ok(b)
        } else if b == Type::NULL {
            Ok(a)
        } else if !a.is_array() && !b.is_array() {
            self.combine_classes(a, b, purpose)
        } else if let Some(interface) = [b, a].into_iter().find(|ty| ty.is_array_interface()) {
            Ok(interface)
        } else {
            self.combine_arrays(without_primitives(a), without_primitives(b), purpose)
        }
    }

    fn combine_arrays(&mut self, a: Type, b: Type, purpose: Purpose) -> Result<Type> {
        if a.dimensions() == b.dimensions() {
            let element = self.combine_classes(a.element(), b.element(), purpose)?;
            return Ok(element.with_dimensions(a.dimensions()));
        }
        let flatter = if a.dimensions() < b.dimensions() { a } else { b };
        if flatter.element().is_array_interface() {
            Ok(flatter)
        } else {
            Ok(Type::OBJECT.with_dimensions(flatter.dimensions()))
        }
    }

    fn combine_classes(&mut self, a: Type, b: Type, purpose: Purpose) -> Result<Type> {
        let (Some(a_name), Some(b_name)) = (a.class_name(), b.class_name()) else {
            return Ok(Type::TOP);
        };
        if a == b || b == Type::OBJECT {
            return Ok(b);
        }
        let (oracle, names) = (&mut *self.oracle, &mut self.memory.names);
        match purpose {
            Purpose::Assign => {
                let fits = oracle.is_interface(names, b_name)?
                    || a != Type::OBJECT && oracle.is_subclass(names, a_name, b_name)?;
                Ok(if fits { b } else { Type::OBJECT })
            }
            Purpose::Merge => {
                let unrelated = a == Type::OBJECT
                    || oracle.is_interface(names, b_name)?
                    || oracle.is_interface(names, a_name)?;
                if unrelated {
                    Ok(Type::OBJECT)
                } else {
                    oracle.common_superclass(names, b_name, a_name)
                }
            }
        }
    }
}

/// Treats an array of primitives as the object that it is: `int[][]` becomes `Object[]`.
fn without_primitives(ty: Type) -> Type {
    if ty.element().is_reference() { ty } else { Type::OBJECT.with_dimensions(ty.dimensions() - 1) }
}
