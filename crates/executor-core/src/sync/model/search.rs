//! How far the checkers search.

pub(super) fn is_full_search() -> bool {
    std::env::var_os("EXECUTOR_MODELS_FULL").is_some()
}
