//! Writes a query out again, for the tests and the fuzz target.

use super::query::{Expr, Term};

/// The query with every value quoted and every group in parentheses.
pub(super) fn show(expr: &Expr) -> String {
    let join = |parts: &[Expr], by| parts.iter().map(show).collect::<Vec<_>>().join(by);
    let quote = |text: &String| format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""));
    match expr {
        Expr::All(parts) => format!("({})", join(parts, " ")),
        Expr::Any(parts) => format!("({})", join(parts, " OR ")),
        Expr::Not(inner) if matches!(**inner, Expr::Not(_)) => format!("-({})", show(inner)),
        Expr::Not(inner) => format!("-{}", show(inner)),
        Expr::Term(Term { name, values }) => {
            let name: String = name.iter().map(|name| format!("{name}:")).collect();
            name + &values.iter().map(quote).collect::<Vec<_>>().join(",")
        }
    }
}
