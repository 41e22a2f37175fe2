use std::fs;

use super::{rules, source};

fn check(order: Option<&[&str]>, files: &[(&str, &str)]) -> Vec<String> {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let file = folder.path().join(name);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, text).unwrap();
    }
    let modules = source::read(&folder.path().join("lib.rs")).unwrap();
    let order = order.map(|it| Vec::from_iter(it.iter().map(ToString::to_string)));
    rules::problems(&modules, order.as_deref())
}

/// The problems of a crate in which `low.rs` has this text.
fn with_low(low: &str) -> Vec<String> {
    let root = "mod api; mod high; mod low; pub mod runtime; pub use api::*;";
    let item =
        "pub struct Item; pub enum Kind { A } #[macro_export] macro_rules! make { () => {} }";
    let files = [
        ("lib.rs", root),
        ("api.rs", "pub use crate::high::Item;"),
        (
            "runtime.rs",
            "pub use crate::high::{Item as Renamed, Kind};",
        ),
        ("high/mod.rs", "mod item; pub use item::{Item, Kind};"),
        ("high/item.rs", item),
        ("low.rs", low),
    ];
    check(Some(&["low", "high"]), &files)
}

#[test]
fn an_upward_use_is_traced_to_the_defining_file_however_it_is_written() {
    for low in [
        "use crate::high::Item;",
        "use crate::Item;",
        "use super::runtime::Renamed as _;",
        "use crate::runtime::Kind::*;",
        "use crate::high::{self}; fn f(_: Vec<high::Item>) {}",
        "use crate::*; fn f(_: Item) {}",
        "pub use crate::Item; impl Item {}",
        "fn f() { use crate::Item; }",
        "fn f() { assert!(matches!(x, &crate::high::Kind::A)); }",
        "fn f() { crate::make!(); }",
        "macro_rules! m { () => { $crate::Item } }",
        "mod inner { type T = super::super::Item; }",
        "#[cfg(not(test))] use crate::Item;",
        "#[cfg(any(test, unix))] use crate::Item;",
    ] {
        let found = with_low(low);
        let is_right = |it: &str| {
            it.starts_with("`low` is below `high`, but low.rs:1 ") && it.ends_with(" high/item.rs")
        };
        assert!(
            matches!(&found[..], [it] if is_right(it)),
            "{low}: {found:?}"
        );
    }
}

#[test]
fn tests_doc_links_and_other_crates_do_not_count() {
    for low in [
        "#[cfg(test)] mod tests { use crate::Item; }",
        "#[cfg(all(unix, test))] use crate::Item;",
        "struct S; impl S { #[cfg(test)] fn f(_: crate::Item) {} }",
        "/// See [`crate::Item`].\npub(in crate::high) struct S;",
        "use other::high::Item; use crate::*; fn f(high: Item) { g(high) }",
    ] {
        assert_eq!(with_low(low), [""; 0], "{low}");
    }
}

#[test]
fn a_circle_within_one_layer_is_reported_once_with_each_step() {
    let files = |c| {
        let parent = "mod a; mod b; mod c; pub use {a::A, b::B, c::C};";
        [
            ("lib.rs", "mod one;"),
            ("one.rs", parent),
            ("one/a.rs", "pub struct A(super::B);"),
            ("one/b.rs", "\npub struct B(super::C);"),
            ("one/c.rs", c),
        ]
    };
    assert_eq!(check(Some(&["one"]), &files("pub struct C;")), [""; 0]);
    assert_eq!(
        check(Some(&["one"]), &files("pub struct C(Box<super::A>);")),
        ["a circle of files:\n    \
          one/a.rs:1 uses `super::B` of one/b.rs\n    \
          one/b.rs:2 uses `super::C` of one/c.rs\n    \
          one/c.rs:1 uses `super::A` of one/a.rs"]
    );
    let nested = check(Some(&["one::b", "one"]), &files("pub struct C;"));
    assert!(matches!(&nested[..], [it] if it.starts_with("`one::b` is below `one`")));
}

#[test]
fn every_file_that_a_cfg_can_choose_is_read() {
    let root = r#"mod high;
        #[cfg_attr(unix, path = "unix.rs")] #[cfg_attr(not(unix), path = "rest.rs")] mod low;"#;
    let files = [
        ("lib.rs", root),
        ("high.rs", "pub struct H;"),
        ("unix.rs", ""),
        ("rest.rs", "use crate::high::H;"),
    ];
    let found = check(Some(&["low", "high"]), &files);
    assert!(matches!(&found[..], [it] if it.contains("rest.rs:1")));
}

#[test]
fn the_order_must_be_there_and_match_the_modules() {
    let files = [
        ("lib.rs", "mod a; mod b;"),
        ("a.rs", "use crate::b::B;"),
        ("b.rs", "pub struct B;"),
    ];
    assert!(check(None, &files)[0].ends_with(r#"order = ["b", "a"]"#));
    assert_eq!(
        check(Some(&["gone", "a"]), &files),
        [
            "the order lists `gone`, which is no module",
            "the order lacks `b`"
        ]
    );
}
