use std::collections::BTreeMap;
use std::fs;
use std::process::Command;

use intent_testbed::{project_path, stdout_of, tool};
use serde::Deserialize;
use serde_json::{Value, json};

const CHART: &str = "deploy/helm/intentd";
const MONITORING: &str = "serviceMonitor.enabled=true,alerts.enabled=true,dashboard.enabled=true";

fn template(values: &str) -> Command {
    let mut helm = tool("helm");
    helm.args(["template", "search", CHART, "--set", values]);
    helm
}

/// The objects, by kind.
fn render(values: &str) -> BTreeMap<String, Value> {
    let text = stdout_of(&mut template(values));
    let objects = serde_yaml_ng::Deserializer::from_str(&text).map(|document| {
        let object = Value::deserialize(document).unwrap();
        (object["kind"].as_str().unwrap().to_owned(), object)
    });
    objects.collect()
}

fn pod(values: &str) -> Value {
    render(values)["Deployment"]["spec"]["template"]["spec"].clone()
}

fn variable<'a>(pod: &'a Value, name: &str) -> Option<&'a str> {
    let variables = pod["containers"][0]["env"].as_array().unwrap();
    variables.iter().find(|variable| variable["name"] == name)?["value"].as_str()
}

#[test]
#[ignore = "needs scripts/fetch-tools"]
fn helm_lints_the_chart_and_refuses_mistaken_values() {
    for values in ["", MONITORING, "gpu.enabled=true,tlsSecret=tls,models.url=s3://models"] {
        stdout_of(tool("helm").args(["lint", "--strict", CHART, "--set", values]));
    }
    let mistakes = [
        ("model.url=s3://models", "'model' not allowed"),
        ("models.url=/models", "does not match pattern"),
        ("models.url=s3://models,models.volume.nfs.path=/", "not both"),
    ];
    for (values, complaint) in mistakes {
        let stderr = String::from_utf8(template(values).output().unwrap().stderr).unwrap();
        assert!(stderr.contains(complaint), "{stderr}");
    }
}

#[test]
#[ignore = "needs scripts/fetch-tools"]
fn every_object_finds_the_one_that_it_refers_to() {
    let objects = render(MONITORING);
    let (deployment, service) = (&objects["Deployment"], &objects["Service"]);
    let pod = &deployment["spec"]["template"];
    let selectors = [
        (&deployment["spec"]["selector"]["matchLabels"], pod),
        (&service["spec"]["selector"], pod),
        (&objects["PodDisruptionBudget"]["spec"]["selector"]["matchLabels"], pod),
        (&objects["ServiceMonitor"]["spec"]["selector"]["matchLabels"], service),
    ];
    for (selector, selected) in selectors {
        assert_eq!(selector["app.kubernetes.io/instance"], "search");
        for (label, value) in selector.as_object().unwrap() {
            assert_eq!(&selected["metadata"]["labels"][label], value);
        }
    }
    let autoscaler = &objects["HorizontalPodAutoscaler"]["spec"];
    assert_eq!(autoscaler["scaleTargetRef"]["name"], deployment["metadata"]["name"]);
    assert_eq!(pod["spec"]["serviceAccountName"], objects["ServiceAccount"]["metadata"]["name"]);

    let (monitor, port) = (&objects["ServiceMonitor"]["spec"], &service["spec"]["ports"][0]);
    assert_eq!(monitor["endpoints"][0]["port"], port["name"]);
    assert_eq!(port["targetPort"], pod["spec"]["containers"][0]["ports"][0]["name"]);
    assert_eq!(service["metadata"]["labels"][monitor["jobLabel"].as_str().unwrap()], "intentd");
}

#[test]
#[ignore = "needs scripts/fetch-tools"]
fn the_chart_carries_the_same_alerts_and_dashboard() {
    let objects = render(MONITORING);
    let read = |path| fs::read_to_string(project_path(path)).unwrap();
    let alerts: Value = serde_yaml_ng::from_str(&read("deploy/prometheus/alerts.yaml")).unwrap();
    assert_eq!(objects["PrometheusRule"]["spec"], alerts);
    assert_eq!(objects["ConfigMap"]["data"]["intentd.json"], read("deploy/grafana/dashboard.json"));
}

#[test]
#[ignore = "needs scripts/fetch-tools"]
fn an_upgrade_does_not_undo_the_autoscalers_count() {
    assert_eq!(render("")["Deployment"]["spec"].get("replicas"), None);
    let fixed = render("autoscaling.enabled=false,replicas=5");
    assert_eq!(fixed["Deployment"]["spec"]["replicas"], 5);
    assert!(!fixed.contains_key("HorizontalPodAutoscaler"));
}

#[test]
#[ignore = "needs scripts/fetch-tools"]
fn the_grace_period_outlasts_the_delay_and_the_drain() {
    let pod = pod("shutdown.delaySeconds=20,shutdown.drainSeconds=60");
    assert_eq!(variable(&pod, "INTENTD_SHUTDOWN_DELAY"), Some("20s"));
    assert_eq!(variable(&pod, "INTENTD_DRAIN_TIMEOUT"), Some("60s"));
    assert_eq!(pod["terminationGracePeriodSeconds"], 85);
}

#[test]
#[ignore = "needs scripts/fetch-tools"]
fn the_gpu_option_picks_the_image_the_device_and_the_resources() {
    let (cpu, gpu) = (pod(""), pod("gpu.enabled=true"));
    let (version, container) = (env!("CARGO_PKG_VERSION"), &gpu["containers"][0]);
    assert_eq!(cpu["containers"][0]["image"], format!("intentd:{version}"));
    assert_eq!(cpu["containers"][0]["resources"]["limits"], json!({"cpu": "2", "memory": "1Gi"}));
    assert_eq!(container["image"], format!("intentd:{version}-cuda"));
    let limits = json!({"cpu": "2", "memory": "8Gi", "nvidia.com/gpu": 1});
    assert_eq!(container["resources"]["limits"], limits);
    assert_eq!(variable(&gpu, "INTENTD_DEVICE"), Some("cuda"));
}

#[test]
#[ignore = "needs scripts/fetch-tools"]
fn models_certificates_and_settings_reach_the_server() {
    assert_eq!(variable(&pod(""), "INTENTD_MODELS"), None);
    assert_eq!(variable(&pod("models.url=s3://a/b"), "INTENTD_MODELS"), Some("s3://a/b"));

    let pod = pod("models.volume.nfs.path=/a,tlsSecret=b,env.INTENTD_MAX_BODY_BYTES=16000000");
    let container = &pod["containers"][0];
    assert_eq!(pod["volumes"][0], json!({"name": "models", "nfs": {"path": "/a"}}));
    assert_eq!(
        variable(&pod, "INTENTD_MODELS"),
        container["volumeMounts"][0]["mountPath"].as_str()
    );
    assert_eq!(variable(&pod, "INTENTD_MAX_BODY_BYTES"), Some("16000000"));
    for probe in ["startupProbe", "readinessProbe", "livenessProbe"] {
        assert_eq!(container[probe]["httpGet"]["scheme"], "HTTPS");
    }
}

#[test]
#[ignore = "needs scripts/fetch-tools"]
fn a_pod_that_waits_for_its_first_model_gets_no_traffic_and_is_not_killed() {
    let container = &pod("")["containers"][0];
    let paths = ["startupProbe", "livenessProbe", "readinessProbe"]
        .map(|probe| &container[probe]["httpGet"]["path"]);
    assert_eq!(paths, ["/healthz", "/healthz", "/readyz"]);
}
