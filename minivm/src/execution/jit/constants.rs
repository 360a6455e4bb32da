//! The fields and elements that never change, and what follows from an operand that is a constant.

use vm_classfile::VmAnnotations;
use vm_classfile::instruction::Opcode;
use vm_classfile::link::Member;
use vm_cranelift::{Address, Constant, Facts, Use};
use vm_loader::{Loadable, State};

use super::super::linking::Loaded;
use super::compilation::{Compilation, Origin};
use super::layout::{address_of, class_of};
use crate::model::{self, Class, ClassExt, Object, Place, Slot, Storage, declared_spot, registry};
use crate::state::Thread;

/// The object that an operand is, if it is a constant.
pub fn object_of<'h>(_: &'h Thread, facts: &Facts) -> Option<Object<'h>> {
    let Some(Constant::Object(root)) = facts.constant else { return None };
    Object::from_slot(Place::at(root.0 as usize).read())
}

/// A class that an operand is an instance of, and whether it is of that very one.
pub fn class_known(thread: &Thread, facts: &Facts) -> Option<(Class, bool)> {
    let exact = object_of(thread, facts).map(|object| (object.class(), true));
    exact.or(facts.class.map(|word| (class_of(word), facts.is_exact)))
}

impl Compilation {
    /// Notes a root that a class has, and whose object never changes.
    pub fn root(&mut self, root: Place<'_>, owner: Class) -> Address {
        self.origins.entry(address_of(root)).or_insert(Origin { owner, stable_dimensions: 0 });
        address_of(root)
    }

    pub fn mirror(&mut self, class: Class) -> Constant {
        Constant::Object(self.mirror_root(class))
    }

    pub fn mirror_root(&mut self, class: Class) -> Address {
        self.root(Place::at(class.data().mirror.address()), class)
    }

    /// See [`Runtime::fold`](vm_cranelift::Runtime::fold).
    pub fn result_of(&mut self, thread: &Thread, site: Use<'_>) -> Option<Constant> {
        use Opcode::*;
        let object = |position| object_of(thread, site.operands.get(position)?);
        match site.opcode {
            Ldc | LdcW | Ldc2W => self.dynamic_constant(site),
            Getstatic | Getfield => {
                let field = registry()
                    .try_field(self.user(site), site.index, site.opcode, site.method)?
                    .field;
                match site.opcode {
                    Getstatic => self.static_field(field),
                    _ => self.instance_field(field, object(0)?, self.origin(site)?),
                }
            }
            Arraylength => Some(Constant::Int(object(0)?.length() as i32)),
            IfAcmpeq | IfAcmpne => Some(Constant::Int((object(0)? == object(1)?).into())),
            _ => {
                let (array, origin) =
                    (object(0)?, self.origin(site).filter(|it| it.stable_dimensions > 0)?);
                let (Some(storage), Some(Constant::Int(index))) =
                    (array.class().elements(), site.operands[1].constant)
                else {
                    return None;
                };
                let element = array.element(storage, index)?.load(storage);
                let origin = Origin { stable_dimensions: origin.stable_dimensions - 1, ..origin };
                (element != Slot::NULL).then(|| self.constant_of(storage, element, origin))
            }
        }
    }

    /// That of the first operand.
    fn origin(&self, site: Use<'_>) -> Option<Origin> {
        let Some(Constant::Object(root)) = site.operands.first()?.constant else { return None };
        self.origins.get(&root).copied()
    }

    fn dynamic_constant(&mut self, site: Use<'_>) -> Option<Constant> {
        let origin = Origin { owner: self.user(site), stable_dimensions: 0 };
        let constant = origin.owner.resolved_constant(site.index)?;
        let storage = match constant {
            Loadable::Made(&model::Constant::Number(storage, _)) => storage,
            _ => Storage::Reference,
        };
        Some(self.constant_of(storage, Loaded::of(&constant).slot(), origin))
    }

    fn static_field(&mut self, field: Member<Class>) -> Option<Constant> {
        let (class, stable) = (*field.class(), stable_dimensions(field));
        // `System.setOut` and its kin change final fields.
        let is_final =
            class.is_settled_field(field.position()) && !class.is_named("java/lang/System");
        let spot = declared_spot(class, field.position());
        let place = class.static_place(spot.offset);
        let value =
            (class.state() == State::Initialized).then(|| place.load_volatile(spot.storage))?;
        (is_final || stable.is_some() && value != Slot::NULL).then(|| {
            let origin = Origin { owner: class, stable_dimensions: stable.unwrap_or(0) };
            // The field cannot be the root: `Unsafe` and JNI may write even a final one.
            self.constant_of(spot.storage, value, origin)
        })
    }

    fn instance_field(
        &mut self,
        field: Member<Class>,
        object: Object<'_>,
        from: Origin,
    ) -> Option<Constant> {
        let (class, stable) = (*field.class(), stable_dimensions(field));
        let spot = declared_spot(class, field.position());
        // On a path that never runs, the constant may be of any class.
        let place = object.class().is_subtype(class).then(|| object.place(spot.offset as usize))?;
        let value = place.load_volatile(spot.storage);
        (has_trusted_finals(class) && class.is_settled_field(field.position())
            || stable.is_some() && value != Slot::NULL)
            .then(|| {
                self.constant_of(
                    spot.storage,
                    value,
                    Origin { stable_dimensions: stable.unwrap_or(0), ..from },
                )
            })
    }

    fn constant_of(&mut self, storage: Storage, value: Slot, origin: Origin) -> Constant {
        match storage {
            Storage::Long => Constant::Long(value.get()),
            Storage::Float => Constant::Float(value.0 as u32),
            Storage::Double => Constant::Double(value.0),
            Storage::Reference if value == Slot::NULL => Constant::Null,
            Storage::Reference => {
                let root = address_of(origin.owner.data().constants.find_or_add(value));
                self.origins.insert(root, origin);
                Constant::Object(root)
            }
            _ => Constant::Int(value.get()),
        }
    }
}

/// Those of its declared type, if the field is `@Stable`. An `Object[]` may hold arrays that change.
fn stable_dimensions(field: Member<Class>) -> Option<usize> {
    let (file, privilege) =
        (field.class().file()?.field(field.position())?, field.class().loader().privilege());
    let dimensions = file.descriptor().as_bytes().iter().take_while(|&&it| it == b'[').count();
    VmAnnotations::of_field(file, privilege).contains(VmAnnotations::STABLE).then_some(dimensions)
}

/// Reflection cannot change the final fields of these classes, or the JDK promises not to.
fn has_trusted_finals(class: Class) -> bool {
    let is_trusted_by_jdk = || match class.name().package().as_bytes() {
        // The VM sets a call site's target.
        b"java/lang/invoke" => !class.is_named("java/lang/invoke/CallSite"),
        b"java/lang" => class.flags().is_final() && !class.is_named("java/lang/Class"),
        b"java/util/concurrent/atomic" => class.name().as_bytes().ends_with(b"FieldUpdaterImpl"),
        _ => false,
    };
    class.is_hidden()
        || class.is_record()
        || class.loader() == registry().boot() && is_trusted_by_jdk()
}
