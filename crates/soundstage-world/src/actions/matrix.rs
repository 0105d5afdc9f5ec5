//! The combinations of a job's `strategy.matrix`.

use serde_json::{Map, Value};

const MOST: usize = 256;

pub(super) type Combination = Map<String, Value>;

/// With no matrix there is one combination, which is empty.
pub(super) fn combinations(matrix: &Value) -> Result<Vec<Combination>, String> {
    let axes = match matrix {
        Value::Null => return Ok(vec![Map::new()]),
        Value::Object(axes) => axes,
        _ => return Err("The matrix is not a mapping".to_owned()),
    };
    let too_many = || format!("The matrix exceeds the maximum of {MOST} combinations");
    let mut rows: Option<Vec<Combination>> = None;
    for (name, values) in axes.iter().filter(|(name, _)| *name != "include" && *name != "exclude") {
        let values = values.as_array().filter(|values| !values.is_empty());
        let values = values.ok_or(format!("Matrix vector '{name}' does not contain any values"))?;
        let earlier = rows.unwrap_or_else(|| vec![Map::new()]);
        // `exclude` may bring a larger product back under the limit.
        if earlier.len().saturating_mul(values.len()) > MOST * MOST {
            return Err(too_many());
        }
        let extended = |row: &Combination, value: &Value| {
            row.clone().into_iter().chain([(name.clone(), value.clone())]).collect()
        };
        rows = Some(
            earlier.iter().flat_map(|row| values.iter().map(|it| extended(row, it))).collect(),
        );
    }
    let listed = |key| matrix[key].as_array().into_iter().flatten().filter_map(Value::as_object);
    for key in ["include", "exclude"] {
        let is_list = matrix[key].as_array().is_some_and(|it| it.iter().all(Value::is_object));
        if !is_list && !matrix[key].is_null() {
            return Err(format!("Matrix {key} is not a list of mappings"));
        }
    }
    if let Some(key) = listed("exclude").flat_map(|it| it.keys()).find(|it| !axes.contains_key(*it))
    {
        return Err(format!("Matrix exclude key '{key}' does not match any key within the matrix"));
    }
    let mut rows = rows.unwrap_or_default();
    rows.retain(|row| !listed("exclude").any(|unwanted| agrees(row, unwanted)));
    let original = rows.len();
    for extra in listed("include") {
        let mut own = extra.clone();
        own.retain(|name, _| axes.contains_key(name));
        let fitting = rows[..original].iter_mut().filter(|row| agrees(row, &own));
        if fitting.map(|row| row.extend(extra.clone())).count() == 0 {
            rows.push(extra.clone());
        }
    }
    match rows.len() {
        0 => Err("The matrix must define at least one vector".to_owned()),
        1..=MOST => Ok(rows),
        _ => Err(too_many()),
    }
}

fn agrees(row: &Combination, part: &Combination) -> bool {
    part.iter().all(|(name, wanted)| match (row.get(name), wanted) {
        (Some(Value::Object(inner)), Value::Object(wanted)) => agrees(inner, wanted),
        (found, _) => found == Some(wanted),
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn include_extends_rows_or_adds_one() {
        let matrix = json!({
            "os": ["a", "b"], "node": [1, 2],
            "exclude": [{"os": "b", "node": 1}],
            "include": [{"tier": "x"}, {"os": "b", "tier": "y"}, {"os": "c"}],
        });
        let expected = json!([
            {"os": "a", "node": 1, "tier": "x"}, {"os": "a", "node": 2, "tier": "x"},
            {"os": "b", "node": 2, "tier": "y"}, {"os": "c"},
        ]);
        assert_eq!(json!(combinations(&matrix).unwrap()), expected);
        for bad in [
            json!({"os": []}),
            json!({"os": ["a"], "include": {"os": "b"}}),
            json!({"os": ["a"], "exclude": [{"system": "a"}]}),
        ] {
            assert!(combinations(&bad).is_err(), "{bad}");
        }
    }
}
