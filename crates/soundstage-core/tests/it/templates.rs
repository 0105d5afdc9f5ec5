use proptest::collection::vec;
use proptest::prelude::*;
use soundstage_core::template::Template;
use soundstage_core::variables::{Variables, is_name};

/// Text that is thick with what a template gives meaning to.
const TRICKY: &str = r"(\$|\$\{|\$\{A\}|\{|\}|\}\}|A|_|1|é| |\n){0,10}";

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn escaped_text_comes_back_as_it_was(text in TRICKY) {
        let template = Template::parse(&text.replace("${", "$${")).unwrap();
        prop_assert_eq!(template.render(&Variables::default()), Ok(text));
    }

    #[test]
    fn values_go_in_once_whatever_they_hold(parts in vec(("[a {}é\n]{0,3}", TRICKY), 0..5)) {
        let (mut source, mut expected, mut variables) = (String::new(), String::new(), Variables::default());
        for (index, (text, value)) in parts.iter().enumerate() {
            source += &format!("{text}${{V{index}}}");
            expected += &format!("{text}{value}");
            variables.set(format!("V{index}"), value.as_str());
        }
        let template = Template::parse(&source).unwrap();
        prop_assert!(template.names().eq(variables.names()));
        prop_assert_eq!(template.to_string(), source);
        prop_assert_eq!(template.render(&variables), Ok(expected));
    }

    #[test]
    fn a_variable_is_written_in_the_text_and_must_be_set(text in TRICKY) {
        if let Ok(template) = Template::parse(&text) {
            for name in template.names() {
                let written = format!("${{{name}}}");
                prop_assert!(is_name(name) && text.contains(&written));
            }
            prop_assert_eq!(template.render(&Variables::default()).is_ok(), template.names().count() == 0);
        }
    }
}
