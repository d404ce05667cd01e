use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::mpsc::{self, Receiver};
use std::{fs, thread};

use intent_teacher::Hub;
use tempfile::TempDir;

use crate::{load, tiny_folder};

const NAME: &str = "someone/tiny";

/// A loopback server with the tiny teacher, and an empty cache.
struct Mock {
    hub: Hub,
    requests: Receiver<String>,
    _cache: TempDir,
}

/// The first `cut_downloads` downloads of the weights stop half way.
fn mock(mut cut_downloads: usize) -> Mock {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let endpoint = format!("http://{}", listener.local_addr().unwrap());
    let (log, requests) = mpsc::channel();
    let folder = tiny_folder();
    let files = ["config.json", "tokenizer.json", "model.safetensors"]
        .map(|file| (file, fs::read(folder.path().join(file)).unwrap()));
    thread::spawn(move || {
        for mut stream in listener.incoming().map(Result::unwrap) {
            let lines = BufReader::new(&stream).lines().map(Result::unwrap);
            let request = lines.take_while(|line| !line.is_empty()).collect::<Vec<_>>().join("\n");
            let (status, body) = (files.iter())
                .find(|(file, _)| request.contains(&format!("/{NAME}/resolve/c0ffee/{file} ")))
                .map_or((404, &[][..]), |(_, bytes)| (200, bytes));
            let status = if request.starts_with(&format!("HEAD /{NAME}/")) { 200 } else { status };
            let is_cut = request.contains("safetensors") && cut_downloads > 0;
            cut_downloads -= usize::from(is_cut);
            log.send(request).unwrap();

            let size = body.len();
            let headers = format!("connection: close\r\ncontent-length: {size}");
            write!(stream, "HTTP/1.1 {status} -\r\nx-repo-commit: c0ffee\r\n{headers}\r\n\r\n")
                .unwrap();
            stream.write_all(&body[..if is_cut { size / 2 } else { size }]).unwrap();
        }
    });
    let cache = tempfile::tempdir().unwrap();
    let hub = Hub { endpoint, cache: Some(cache.path().into()), token: None, offline: false };
    Mock { hub, requests, _cache: cache }
}

/// The error, which always says how to go on.
#[track_caller]
fn refusal(hub: &Hub, name: &str) -> String {
    let error = hub.locate(name, &mut drop).unwrap_err().to_string();
    assert!(error.contains("--teacher none") && error.contains("--teacher FOLDER"), "{error}");
    error
}

#[test]
fn a_model_is_announced_then_downloaded_once() {
    let mut mock = mock(0);
    mock.hub.token = Some("secret".into());
    let mut notes = Vec::new();
    let mut note = |note| notes.push((note, mock.requests.try_iter().count()));
    let folder = mock.hub.locate(NAME, &mut note).unwrap();
    assert!(matches!(&notes[..], [(note, 0)] if note.starts_with("Downloading someone/tiny")));
    assert!(folder.ends_with("models--someone--tiny/snapshots/c0ffee"));
    assert_eq!(load(&folder).transformer().spec().width, 32);
    assert_eq!(mock.requests.try_iter().filter(|sent| sent.contains("Bearer secret")).count(), 5);

    assert_eq!(mock.hub.locate(NAME, &mut |note| panic!("{note}")).unwrap(), folder);
    assert_eq!(mock.requests.try_iter().count(), 0);
}

#[test]
fn a_download_cut_short_is_never_used() {
    let mock = mock(1);
    assert!(refusal(&mock.hub, NAME).contains("model.safetensors"));
    assert_eq!(load(&mock.hub.locate(NAME, &mut drop).unwrap()).transformer().spec().width, 32);
}

#[test]
fn an_unknown_name_is_reported() {
    assert!(refusal(&mock(0).hub, "someone/else").contains("answered 404, so check the name"));
}

#[test]
fn offline_mode_uses_only_the_cache() {
    let mut mock = mock(0);
    let folder = mock.hub.locate(NAME, &mut drop).unwrap();
    mock.requests.try_iter().for_each(drop);
    mock.hub.offline = true;
    assert_eq!(mock.hub.locate(NAME, &mut drop).unwrap(), folder);
    assert!(refusal(&mock.hub, "someone/else").contains("HF_HUB_OFFLINE"));
    assert_eq!(mock.requests.try_iter().count(), 0);
}

#[test]
fn an_unreachable_hub_is_reported() {
    let mut mock = mock(0);
    let closed = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    mock.hub.endpoint = format!("http://{closed}");
    assert!(refusal(&mock.hub, NAME).contains(&closed.to_string()));
}

#[test]
fn a_mistyped_path_is_never_sent() {
    let mock = mock(0);
    for path in ["", "tiny", "./tiny", "../tiny", "/no/tiny", "~/tiny", "a/b/c", "a/", "src/tiny"] {
        assert!(refusal(&mock.hub, path).contains("neither a folder nor a name"), "{path}");
    }
    assert_eq!(mock.requests.try_iter().count(), 0);
}
