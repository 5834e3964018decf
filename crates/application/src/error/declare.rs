//! Lets each subject declare its own error type, and joins them all into the library's `Error`.
//!
//! `Error` is one flat enum, so a caller matches `Error::UnknownSession` for any subject.

/// Declares a subject's error type, with a message and a hint for each variant. It also declares
/// the macro `$variants`, which passes the variants to [`join_errors`].
macro_rules! subject_errors {
    ($(#[$doc:meta])* enum $name:ident, $variants:ident $body:tt) => {
        $crate::error::error_enum! { $(#[$doc])* $name $body }

        macro_rules! $variants {
            ($subjects_left:tt $joined:tt) => {
                $crate::error::join_errors! { $subjects_left $joined $name $body }
            };
        }
        pub(crate) use $variants;
    };
}

/// Moves the variants of each subject in the first list to the second, and then declares `Error`.
macro_rules! join_errors {
    ([$($variants:ident)::+, $($left:tt)*] $joined:tt) => {
        $crate::$($variants)::+! { [$($left)*] $joined }
    };
    ($subjects_left:tt [$($joined:tt)*] $name:ident $body:tt) => {
        $crate::error::join_errors! { $subjects_left [$($joined)* $name $body] }
    };
    ([] [$($name:ident { $($body:tt)* })*]) => {
        $crate::error::error_enum! {
            /// Why something could not be done. The message gives the cause, and [`Error::hint`] the
            /// next step.
            Error { $($($body)*)* }
        }
        $($crate::error::into_error! { $name { $($body)* } })*
    };
}

macro_rules! error_enum {
    ($(#[$doc:meta])* $name:ident { $(
        $(#[$about:meta])*
        $variant:ident $(($value:ident: $value_type:ty))? $({ $($field:ident: $type:ty),* })?
            => message $message:tt $(, hint($hint:expr))?;
    )* }) => {
        $(#[$doc])*
        #[derive(Debug)]
        #[non_exhaustive]
        #[allow(missing_docs, reason = "each message documents its variant")]
        pub enum $name {
            $($(#[$about])* $variant $(($value_type))? $({ $($field: $type),* })?,)*
        }

        impl std::error::Error for $name {}

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                match self {
                    $(Self::$variant $(($value))? $({ $($field),* })? => f.write_fmt(format_args! $message),)*
                }
            }
        }

        impl $name {
            /// The name of the error's variant.
            pub fn name(&self) -> &'static str {
                match self {
                    $(Self::$variant { .. } => stringify!($variant),)*
                }
            }

            /// What to do next.
            #[allow(unused_variables, reason = "few hints depend on a field")]
            pub fn hint(&self) -> Option<&'static str> {
                match self {
                    $(Self::$variant $(($value))? $({ $($field),* })? => None $(.or($hint.into()))?,)*
                }
            }
        }
    };
}

macro_rules! into_error {
    ($name:ident { $(
        $(#[$about:meta])*
        $variant:ident $(($value:ident: $value_type:ty))? $({ $($field:ident: $type:ty),* })?
            => message $message:tt $(, hint($hint:expr))?;
    )* }) => {
        impl From<$name> for Error {
            fn from(error: $name) -> Self {
                match error {
                    $($name::$variant $(($value))? $({ $($field),* })?
                        => Self::$variant $(($value))? $({ $($field),* })?,)*
                }
            }
        }
    };
}

pub(crate) use {error_enum, into_error, join_errors, subject_errors};
