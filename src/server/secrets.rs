//! Encrypts provider keys, and signs tokens, with a key that is kept beside the database, not in it.

use std::io::Write;
use std::path::Path;

use anyhow::Context;
use base64::prelude::{BASE64_STANDARD, Engine};
use chacha20poly1305::aead::{Aead, AeadCore, KeyInit, OsRng, Payload};
use chacha20poly1305::{XChaCha20Poly1305, XNonce};
use secrecy::SecretString;

const NONCE_BYTES: usize = 24;

pub struct Vault {
    cipher: XChaCha20Poly1305,
    signing_key: [u8; 32],
}

impl Vault {
    pub fn open(path: &Path) -> anyhow::Result<Self> {
        if !path.exists() {
            let draft = path.with_extension("new");
            let mut options = std::fs::File::options();
            #[cfg(unix)]
            std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
            let mut file = options.write(true).create(true).truncate(true).open(&draft)?;
            file.write_all(&XChaCha20Poly1305::generate_key(&mut OsRng))?;
            file.sync_all()?;
            std::fs::rename(draft, path)?;
        }
        let key = std::fs::read(path)?;
        let signing_key = blake3::derive_key("Hopwire signatures", &key);
        XChaCha20Poly1305::new_from_slice(&key).ok().map(|cipher| Self { cipher, signing_key }).with_context(|| {
            format!("{} is damaged. Restore it, or delete it and enter the keys again.", path.display())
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
