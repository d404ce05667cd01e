use std::collections::HashMap;
use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};

use intent_model::{Labels, Manifest, Model, ModelError, NetworkSpec, Part};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use safetensors::SafeTensors;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

fn model() -> Model {
    let network: NetworkSpec = serde_json::from_value(json!({
        "word_dimension": 4,
        "layers": [{"type": "recurrent", "cell": "gru", "units": 3, "bidirectional": true}],
        "readouts": [{"layer": 1, "pooling": "attention"}],
        "bag": {"word_ngrams": 2},
    }))
    .unwrap();
    let labels = Labels { names: vec!["time".into(), "weather".into()], ..Labels::default() };
    Model::random(Manifest::new(network, labels), &["time in paris", "天气"], 1).unwrap()
}

fn envelope(bytes: &[u8]) -> Value {
    let (_, header) = SafeTensors::read_metadata(bytes).unwrap();
    serde_json::from_str(&header.metadata().as_ref().unwrap()["intentd"]).unwrap()
}

/// The file with an edited envelope, and the checksum that the format's description gives it.
fn resealed(bytes: &[u8], edit: impl FnOnce(&mut Value)) -> Vec<u8> {
    let mut envelope = envelope(bytes);
    edit(&mut envelope);
    let write = |checksum: String| {
        let mut envelope = envelope.clone();
        envelope["checksum"] = checksum.into();
        let metadata = HashMap::from([("intentd".into(), envelope.to_string())]);
        safetensors::serialize(SafeTensors::deserialize(bytes).unwrap().tensors(), Some(metadata))
            .unwrap()
    };
    write(hex::encode(Sha256::digest(write("0".repeat(64)))))
}

fn refusal(bytes: &[u8]) -> ModelError {
    Model::from_bytes(bytes).err().expect("the file was accepted")
}

#[test]
fn a_model_comes_back_from_its_file_whole() {
    let (model, folder) = (model(), tempfile::tempdir().unwrap());
    let path = folder.path().join("model.safetensors");
    fs::write(&path, "an older file").unwrap();
    model.write(&path).unwrap();

    let read = Model::read(&path).unwrap();
    assert_eq!(read.manifest(), model.manifest());
    assert_eq!(read.weights(), model.weights());
    assert_eq!(read.encoder().vocabulary().words(), ["time", "in", "paris", "天", "气"]);
    assert_eq!(read.to_bytes().unwrap(), fs::read(&path).unwrap());
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[test]
fn every_truncation_and_every_altered_byte_is_refused() {
    let bytes = model().to_bytes().unwrap();
    for at in 0..bytes.len() {
        assert!(matches!(refusal(&bytes[..at]), ModelError::Container(_)));
        let mut altered = bytes.clone();
        altered[at] ^= 1 << (at % 8);
        refusal(&altered);
    }
}

#[test]
fn a_newer_format_is_named_before_anything_else_is_read() {
    let bytes =
        resealed(&model().to_bytes().unwrap(), |envelope| *envelope = json!({"format_version": 2}));
    assert!(matches!(refusal(&bytes), ModelError::FormatVersion(2)));
}

#[test]
fn another_program_s_safetensors_file_is_told_apart() {
    let bytes = model().to_bytes().unwrap();
    let foreign =
        safetensors::serialize(SafeTensors::deserialize(&bytes).unwrap().tensors(), None).unwrap();
    assert!(matches!(refusal(&foreign), ModelError::Foreign));
}

#[test]
fn a_manifest_that_does_not_fit_its_weights_is_refused_despite_a_true_checksum() {
    let bytes = model().to_bytes().unwrap();
    assert!(Model::from_bytes(&resealed(&bytes, |_| {})).is_ok());
    let edits = [
        ("/network/word_dimension", json!(u64::MAX), "word_dimension must be"),
        ("/network/word_dimension", json!(5), "word table is not"),
        ("/network/layers/0/units", json!(4096), "layers.0.forward.input is not"),
        ("/network/readouts/0/layer", json!(2), "deepest readout"),
        ("/labels/names", json!(["b", "a"]), "out of order"),
        ("/labels/out_of_scope", json!(2), "out-of-scope"),
        ("/labels/taxonomy", json!({"parents": ["p"], "parent_of": [0, 1]}), "taxonomy"),
        ("/calibration/temperature", json!(0), "temperature"),
        ("/calibration/thresholds", json!([0.5]), "threshold"),
        ("/char_ngrams/min", json!(0), "n-grams"),
        ("/rules", json!([{"pattern": "a", "label": 9, "force": true}]), "unknown label"),
        ("/rules", json!([{"pattern": "(", "label": 0, "force": true}]), "rule 1"),
        ("/probes", json!([{"query": "a", "probabilities": [1]}]), "probes"),
    ];
    for (pointer, value, cause) in edits {
        let edited = resealed(&bytes, |envelope| {
            *envelope["manifest"].pointer_mut(pointer).unwrap() = value
        });
        let message = refusal(&edited).to_string();
        assert!(message.contains(cause), "{pointer}: {message}");
    }
}

#[test]
fn a_weight_that_is_not_finite_is_refused() {
    let model = model();
    let mut weights = model.weights().clone();
    weights.parts.get_mut(&Part::Head(0)).unwrap().bias[1] = f32::NAN;
    let built = Model::new(
        Manifest::clone(model.manifest()),
        model.encoder().vocabulary().clone(),
        weights,
    );
    assert_eq!(built.err().unwrap().to_string(), "head.0 has a weight that is not finite");
}

#[test]
fn noise_under_any_header_length_is_refused() {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    for length in [0, 1, 50, 1 << 26, 1 << 40, u64::MAX] {
        let noise = (0..100).map(|_| rng.random::<u8>());
        refusal(&Vec::from_iter(length.to_le_bytes().into_iter().chain(noise)));
    }
}

#[test]
fn writing_over_a_model_keeps_its_permissions_and_its_links() {
    let folder = tempfile::tempdir().unwrap();
    let (file, link) = (folder.path().join("file"), folder.path().join("link"));
    fs::write(&file, "an older file").unwrap();
    fs::set_permissions(&file, Permissions::from_mode(0o600)).unwrap();
    symlink(&file, &link).unwrap();
    model().write(&link).unwrap();
    assert!(link.is_symlink() && Model::read(&file).is_ok());
    assert_eq!(fs::metadata(&file).unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn an_endless_file_of_another_kind_is_refused_without_being_read() {
    let message = Model::read("/dev/zero".as_ref()).err().unwrap().to_string();
    assert!(message.contains("is not a model file"), "{message}");
}
