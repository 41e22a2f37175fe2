//! Structs of optional values, with each key listed once.

/// Declares the struct, a setter for each key, and the operations that treat all keys alike. Each
/// key names the [`Format`](super::formats::Format) in which it is written, and the path that reads it.
macro_rules! keys {
    (
        $(#[$about:meta])*
        pub struct $name:ident {
            $($(#[$doc:meta])* $key:ident: $type:ty as $form:ident by $reader:literal,)*
            $(.. $($other:tt)*)?
        }
    ) => {
        $(#[$about])*
        #[derive(Debug, Clone, Default, serde::Deserialize)]
        #[serde(default, deny_unknown_fields, expecting = "a table of settings")]
        #[non_exhaustive]
        #[must_use]
        pub struct $name {
            $($(#[$doc])* #[serde(deserialize_with = $reader)] pub $key: Option<$type>,)*
            $($($other)*)?
        }

        impl $name {
            /// With nothing set.
            pub fn new() -> Self {
                Self::default()
            }

            $($(#[$doc])* pub fn $key(mut self, value: $type) -> Self {
                self.$key = Some(value);
                self
            })*

            /// Takes from `fallback` what is not set here.
            pub(crate) fn or(mut self, fallback: &Self) -> Self {
                $(self.$key = self.$key.or_else(|| fallback.$key.clone());)*
                self
            }

            /// Unsets the keys that `keeps` does not pick.
            #[cfg_attr(not(feature = "file"), allow(dead_code))]
            pub(crate) fn retain(mut self, keeps: impl Fn(&str) -> bool) -> Self {
                $(self.$key = self.$key.filter(|_| keeps(stringify!($key)));)*
                self
            }

            /// The keys that are set, with their values as they are written.
            pub(crate) fn entries(&self) -> super::Entries {
                let entries = [$((stringify!($key), self.$key.as_ref().map($form::write))),*];
                entries.into_iter().filter_map(|(key, value)| Some((key, value?))).collect()
            }
        }
    };
}

pub(super) use keys;
