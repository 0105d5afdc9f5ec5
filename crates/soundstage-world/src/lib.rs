//! GitHub's nouns and rules, its seed format and git storage.
