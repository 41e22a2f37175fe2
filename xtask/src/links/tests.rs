use std::fs;

use super::Repository;

/// The problems of `docs/page.md`, in a small repository.
fn problems(page: &str) -> Vec<String> {
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path().canonicalize().unwrap();
    fs::create_dir(root.join("docs")).unwrap();
    for (name, text) in [
        ("docs/page.md", page),
        (
            "docs/a b.md",
            "\u{feff}# `join`: who's next?\r\n## Again\r\n## Again\r\n```\r\n# Code\r\n```",
        ),
        ("lib.rs", "fn add_worker_for() {}"),
        ("named.txt", "scenario full\n"),
    ] {
        fs::write(root.join(name), text).unwrap();
    }
    let (page, bugs) = (root.join("docs/page.md"), vec!["pool-no-fence".to_owned()]);
    Repository { root, bugs }.problems_in(&page).unwrap()
}

#[test]
fn what_is_there_passes() {
    let page = "# Top\n[a](#top) [b](a%20b.md#join-whos-next) [c](<a b.md#again-1>) [d](..)\n\
                [`Pool::add_worker_for`](/lib.rs) [`lib.rs`](../lib.rs) [e](https://example.com/#x)\n\
                `[f](nowhere)` [g] `cargo xtask seeded-bugs NAME` `cargo xtask seeded-bugs --list`\n\
                ```\ncargo xtask seeded-bugs pool\ncargo run -p executor-lab -- show named.txt full\n```";
    assert_eq!(problems(page), [""; 0]);
}

#[test]
fn what_is_not_there_is_reported_with_its_line() {
    for (mistake, problem) in [
        ("[a](lib.rs)", "3: lib.rs: no such file"),
        ("![a](chart.svg)", "3: chart.svg: no such file"),
        ("| a |\n|---|\n| [b](c.md) |", "5: c.md: no such file"),
        ("[a][b]\n\n[b]: c.md", "3: c.md: no such file"),
        ("[a][b]", "3: nothing defines [b]"),
        ("[a](../..)", "3: ../..: it leaves the repository"),
        ("[a](#bottom)", "3: #bottom: no such heading"),
        (
            "[a](a%20b.md#again-2)",
            "3: a%20b.md#again-2: no such heading",
        ),
        ("[a](a%20b.md#code)", "3: a%20b.md#code: no such heading"),
        (
            "[a](../lib.rs#L1)",
            "3: ../lib.rs#L1: only Markdown files have anchors that last",
        ),
        (
            "[`add_worker`](../lib.rs)",
            "3: ../lib.rs: it has no `add_worker`",
        ),
        (
            "```sh\nls\ncargo xtask seeded-bugs lost\n```",
            "5: no seeded bug is called lost",
        ),
        (
            "`executor-lab show named.txt ful`",
            "3: named.txt has no scenario ful",
        ),
    ] {
        let found = problems(&format!("# Top\n\n{mistake}"));
        assert!(
            matches!(&found[..], [only] if only.ends_with(problem)),
            "{found:?} for {mistake}"
        );
    }
}
