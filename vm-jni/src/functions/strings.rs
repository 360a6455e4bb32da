//! Strings. C always gets a copy, which ends with a zero.

use jni_sys::{jlong, jsize};

use crate::chars::Chars;
use crate::entry::{object, run};
use crate::env::Env;
use crate::raw::{Handle, Input, Loan, Output, Text};
use crate::vm::Vm;

pub extern "C" fn new<V: Vm>(env: &Env, units: Input<u16>, length: jsize) -> Handle {
    object::<V>(env, |inside| {
        let length = inside.new_length(length)?;
        inside.string_of_units(units.get(length)).map(Some)
    })
}

pub extern "C" fn new_utf<V: Vm>(env: &Env, text: Text) -> Handle {
    object::<V>(env, |inside| text.get().map(|text| inside.string(text)).transpose())
}

fn read<V: Vm, R>(env: &Env, string: Handle, code: impl FnOnce(Chars<'_>) -> R) -> Option<R> {
    run::<V, _>(env, |inside| {
        let string = inside.direct(string)?;
        Ok(code(V::chars(inside.thread, string)))
    })
}

pub extern "C" fn length<V: Vm>(env: &Env, string: Handle) -> jsize {
    read::<V, _>(env, string, |chars| chars.len() as jsize).unwrap_or(0)
}

pub extern "C" fn utf_length<V: Vm>(env: &Env, string: Handle) -> jsize {
    // There must be room to add one for the zero.
    long_utf_length::<V>(env, string).min(jlong::from(jsize::MAX - 1)) as jsize
}

pub extern "C" fn long_utf_length<V: Vm>(env: &Env, string: Handle) -> jlong {
    read::<V, _>(env, string, |chars| chars.encoded_len() as jlong).unwrap_or(0)
}

pub extern "C" fn chars<V: Vm>(env: &Env, string: Handle, is_copy: Output<bool>) -> Loan {
    is_copy.fill([true]);
    let copy = read::<V, _>(env, string, |chars| Loan::terminated(chars.len(), chars.units()));
    copy.unwrap_or(Loan::NULL)
}

pub extern "C" fn utf_chars<V: Vm>(env: &Env, string: Handle, is_copy: Output<bool>) -> Loan {
    is_copy.fill([true]);
    let copy = read::<V, _>(env, string, |chars| {
        let text = chars.to_java_string();
        Loan::terminated(text.as_bytes().len(), text.as_bytes().iter().copied())
    });
    copy.unwrap_or(Loan::NULL)
}

pub extern "C" fn release(_: &Env, _string: Handle, copy: Loan) {
    copy.free();
}

fn read_region<V: Vm>(
    env: &Env,
    string: Handle,
    [start, length]: [jsize; 2],
    code: impl FnOnce(Chars<'_>),
) {
    run::<V, _>(env, |inside| {
        let string = inside.direct(string)?;
        let chars = V::chars(inside.thread, string);
        match (usize::try_from(start), usize::try_from(length)) {
            (Ok(start), Ok(length)) if start + length <= chars.len() => {
                code(chars.slice(start..start + length));
                Ok(())
            }
            _ => Err(inside.throw_bare("java/lang/StringIndexOutOfBoundsException")),
        }
    });
}

pub extern "C" fn region<V: Vm>(
    env: &Env,
    string: Handle,
    start: jsize,
    length: jsize,
    to: Output<u16>,
) {
    read_region::<V>(env, string, [start, length], |chars| to.fill(chars.units()));
}

/// The specification promises no zero at the end, but HotSpot writes one, and the JDK needs it.
pub extern "C" fn utf_region<V: Vm>(
    env: &Env,
    string: Handle,
    start: jsize,
    length: jsize,
    to: Output<u8>,
) {
    read_region::<V>(env, string, [start, length], |chars| {
        to.fill(chars.to_java_string().as_bytes().iter().copied().chain([0]));
    });
}
