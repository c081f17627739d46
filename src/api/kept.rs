//! What plain data keeps out of sight, to be shown in another form later.

use std::fmt;
use std::ops::Deref;
use std::sync::Arc;

/// It takes no part in comparing or debugging its owner.
pub(crate) struct Kept<T>(Arc<T>);

impl<T> From<Arc<T>> for Kept<T> {
    fn from(shared: Arc<T>) -> Self {
        Self(shared)
    }
}

impl<T> Kept<T> {
    pub fn new(value: T) -> Self {
        Self(Arc::new(value))
    }

    #[cfg(feature = "miette")]
    pub fn shared(&self) -> &Arc<T> {
        &self.0
    }
}

impl<T> Clone for Kept<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T> Deref for Kept<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T> PartialEq for Kept<T> {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl<T> Eq for Kept<T> {}

impl<T> fmt::Debug for Kept<T> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("..")
    }
}

// It is never changed, so a panic cannot leave it half done.
impl<T> std::panic::UnwindSafe for Kept<T> {}
impl<T> std::panic::RefUnwindSafe for Kept<T> {}
