//! Encrypts provider keys, and signs tokens, with a key that is kept beside the database, not in it.

use std::io::Write;

use anyhow::Context;
use base64::prelude::{BASE64_STANDARD, Engine};
use chacha20poly1305::aead::{Aead, AeadCore, KeyInit, OsRng, Payload};
use chacha20poly1305::{XChaCha20Poly1305, XNonce};
use secrecy::SecretString;

use super::Config;

const KEY_FILE: &str = "secret.key";
const NONCE_BYTES: usize = 24;

pub struct Vault {
    cipher: XChaCha20Poly1305,
    signing_key: [u8; 32],
}

type Key = [u8; 32];

pub fn as_hex(key: &Key) -> String {
    blake3::Hash::from_bytes(*key).to_string()
}

fn from_hex(text: &str) -> Option<Key> {
    blake3::Hash::from_hex(text).ok().map(Key::from)
}

fn store(config: &Config, key: &[u8]) -> anyhow::Result<()> {
    let mut draft = tempfile::NamedTempFile::new_in(config.folder()?)?;
    draft.write_all(key)?;
    draft.as_file().sync_all()?;
    Ok(draft.persist(config.data_dir.join(KEY_FILE)).map(drop)?)
}

/// From the environment, or else from the data folder, where it is made if need be.
pub fn key(config: &Config) -> anyhow::Result<Key> {
    if let Some(text) = config.variable("HOPWIRE_SECRET") {
        return from_hex(text)
            .context("HOPWIRE_SECRET must be 64 hexadecimal characters, as from `openssl rand -hex 32`.");
    }
    let path = config.data_dir.join(KEY_FILE);
    if !path.exists() {
        store(config, &XChaCha20Poly1305::generate_key(&mut OsRng))?;
    }
    let damaged = || format!("{} is damaged. Restore it, or delete it and enter the keys again.", path.display());
    std::fs::read(&path)?.try_into().ok().with_context(damaged)
}

/// The key that the server uses, which a new one would not be.
pub fn existing_key(config: &Config) -> anyhow::Result<Key> {
    anyhow::ensure!(
        config.variable("HOPWIRE_SECRET").is_some() || config.data_dir.join(KEY_FILE).exists(),
        "The secret key is not here. Set HOPWIRE_SECRET, or --data-dir, as for the server."
    );
    key(config)
}

/// Takes over a backup's key, without which its provider keys and visitors could not be read.
pub fn adopt(config: &Config, hex: &str) -> anyhow::Result<()> {
    let adopted = from_hex(hex).context("Its secret key is damaged.")?;
    if config.variable("HOPWIRE_SECRET").is_none() {
        return store(config, &adopted);
    }
    anyhow::ensure!(
        key(config)? == adopted,
        "HOPWIRE_SECRET is not the backup's key. Set it to the \"secret\" in the backup's manifest, or unset it."
    );
    Ok(())
}

impl Vault {
    pub fn open(config: &Config) -> anyhow::Result<Self> {
        let key = key(config)?;
        Ok(Self {
            cipher: XChaCha20Poly1305::new(&key.into()),
            signing_key: blake3::derive_key("Hopwire signatures", &key),
        })
    }

    /// Its `==` takes the same time whatever differs.
    pub fn sign(&self, text: &str) -> blake3::Hash {
        blake3::keyed_hash(&self.signing_key, text.as_bytes())
    }

    /// The result opens only for the same `purpose`.
    pub fn seal(&self, secret: &str, purpose: &str) -> Option<String> {
        let nonce = XChaCha20Poly1305::generate_nonce(&mut OsRng);
        let sealed = self.cipher.encrypt(&nonce, Payload { msg: secret.as_bytes(), aad: purpose.as_bytes() }).ok()?;
        Some(BASE64_STANDARD.encode([&nonce[..], &sealed].concat()))
    }

    pub fn unseal(&self, sealed: &str, purpose: &str) -> Option<SecretString> {
        let bytes = BASE64_STANDARD.decode(sealed).ok()?;
        let (nonce, msg) = bytes.split_first_chunk::<NONCE_BYTES>()?;
        let secret = self.cipher.decrypt(&XNonce::from(*nonce), Payload { msg, aad: purpose.as_bytes() }).ok()?;
        String::from_utf8(secret).ok().map(SecretString::from)
    }
}
