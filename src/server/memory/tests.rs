//! The contract of `ChatMemory`, on every backend and on the one that the manual shows.

use super::*;
use crate::domain::memory::Role;
use crate::server::Config;

mod from_the_manual {
    include!("example.rs");
}

fn said(texts: &[&str]) -> Vec<ChatMessage> {
    texts.iter().map(|text| ChatMessage::new(Role::User, *text)).collect()
}

async fn keeps_the_contract(memory: &dyn ChatMemory) {
    let (one, two) = (memory.create_thread().await.unwrap(), memory.create_thread().await.unwrap());
    assert!(one != two && one.len() >= 20);
    assert!(memory.has_thread(&one).await.unwrap() && !memory.has_thread("other").await.unwrap());
    assert_eq!(memory.load(&one).await.unwrap(), []);

    memory.append(&one, &said(&["a", "b\0'\"é"])).await.unwrap();
    memory.append(&one, &said(&["c"])).await.unwrap();
    assert_eq!(memory.load(&one).await.unwrap(), said(&["a", "b\0'\"é", "c"]));
    assert_eq!(memory.recent(&one, 2).await.unwrap(), said(&["b\0'\"é", "c"]));
    assert_eq!(memory.load(&two).await.unwrap(), []);
    memory.save(&one, &said(&["d"])).await.unwrap();
    assert_eq!(memory.load(&one).await.unwrap(), said(&["d"]));
    memory.clear(&one).await.unwrap();
    assert!(memory.has_thread(&one).await.unwrap() && memory.load(&one).await.unwrap().is_empty());

    let writer = async |name: u8| {
        for number in 0..10 {
            memory.append(&two, &said(&[&format!("{name} {number}")])).await.unwrap();
        }
    };
    futures::future::join_all((0..10).map(writer)).await;
    let all = memory.load(&two).await.unwrap();
    for name in 0..10 {
        let own: Vec<_> = all.iter().filter_map(|message| message.text.strip_prefix(&format!("{name} "))).collect();
        assert_eq!(own.concat(), "0123456789", "appends at once are all kept, in order");
    }

    memory.delete(&two).await.unwrap();
    memory.append(&two, &said(&["late"])).await.unwrap();
    memory.save(&two, &said(&["late"])).await.unwrap();
    assert!(!memory.has_thread(&two).await.unwrap() && memory.load(&two).await.unwrap().is_empty());
    memory.delete(&two).await.unwrap();
    assert!(memory.has_thread(&one).await.unwrap());
}

#[tokio::test(flavor = "multi_thread")]
async fn every_backend_keeps_the_contract() {
    let folder = tempfile::tempdir().unwrap();
    let app = App::open(Config { data_dir: folder.path().into(), ..Config::default() }).await.unwrap();
    for form in forms() {
        let choice = MemoryChoice::named(&form.id).checked(&forms()).unwrap();
        let memory = open(&app, &choice).unwrap();
        if choice.remembers() {
            keeps_the_contract(&*memory).await;
        } else {
            let thread = memory.create_thread().await.unwrap();
            memory.append(&thread, &said(&["a"])).await.unwrap();
            assert!(!memory.has_thread(&thread).await.unwrap() && memory.load(&thread).await.unwrap().is_empty());
        }
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn the_manuals_backend_keeps_the_contract() {
    assert!(include_str!("../../../docs/memory-backends.md").contains(include_str!("example.rs")));
    let backend = &from_the_manual::BACKEND;
    let folder = tempfile::tempdir().unwrap();
    let db = Db::open(&Config { data_dir: folder.path().into(), ..Config::default() }).await.unwrap();
    keeps_the_contract(&*(backend.open)(&db, &MemoryChoice::named(&(backend.form)().id))).await;
}
