//! Variables in text.

#![no_main]

use soundstage_core::template::Template;
use soundstage_core::variables::{Variables, is_name};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let escaped = Template::parse(&text.replace("${", "$${")).unwrap();
    assert_eq!(escaped.render(&Variables::default()).unwrap(), text);

    let Ok(template) = Template::parse(text) else { return };
    let written = |name| format!("${{{name}}}");
    assert!(template.names().all(|name| is_name(name) && text.contains(&written(name))));
    // A value that looks like a variable is not replaced again.
    let own_names: Variables = template.names().map(|name| (name, written(name))).collect();
    assert_eq!(template.render(&own_names).unwrap(), template.to_string());
});
