//! Pointers in and out, and failures as values.

use std::ffi::{CStr, CString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};

use houserules::Error;

use crate::json;

pub enum Failure {
    Engine(Error),
    /// A code and a message, for a call that is wrong in itself.
    Usage(&'static str, String),
    Panic(String),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Engine(error)
    }
}

/// Does the work, and stores in `error`, unless that is null, why it gave nothing.
pub unsafe fn guarded<T>(
    error: *mut *mut c_char,
    work: impl FnOnce() -> Result<T, Failure>,
) -> Option<T> {
    let outcome = catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let message = panic.downcast_ref::<String>().map(String::as_str);
        let message = message.or(panic.downcast_ref::<&str>().copied());
        Err(Failure::Panic(message.unwrap_or("a panic").into()))
    });
    if !error.is_null() {
        let told = owned_text(outcome.as_ref().err().map(json::failure));
        // What it points at may be uninitialised.
        unsafe { error.write(told) };
    }
    outcome.ok()
}

pub fn owned<T>(made: Option<T>) -> *mut T {
    made.map_or(std::ptr::null_mut(), |it| Box::into_raw(Box::new(it)))
}

/// JSON holds no zero byte.
pub fn owned_text(json: Option<String>) -> *mut c_char {
    json.and_then(|it| CString::new(it).ok()).map_or(std::ptr::null_mut(), CString::into_raw)
}

pub unsafe fn free<T>(pointer: *mut T) {
    if !pointer.is_null() {
        let owned = unsafe { Box::from_raw(pointer) };
        _ = catch_unwind(AssertUnwindSafe(|| drop(owned)));
    }
}

pub fn required<T>(given: Option<T>, name: &str) -> Result<T, Failure> {
    given.ok_or_else(|| Failure::Usage("null-pointer", format!("`{name}` is NULL")))
}

pub unsafe fn optional_text<'a>(
    text: *const c_char,
    name: &str,
) -> Result<Option<&'a str>, Failure> {
    let read = (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) }.to_str());
    read.transpose().map_err(|_| Failure::Usage("not-utf8", format!("`{name}` is not UTF-8")))
}

pub unsafe fn text<'a>(text: *const c_char, name: &str) -> Result<&'a str, Failure> {
    required(unsafe { optional_text(text, name) }?, name)
}

/// Frees any text that this library gave. NULL is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn houserules_free_text(text: *mut c_char) {
    if !text.is_null() {
        drop(unsafe { CString::from_raw(text) });
    }
}
