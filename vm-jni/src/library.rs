//! Native libraries.
//!
//! `unsafe`: these are the dynamic linker's calls. A `Library` is open from its making until
//! `close`, which consumes it, and what runs a library's code is an `unsafe fn`.
#![allow(unsafe_code)]

use std::ffi::{CStr, CString, c_void};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::ptr::{self, NonNull};
use std::{error, fmt, mem};

use vm_classfile::JavaStr;

use crate::env::JavaVm;
use crate::mangle::{long_name, short_name};
use crate::version::Version;

/// An open library. Dropping it leaves it loaded, since its functions may still be in use.
#[derive(Debug)]
pub struct Library(NonNull<c_void>);

// SAFETY: the dynamic linker's handles belong to the process, and its calls are thread-safe.
unsafe impl Send for Library {}
// SAFETY: likewise.
unsafe impl Sync for Library {}

/// Why a library cannot be used. Its text belongs in an `UnsatisfiedLinkError`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LibraryError {
    /// It did not load. This is what `dlerror` said.
    Open(String),
    /// Its `JNI_OnLoad` failed, or asked for a version that the VM lacks.
    Version(Version),
}

impl Library {
    /// Loads a library as HotSpot does: functions are bound lazily, and its symbols stay its own.
    ///
    /// # Errors
    /// [`LibraryError::Open`].
    ///
    /// # Safety
    /// This runs the library's initialisers.
    pub unsafe fn open(path: impl AsRef<Path>) -> Result<Self, LibraryError> {
        let path = CString::new(path.as_ref().as_os_str().as_bytes())
            .map_err(|error| LibraryError::Open(error.to_string()))?;
        // SAFETY: the path is a C string, and the caller trusts the library.
        let handle = unsafe { libc::dlopen(path.as_ptr(), libc::RTLD_LAZY) };
        NonNull::new(handle).map(Self).ok_or_else(|| {
            // SAFETY: after a failure `dlerror` gives this thread a C string.
            let text = unsafe { CStr::from_ptr(libc::dlerror()) };
            LibraryError::Open(text.to_string_lossy().into_owned())
        })
    }

    /// The program itself, with the libraries that it was linked to.
    pub fn this_process() -> Self {
        // SAFETY: this loads nothing.
        let handle = unsafe { libc::dlopen(ptr::null(), libc::RTLD_LAZY) };
        Self(NonNull::new(handle).expect("a program can open itself"))
    }

    /// The handle, as `JVM_LoadLibrary` returns it.
    pub fn as_raw(&self) -> NonNull<c_void> {
        self.0
    }

    /// The library of a handle, as `JVM_FindLibraryEntry` gets it.
    ///
    /// # Safety
    /// The handle must come from `dlopen`, and stay open while the result is used.
    pub unsafe fn from_raw(handle: NonNull<c_void>) -> Self {
        Self(handle)
    }

    /// The address of a symbol of this library, or of one that it depends on.
    pub fn symbol(&self, name: impl AsRef<[u8]>) -> Option<NonNull<c_void>> {
        let name = CString::new(name.as_ref()).ok()?;
        // SAFETY: the library is open, and the name is a C string.
        NonNull::new(unsafe { libc::dlsym(self.0.as_ptr(), name.as_ptr()) })
    }

    /// The function of a native method, by its [short](short_name) or else its [long](long_name) name.
    pub fn native(
        &self,
        class: JavaStr<'_>,
        method: JavaStr<'_>,
        descriptor: JavaStr<'_>,
    ) -> Option<NonNull<c_void>> {
        self.symbol(short_name(class, method)?)
            .or_else(|| self.symbol(long_name(class, method, descriptor)?))
    }

    /// Runs `JNI_OnLoad`, if there is one, and gives the version that the library needs. The JDK's
    /// `System.loadLibrary` does this itself.
    ///
    /// # Errors
    /// [`LibraryError::Version`]. The library may also have left an exception pending.
    ///
    /// # Safety
    /// The thread must be attached to `vm` and in native state, and the library must obey JNI.
    pub unsafe fn on_load(&self, vm: &'static JavaVm) -> Result<Version, LibraryError> {
        type OnLoad = unsafe extern "C" fn(&JavaVm, *mut c_void) -> Version;
        let wanted = self.symbol("JNI_OnLoad").map_or(Version::FIRST, |address| {
            // SAFETY: JNI gives the function this type.
            unsafe { mem::transmute::<NonNull<c_void>, OnLoad>(address)(vm, ptr::null_mut()) }
        });
        if vm.version().supports(wanted) { Ok(wanted) } else { Err(LibraryError::Version(wanted)) }
    }

    /// Runs `JNI_OnUnload`, if there is one.
    ///
    /// # Safety
    /// As for [`on_load`](Self::on_load).
    pub unsafe fn on_unload(&self, vm: &'static JavaVm) {
        type OnUnload = unsafe extern "C" fn(&JavaVm, *mut c_void);
        if let Some(address) = self.symbol("JNI_OnUnload") {
            // SAFETY: JNI gives the function this type.
            unsafe { mem::transmute::<NonNull<c_void>, OnUnload>(address)(vm, ptr::null_mut()) }
        }
    }

    /// Gives up the handle, and unloads the library if that was the last.
    ///
    /// # Safety
    /// Nothing that was found through this handle may be used again.
    pub unsafe fn close(self) {
        // SAFETY: the library is open, and the caller has done with it.
        unsafe { libc::dlclose(self.0.as_ptr()) };
    }
}

impl fmt::Display for LibraryError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Open(text) => out.write_str(text),
            Self::Version(wanted) => write!(out, "unsupported JNI version 0x{:08X}", wanted.0),
        }
    }
}

impl error::Error for LibraryError {}
