//! Reading a platform's objects so that no side field can cost a message.

use serde_with::{As, DefaultOnError, Same, VecSkipError};

pub type OrDefault = As<DefaultOnError<Same>>;
pub type ReadableItems = As<DefaultOnError<VecSkipError<Same>>>;

/// Derives `Deserialize` for each struct. An `Option`, `String`, `bool` or `Vec` that is absent, null or of another
/// shape is empty, and a `Vec` keeps the items that can be read. Fields of other types are required.
macro_rules! lenient {
    ($($item:item)*) => {$(
        #[serde_with::apply(
            Option => #[serde(default, deserialize_with = "crate::channel::lenient::OrDefault::deserialize")],
            String => #[serde(default, deserialize_with = "crate::channel::lenient::OrDefault::deserialize")],
            bool => #[serde(default, deserialize_with = "crate::channel::lenient::OrDefault::deserialize")],
            Vec => #[serde(default, deserialize_with = "crate::channel::lenient::ReadableItems::deserialize")],
        )]
        #[derive(serde::Deserialize)]
        $item
    )*};
}
pub(crate) use lenient;
