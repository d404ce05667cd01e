//! Lexicons, taxonomies and rules.

use intent_data::{RuleRow, read_lexicon, read_rules, read_taxonomy};

use crate::files::{assert_fails, read};

#[test]
fn a_lexicon_is_read_in_any_form() {
    let expected = [("paris", "city"), ("paris", "person"), ("new york", "city"), ("rome", "city")];
    let expected = expected.map(|(term, kind)| (term.to_owned(), kind.to_owned())).to_vec();
    for form in [
        "Type;Term\ncity;paris\nperson;paris\ncity;new york\ncity;rome\n",
        "paris\tcity\nparis\tperson\nnew york\tcity\nrome\tcity\n",
    ] {
        assert_eq!(read(form, read_lexicon).unwrap().value, expected);
    }
    assert_fails(read("term,type\nparis,\n", read_lexicon), "FILE, line 2: the type is empty");
}

#[test]
fn an_unclear_headerless_file_is_told_which_header_to_add() {
    assert_eq!(
        read("paris,city\nflu,disease\n", read_lexicon).unwrap_err(),
        "FILE, line 1: the first row, \"paris\", \"city\", is not a header; \
         add one that names the columns \"term\" and \"type\""
    );
    assert_fails(
        read("time|clock\ta\ntime|hour\tb\n", read_rules),
        "FILE, line 1: the first row, \"time|clock\"",
    );
}

#[test]
fn an_intent_has_one_parent() {
    let taxonomy = read("domain,intent\nbank,pin\nbank,pin\n", read_taxonomy).unwrap().value;
    assert_eq!(taxonomy, [("pin".into(), "bank".into())].into());
    assert_fails(
        read("intent,parent\npin,bank\npin,card\n", read_taxonomy),
        "FILE, line 3: \"pin\" is under \"card\" here and under \"bank\" earlier",
    );
}

#[test]
fn patterns_keep_their_bars_commas_and_backslashes() {
    let rule = |pattern: &str, label: &str, force, line| RuleRow {
        pattern: pattern.into(),
        label: label.into(),
        force,
        line,
    };
    let file = "pattern,label,force\n^(time|clock)\\b,time,YES\n\n\"\\d{1,3} usd\",money,0\n[ab]|c,letter\n";
    assert_eq!(
        read(file, read_rules).unwrap().value,
        [
            rule(r"^(time|clock)\b", "time", true, 2),
            rule(r"\d{1,3} usd", "money", false, 4),
            rule("[ab]|c", "letter", false, 5)
        ]
    );
    assert_eq!(
        read("regex\tintent\na|b\tx\n", read_rules).unwrap().value,
        [rule("a|b", "x", false, 2)]
    );
    assert_fails(
        read("pattern,label,force\na,x,maybe\n", read_rules),
        "FILE, line 2: force is \"maybe\"",
    );
}
