mod broken_folders;
mod choice;
mod embedding;
mod hub;
mod reference;
mod tokenizing;

use std::fs;
use std::path::Path;

use intent_teacher::{Teacher, write_random_teacher};
use intent_torch::to_vec;
use serde_json::Value;
use tch::{Device, Tensor};
use tempfile::TempDir;

const WORDS: [&str; 6] = ["the", "time", "in", "paris", "play", "music"];

fn tiny_folder() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    write_random_teacher(folder.path(), &WORDS, 1).unwrap();
    folder
}

fn load(folder: &Path) -> Teacher {
    let mut note = |note| panic!("a folder needs no download: {note}");
    Teacher::load(folder.to_str().unwrap(), Device::Cpu, &mut note).unwrap()
}

fn tiny_teacher() -> Teacher {
    load(tiny_folder().path())
}

fn embed(teacher: &Teacher, queries: &[&str]) -> Tensor {
    let ids = teacher.tokenize(queries).unwrap();
    teacher.embed(&ids.iter().map(Vec::as_slice).collect::<Vec<_>>()).unwrap()
}

fn largest_difference(left: &Tensor, right: &Tensor) -> f32 {
    assert_eq!(left.size(), right.size());
    to_vec(&(left - right).abs().max()).unwrap()[0]
}

fn edit_json(path: &Path, edit: impl FnOnce(&mut Value)) {
    let mut value = serde_json::from_slice(&fs::read(path).unwrap()).unwrap();
    edit(&mut value);
    fs::write(path, value.to_string()).unwrap();
}

fn edit_tensors(folder: &Path, edit: impl Fn(String, Tensor) -> (String, Tensor)) {
    let path = folder.join("model.safetensors");
    let tensors = Tensor::read_safetensors(&path).unwrap();
    let edited: Vec<_> = tensors.into_iter().map(|(name, tensor)| edit(name, tensor)).collect();
    Tensor::write_safetensors(&edited, path).unwrap();
}
