//! `StackWalker.getCallerClass`.

use crate::{Error, ErrorKind, Frames, MethodFlags, WalkOptions, Walker};

/// Never the asker or its caller, whatever the options and the VM-wide switch say.
const PLUMBING: MethodFlags =
    MethodFlags::HIDDEN.union(MethodFlags::REFLECTION).union(MethodFlags::METHOD_HANDLE);

/// The class whose method called the asking method.
///
/// The cursor starts past `StackWalker`'s own frames. Hidden, reflection and method-handle frames
/// are passed over. The first frame left is the asker, and the second is its caller.
///
/// ```
/// use vm_stackwalk::{Frame, FrameSlice, MethodFlags, caller_class};
///
/// let frame = |class, method| {
///     Frame::new((class, method), 0).with_flags(MethodFlags::from_names(class, method))
/// };
/// let stack = [frame("App", "main"), frame("java/lang/reflect/Method", "invoke"), frame("Log", "get")];
/// assert_eq!(caller_class(FrameSlice::new(&stack, |method| method.0))?, "App");
/// # Ok::<(), vm_stackwalk::Error>(())
/// ```
pub fn caller_class<F: Frames>(cursor: F) -> Result<F::Class, Error<F::Error>> {
    let mut walker = Walker::new(cursor, WalkOptions::new().show_hidden(true));
    let mut next = || {
        walker.drop_while(|_, frame| frame.flags().intersects(PLUMBING))?;
        walker.next_frame()?.ok_or(Error::new(ErrorKind::NoCaller))
    };
    if next()?.flags().intersects(MethodFlags::CALLER_SENSITIVE) {
        return Err(Error::new(ErrorKind::CallerSensitive));
    }
    let caller = next()?;
    Ok(walker.cursor().class_of(caller.method()))
}
