//! Delta tables. Their log says which files, rows and columns are current, and delta_kernel reads
//! it.

mod engine;
mod rows;

use std::collections::BTreeMap;
use std::fmt::Display;
use std::ops::Bound;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use delta_kernel::Snapshot;
use delta_kernel::scan::StatsOptions;
use delta_kernel::scan::state::{DvInfo, ScanFile};
use delta_kernel::schema::{DataType, StructField};
use delta_kernel::table_features::ColumnMappingMode;
use url::Url;

use crate::error::{InputError, Result};
use crate::folder::{FolderCell, cells_of};
use crate::store::{Root, Store};
use engine::LogEngine;

/// One version of a table.
pub(crate) struct DeltaTable {
    log: Arc<Log>,
    /// The current files by real path, each with its partition values and deletion vector.
    files: BTreeMap<PathBuf, (Vec<FolderCell>, DvInfo)>,
}

struct Log {
    folder: PathBuf,
    url: Url,
    engine: LogEngine,
    version: u64,
    columns: Vec<(String, String)>,
}

/// What the log says about one of the table's files.
#[derive(Clone)]
pub(crate) struct DeltaFile {
    log: Arc<Log>,
    deletions: DvInfo,
}

fn refused(error: impl Display) -> InputError {
    // With RUST_BACKTRACE set, the kernel's message goes on with its stack.
    let cause = error.to_string().lines().next().unwrap_or_default().to_owned();
    InputError::new(format!("this Delta table cannot be read: {cause}"))
}

impl DeltaTable {
    /// Reads the log up to a `version`, or else to its end. Nothing outside `root` is read.
    pub fn open(
        store: &Store,
        folder: &Path,
        root: Option<&Root>,
        version: Option<u64>,
    ) -> Result<DeltaTable> {
        if root.is_some_and(|root| !root.holds(folder)) {
            return Err(refused("its log lies outside the --data folder"));
        }
        let url = store.url_of(&folder.join("_delta_log")).and_then(|log| log.join(".").ok());
        let url = url.ok_or_else(|| refused("its path is no URL"))?;
        let engine = LogEngine { store: store.clone(), root: root.cloned() };
        let builder =
            version.into_iter().fold(Snapshot::builder_for(&url), |it, at| it.at_version(at));
        let snapshot = builder.build(&engine).map_err(refused)?;
        let (table, schema) = (snapshot.table_configuration(), snapshot.schema());
        let (mode, partitioned) =
            (table.column_mapping_mode(), table.metadata().partition_columns());
        let mut columns = Vec::new();
        let stored = schema.fields().filter(|field| !partitioned.contains(&field.name));
        stored.for_each(|field| add_field(field, ("", ""), mode, &mut columns));

        let scan = snapshot.clone().scan_builder().with_stats(StatsOptions::none());
        let scan = scan.without_row_transforms().build().map_err(refused)?;
        let mut found = Vec::new();
        for batch in Vec::from_iter(scan.scan_metadata(&engine).map_err(refused)?) {
            let add = |found: &mut Vec<ScanFile>, file| found.push(file);
            found = batch.and_then(|batch| batch.visit_scan_files(found, add)).map_err(refused)?;
        }
        let entry = |mut file: ScanFile| {
            let path = url.join(&file.path).ok().and_then(|url| store.path_at(&url));
            let path = path.ok_or_else(|| refused("it has a file that lies in other storage"))?;
            let cell = |name: &String| {
                let stored = schema.field(name).map(|it| it.physical_name(mode));
                let value =
                    stored.and_then(|it| file.partition_values.remove(it)).unwrap_or_default();
                FolderCell { column: name.clone(), value, is_incidental: false }
            };
            Ok((path, (partitioned.iter().map(cell).collect(), file.dv_info)))
        };
        let files = found.into_iter().map(entry).collect::<Result<_>>()?;
        let (folder, version) = (folder.to_owned(), snapshot.version());
        Ok(DeltaTable { log: Arc::new(Log { folder, url, engine, version, columns }), files })
    }

    /// The current file at a real path.
    pub fn file(&self, real: &Path) -> Option<DeltaFile> {
        let (_, deletions) = self.files.get(real)?;
        Some(DeltaFile { log: self.log.clone(), deletions: deletions.clone() })
    }

    /// The current files at or under a real path in the table, each with its folder cells.
    pub fn files_under(
        &self,
        real: &Path,
    ) -> impl Iterator<Item = (&Path, Vec<FolderCell>, DeltaFile)> {
        // A clone's files lie in the table that it was made from.
        let is_whole = real == self.log.folder;
        let from = if is_whole { Bound::Unbounded } else { Bound::Included(real) };
        let later = self.files.range::<Path, _>((from, Bound::Unbounded));
        later.take_while(move |it| is_whole || it.0.starts_with(real)).map(
            |(path, (cells, deletions))| {
                let mut folder = cells_of(&self.log.folder.join("file"), 0);
                folder.extend_from_slice(cells);
                (&**path, folder, DeltaFile { log: self.log.clone(), deletions: deletions.clone() })
            },
        )
    }
}

/// Adds the names of the columns in a field, as the table has them and as its files do.
fn add_field(
    field: &StructField,
    outer: (&str, &str),
    mode: ColumnMappingMode,
    columns: &mut Vec<(String, String)>,
) {
    let names = (outer.0.to_owned() + &field.name, outer.1.to_owned() + field.physical_name(mode));
    add_values(&field.data_type, names, mode, columns);
}

fn add_values(
    kind: &DataType,
    (name, stored): (String, String),
    mode: ColumnMappingMode,
    columns: &mut Vec<(String, String)>,
) {
    match kind {
        DataType::Struct(fields) => {
            let outer = (name + ".", stored + ".");
            fields.fields().for_each(|field| add_field(field, (&outer.0, &outer.1), mode, columns));
        }
        DataType::Array(list) => add_values(&list.element_type, (name, stored), mode, columns),
        DataType::Map(map) => [(".key", &map.key_type), (".value", &map.value_type)]
            .into_iter()
            .for_each(|(part, kind)| {
                add_values(kind, (name.clone() + part, stored.clone() + part), mode, columns);
            }),
        _ => columns.push((name.trim().to_owned(), stored.trim().to_owned())),
    }
}

impl DeltaFile {
    /// The table's folder.
    pub fn table(&self) -> &Path {
        &self.log.folder
    }

    pub fn version(&self) -> u64 {
        self.log.version
    }

    /// The name of each column, with the one that it has in the files. Older files may lack it.
    pub fn columns(&self) -> &[(String, String)] {
        &self.log.columns
    }

    /// The rows that the file's deletion vector removes, in order.
    pub fn deleted_rows(&self) -> Result<Vec<u64>> {
        let rows = self.deletions.get_row_indexes(&self.log.engine, &self.log.url);
        Ok(rows.map_err(refused)?.unwrap_or_default())
    }
}
