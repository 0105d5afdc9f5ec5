# Blank issues stay open for questions and ideas. Set this to false once each of those has a form too.
blank_issues_enabled: true
