//! The page's files, which are compiled in.

const SCRIPT: &str = "text/javascript; charset=utf-8";

/// The type and the text of the page, or of a file that it links to.
///
/// Those differ from the page only in their query, so the links hold wherever it is mounted.
pub(super) fn by_query(query: Option<&str>) -> (&'static str, &'static str) {
    match query {
        Some("script") => (SCRIPT, include_str!("../../page/main.js")),
        Some("uplot") => (
            SCRIPT,
            concat!(
                "/*\n",
                include_str!("../../page/uplot/LICENSE"),
                "\n*/\n",
                include_str!("../../page/uplot/uPlot.iife.min.js")
            ),
        ),
        Some("style") => (
            "text/css; charset=utf-8",
            concat!(
                include_str!("../../page/uplot/uPlot.min.css"),
                include_str!("../../page/page.css"),
                include_str!("../../page/form.css")
            ),
        ),
        _ => (
            "text/html; charset=utf-8",
            include_str!("../../page/page.html"),
        ),
    }
}

/// The same for a module that the page's script imports.
pub(super) fn module(name: &str) -> Option<(&'static str, &'static str)> {
    macro_rules! modules {
        ($($name:literal)*) => {
            match name {
                $($name => Some((SCRIPT, include_str!(concat!("../../page/", $name)))),)*
                _ => None,
            }
        };
    }
    modules!("charts.js" "controls.js" "detail.js" "dom.js" "events.js" "form.js" "format.js" "list.js" "values.js" "view.js")
}
