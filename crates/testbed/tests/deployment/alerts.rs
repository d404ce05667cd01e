use std::fs;

use intent_testbed::{project_path, stdout_of, tool};
use serde_json::Value;

fn yaml(file: &str) -> Value {
    let text = fs::read_to_string(project_path("deploy/prometheus").join(file)).unwrap();
    serde_yaml_ng::from_str(&text).unwrap()
}

fn each<'a>(parent: &'a Value, list: &str) -> impl Iterator<Item = &'a Value> + use<'a> {
    parent[list].as_array().unwrap().iter()
}

#[test]
#[ignore = "needs scripts/fetch-tools"]
fn promtool_accepts_the_settings_and_the_rules_pass_their_tests() {
    stdout_of(tool("promtool").args(["check", "config", "deploy/prometheus/prometheus.yml"]));
    stdout_of(tool("promtool").args(["test", "rules", "deploy/prometheus/alerts.test.yaml"]));
}

#[test]
fn every_alert_has_a_test_in_which_it_fires() {
    let (rules, tests) = (yaml("alerts.yaml"), yaml("alerts.test.yaml"));
    let cases = each(&tests, "tests").flat_map(|test| each(test, "alert_rule_test"));
    let firing = cases.filter(|case| case["exp_alerts"].is_array());
    let fired = Vec::from_iter(firing.map(|case| &case["alertname"]));
    for rule in each(&rules, "groups").flat_map(|group| each(group, "rules")) {
        assert!(fired.contains(&&rule["alert"]), "{}", rule["alert"]);
    }
}
