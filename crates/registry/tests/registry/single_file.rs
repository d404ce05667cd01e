use std::fs::{self, File};
use std::os::unix::fs::symlink;
use std::path::Path;
use std::time::SystemTime;

use intent_registry::ProblemKind;
use tempfile::TempDir;

use crate::shelf::Replica;

#[test]
fn a_file_counts_up_only_when_new_contents_load() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("search.safetensors");
    fs::write(&path, "good").unwrap();
    let mut replica = Replica::of(&path);
    for (contents, live) in
        [("bad", (1, "good")), ("good", (1, "good")), ("good too", (2, "good too"))]
    {
        fs::write(&path, contents).unwrap();
        assert_eq!(replica.live(), live);
    }
    fs::remove_file(&path).unwrap();
    assert_eq!(replica.live().0, 2);
    replica.assert_reports(ProblemKind::Missing, "no such file");
}

/// Updates a volume as the kubelet does, with the same time on every file.
fn project(volume: &Path, generation: &str, contents: &str) {
    let file = volume.join(generation).join("search.safetensors");
    fs::create_dir(volume.join(generation)).unwrap();
    fs::write(&file, contents).unwrap();
    File::open(file).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
    symlink(generation, volume.join("..data_tmp")).unwrap();
    fs::rename(volume.join("..data_tmp"), volume.join("..data")).unwrap();
}

#[test]
fn a_kubernetes_link_swap_reloads_once_even_with_equal_times_and_sizes() {
    let volume = TempDir::new().unwrap();
    let path = volume.path().join("search.safetensors");
    project(volume.path(), "..1", "good a");
    symlink("..data/search.safetensors", &path).unwrap();
    let mut replica = Replica::of(&path);

    project(volume.path(), "..2", "good b");
    assert_eq!(replica.live(), (2, "good b"));
    project(volume.path(), "..3", "good b");
    assert_eq!(replica.live(), (2, "good b"));
    assert_eq!(replica.loads(), [1, 2]);
}
