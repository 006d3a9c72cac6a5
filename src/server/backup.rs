//! A whole install as one ZIP, which either database can be filled from.
//!
//! It holds `manifest.json`, a file of JSON lines for each table, the original of each stored file,
//! and the secret key, without which the saved provider keys cannot be read.

use std::fs::File;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;

use anyhow::{Context, bail, ensure};
use futures::TryStreamExt;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use sqlx::any::AnyRow;
use sqlx::{AssertSqlSafe, Column, Executor, Row};
use zip::write::SimpleFileOptions;

use super::db::{self, MIGRATIONS};
use super::{Config, media, secrets};
use crate::domain::words::listing;

/// They share their syncs to the disk.
const FILES_AT_ONCE: usize = 8;
/// Each comes after those that it refers to.
const TABLES: &str = "workflows snapshots batches idle_requests turns settings media results choices last_results runs calls threads \
    messages chatbots visitors flood components component_changes versions users credentials invitations shares holders current_threads endpoints checkpoints";

#[derive(Serialize, Deserialize)]
struct Manifest {
    /// The last migration that the tables have had.
    schema: i64,
    secret: String,
}

fn fields(row: &AnyRow) -> sqlx::Result<Map<String, Value>> {
    let value = |index: usize| {
        row.try_get::<Option<i64>, _>(index)
            .map(Value::from)
            .or_else(|_| row.try_get::<Option<String>, _>(index).map(Value::from))
    };
    row.columns().iter().map(|column| Ok((column.name().to_owned(), value(column.ordinal())?))).collect()
}

/// From one snapshot of the database, so it may be made while serving. Returns the number of rows and of files.
pub async fn write(config: &Config, path: &Path) -> anyhow::Result<(usize, usize)> {
    ensure!(!path.exists(), "{} exists already. Name a new file.", path.display());
    ensure!(
        config.database_url().is_some() || config.data_dir.join(db::FILE).exists(),
        "There is no Hopwire in {}.",
        config.data_dir.display()
    );
    let (pool, objects) = (db::connect(config, 1).await?, media::Objects::open(config)?);
    let mut snapshot = pool.begin().await?;
    if config.database_url().is_some() {
        snapshot.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY").await?;
    }
    let schema: i64 = sqlx::query_scalar("SELECT max(version) FROM _sqlx_migrations").fetch_one(&mut *snapshot).await?;
    ensure!(
        schema == db::newest_schema(),
        "The database is of another version than this Hopwire. Back it up with the version that serves it."
    );

    // Only its owner can read a temporary file, and it gets its name once it is whole.
    let draft = tempfile::NamedTempFile::new_in(std::path::absolute(path)?.parent().context("Name a file")?)?;
    let (mut archive, options) = (zip::ZipWriter::new(draft), SimpleFileOptions::default().large_file(true));
    archive.start_file("manifest.json", options)?;
    serde_json::to_writer(
        &mut archive,
        &Manifest { schema, secret: secrets::as_hex(&secrets::existing_key(config)?) },
    )?;
    let mut count = 0;
    for table in TABLES.split_whitespace() {
        archive.start_file(format!("tables/{table}.jsonl"), options.compression_level(Some(1)))?;
        let (mut rows, mut lines) = (
            sqlx::query(AssertSqlSafe(format!("SELECT * FROM {table}"))).fetch(&mut *snapshot),
            std::io::BufWriter::new(&mut archive),
        );
        while let Some(row) = rows.try_next().await? {
            writeln!(lines, "{}", Value::Object(fields(&row)?))?;
            count += 1;
        }
        lines.flush()?;
    }
    let hashes: Vec<String> = sqlx::query_scalar("SELECT hash FROM media").fetch_all(&mut *snapshot).await?;
    drop(snapshot);
    let (mut files, mut lost) = (0, Vec::new());
    for hash in &hashes {
        let Some(bytes) = objects.original(hash).await? else {
            // One that was swept since the snapshot was in no use.
            let listed = sqlx::query("SELECT 1 FROM media WHERE hash = $1").bind(hash).fetch_optional(&pool).await?;
            lost.extend(listed.map(|_| hash));
            continue;
        };
        files += 1;
        archive.start_file(format!("media/{hash}"), options.compression_method(zip::CompressionMethod::Stored))?;
        archive.write_all(&bytes)?;
    }
    ensure!(
        files > 0 || lost.is_empty(),
        "Every stored file is missing. Set HOPWIRE_MEDIA_URL, or --data-dir, as for the server."
    );
    let whole = archive.finish()?;
    whole.as_file().sync_all()?;
    whole.persist_noclobber(path)?;
    ensure!(
        lost.is_empty(),
        "It saved all else to {}, but these files are missing from the store: {}.",
        path.display(),
        listing(lost)
    );
    Ok((count, files))
}

/// Only into a database that no Hopwire has used, so nothing is ever overwritten.
pub async fn restore(config: &Config, path: &Path) -> anyhow::Result<(usize, usize)> {
    let mut archive = zip::ZipArchive::new(BufReader::new(File::open(path)?)).context("It is not a whole ZIP")?;
    let manifest: Manifest =
        serde_json::from_reader(archive.by_name("manifest.json").context("It is not a backup of Hopwire")?)?;
    ensure!(manifest.schema <= db::newest_schema(), "It is from a newer Hopwire. Update this one first.");
    let (_alone, pool) = (config.claim_folder()?, db::connect(config, 1).await?);
    for table in ["workflows", "settings", "users", "chatbots", "components"] {
        if sqlx::query(AssertSqlSafe(format!("SELECT 1 FROM {table} LIMIT 1")))
            .fetch_optional(&pool)
            .await
            .is_ok_and(|row| row.is_some())
        {
            bail!("There is data here already. Restore into an empty data folder or database.");
        }
    }
    let used: Option<i64> = sqlx::query_scalar("SELECT max(version) FROM _sqlx_migrations").fetch_one(&pool).await.ok();
    ensure!(
        used.is_none_or(|schema| schema == manifest.schema),
        "This database is of another version than the backup. Restore into a new one."
    );
    secrets::adopt(config, &manifest.secret)?;
    MIGRATIONS.run_to(manifest.schema, &pool).await?;

    let (objects, mut files, mut count) = (media::Objects::open(config)?, 0, 0);
    let entries = 0..archive.len();
    let read = |index| {
        let (mut entry, mut bytes) = (archive.by_index(index)?, Vec::new());
        let Some(hash) = entry.name()?.strip_prefix("media/").map(str::to_owned) else { return Ok(None) };
        entry.read_to_end(&mut bytes)?;
        ensure!(blake3::hash(&bytes).to_string() == hash, "A file in it is damaged.");
        files += 1;
        Ok(Some((hash, bytes)))
    };
    let keep = async |(hash, bytes): (String, Vec<u8>)| Ok(objects.keep(&hash, bytes.into()).await?);
    futures::stream::iter(entries.map(read).filter_map(Result::transpose))
        .try_for_each_concurrent(FILES_AT_ONCE, keep)
        .await?;
    let mut all = pool.begin().await?;
    for table in TABLES.split_whitespace() {
        // An older backup lacks the later tables.
        let entry = match archive.by_name(&format!("tables/{table}.jsonl")) {
            Err(zip::result::ZipError::FileNotFound) => continue,
            entry => entry?,
        };
        for line in BufReader::new(entry).lines() {
            let mut row: Map<String, Value> = serde_json::from_str(&line?)?;
            row.retain(|_, value| !value.is_null());
            ensure!(
                row.keys().all(|name| name.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_')),
                "A table in it is damaged."
            );
            let (names, places): (Vec<&str>, Vec<String>) =
                row.keys().zip(1..).map(|(name, place): (_, u32)| (&**name, format!("${place}"))).unzip();
            let insert = sqlx::query(AssertSqlSafe(format!(
                "INSERT INTO {table} ({}) VALUES ({})",
                names.join(", "),
                places.join(", ")
            )));
            row.values()
                .fold(insert, |insert, value| {
                    if let Some(number) = value.as_i64() { insert.bind(number) } else { insert.bind(value.as_str()) }
                })
                .execute(&mut *all)
                .await?;
            count += 1;
        }
    }
    all.commit().await?;
    MIGRATIONS.run(&pool).await?;
    Ok((count, files))
}
