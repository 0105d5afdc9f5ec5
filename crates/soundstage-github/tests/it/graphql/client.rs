//! GraphQL through the test client.

use serde_json::{Value, json};

use crate::support::Client;

impl Client {
    /// The whole response, which is a 200 whatever went wrong.
    #[track_caller]
    pub(crate) fn graphql(&self, query: &str, variables: Value) -> Value {
        self.post("/graphql", json!({"query": query, "variables": variables})).ok()
    }

    /// The `data` of a response that has no errors.
    #[track_caller]
    pub(crate) fn data(&self, query: &str, variables: Value) -> Value {
        let mut response = self.graphql(query, variables);
        assert_eq!(response["errors"], Value::Null, "{query}");
        response["data"].take()
    }

    /// The first error.
    #[track_caller]
    pub(crate) fn error(&self, query: &str, variables: Value) -> Value {
        let mut response = self.graphql(query, variables);
        assert!(response["errors"].is_array(), "{query} succeeded: {response}");
        response["errors"][0].take()
    }

    /// A selection on `acme/app`.
    #[track_caller]
    pub(crate) fn app(&self, selection: &str) -> Value {
        self.data(&on_app(selection), Value::Null)["repository"].take()
    }

    /// A mutation's payload.
    #[track_caller]
    pub(crate) fn mutate(&self, name: &str, input: Value, selection: &str) -> Value {
        self.data(&mutation(name, selection), json!({"input": input}))[name].take()
    }

    /// The error of a mutation that is refused.
    #[track_caller]
    pub(crate) fn refused(&self, name: &str, input: Value) -> Value {
        self.error(&mutation(name, "clientMutationId"), json!({"input": input}))
    }
}

pub(crate) fn on_app(selection: &str) -> String {
    format!(r#"{{ repository(owner: "acme", name: "app") {{ {selection} }} }}"#)
}

fn mutation(name: &str, selection: &str) -> String {
    let input = format!("{}{}Input", name[..1].to_uppercase(), &name[1..]);
    format!("mutation($input: {input}!) {{ {name}(input: $input) {{ {selection} }} }}")
}
