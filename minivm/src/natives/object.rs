//! `Object`, and `String.intern`.

use vm_threads::Timeout;

use crate::classes::Known;
use crate::model::{ClassExt, Shape};
use crate::state::{Handle, Result, Thread};

pub fn hash_code(thread: &mut Thread, object: Option<Handle>) -> Result<i32> {
    Ok(object.map_or(0, |object| thread.identity_hash(thread.object(object))))
}

pub fn clone(thread: &mut Thread, original: Handle) -> Result<Handle> {
    static CLONEABLE: Known = Known::new("java/lang/Cloneable");
    let class = original.class();
    if !class.is_subtype(CLONEABLE.get(thread)?)
        || matches!(class.record().shape, Shape::Reference(_))
    {
        return Err(thread.throw("java/lang/CloneNotSupportedException", class));
    }
    let copy = thread.new_copy(original)?;
    thread.register_finalizer(copy).map(|()| copy)
}

pub fn wait(thread: &mut Thread, object: Handle, milliseconds: i64) -> Result<()> {
    let waited = Timeout::of_wait(milliseconds).and_then(|timeout| thread.wait(&object, timeout));
    waited.map_err(|error| thread.throw_for(&error))
}

pub fn notify(thread: &mut Thread, object: Handle) -> Result<()> {
    thread.notify(thread.object(object)).map_err(|error| thread.throw_for(&error))
}

pub fn notify_all(thread: &mut Thread, object: Handle) -> Result<()> {
    thread.notify_all(thread.object(object)).map_err(|error| thread.throw_for(&error))
}

pub fn intern(thread: &mut Thread, string: Option<Handle>) -> Result<Option<Handle>> {
    Ok(string.map(|string| thread.intern(string)))
}
