//! Gives delta_kernel the files of a table's log.
//!
//! The kernel's default engine would more than double the program's size and start-up work, for
//! cloud stores and query code that reading a log does not need. This one also keeps a worker
//! within its folder.

use std::io::{self, Read};
use std::path::PathBuf;
use std::sync::Arc;

use arrow_array::{Array, StructArray};
use bytes::Bytes;
use delta_kernel::schema::{DataType, MetadataColumnSpec, SchemaRef, StructField, StructType};
use delta_kernel::{
    Engine, EngineData, EvaluationHandler, FileDataReadResultIterator, FileMeta, FileSize,
    FileSlice, FilteredEngineData, JsonHandler, KernelError, KernelResult, KernelResultIterator,
    KernelResultIteratorStatic, ParquetFooter, ParquetHandler, PredicateRef, StorageHandler,
};
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{ArrowReaderOptions, ParquetRecordBatchReaderBuilder};
use serde_json::Map;
use url::Url;

use super::rows::{Evaluation, LogRows, json_of, not_needed};
use crate::guard::{check_nesting, guarded};
use crate::store::{Entry, Opened, Root, Store};

#[derive(Clone)]
pub(super) struct LogEngine {
    pub store: Store,
    /// A folder that nothing may lead out of.
    pub root: Option<Root>,
}

impl LogEngine {
    fn find(&self, url: &Url) -> KernelResult<(PathBuf, Entry)> {
        let path = self.store.path_at(url);
        let path =
            path.ok_or_else(|| KernelError::generic("it names a file that lies in other storage"))?;
        let admit = || {
            self.root
                .iter()
                .try_for_each(|it| it.admit(&path).map(drop))
                .map_err(KernelError::generic)
        };
        // A store is not even asked about a key outside the folder.
        if self.store.is_remote() {
            admit()?;
        }
        match self.store.find(&path) {
            Ok(entry) => admit().map(|()| (path, entry)),
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                Err(KernelError::file_not_found(path.display()))
            }
            Err(error) => Err(error.into()),
        }
    }

    fn open(&self, url: &Url) -> KernelResult<Opened> {
        Ok(self.store.file(&self.find(url)?.0)?.open()?)
    }

    fn read(&self, url: &Url) -> KernelResult<Bytes> {
        let mut bytes = Vec::new();
        self.open(url)?.from(0).read_to_end(&mut bytes)?;
        Ok(bytes.into())
    }

    fn parquet(&self, url: &Url) -> KernelResult<ParquetRecordBatchReaderBuilder<Opened>> {
        let file = self.open(url)?;
        let options = ArrowReaderOptions::new().with_skip_arrow_metadata(true);
        guarded("Parquet", || {
            check_nesting(&file)?;
            ParquetRecordBatchReaderBuilder::try_new_with_options(file, options)
        })
        .map_err(KernelError::generic)
    }

    fn read_checkpoint(
        &self,
        url: &Url,
        schema: SchemaRef,
    ) -> KernelResult<FileDataReadResultIterator> {
        let builder = self.parquet(url)?;
        let is_wanted = |path: &[String]| match (
            schema.field(&path[0]).map(StructField::data_type),
            path.get(1),
        ) {
            (Some(DataType::Struct(fields)), Some(inner)) => fields.field(inner).is_some(),
            (field, _) => field.is_some(),
        };
        let stored = builder.parquet_schema();
        let leaves =
            (0..stored.num_columns()).filter(|&leaf| is_wanted(stored.column(leaf).path().parts()));
        let columns = ProjectionMask::leaves(stored, leaves);
        let mut batches = guarded("Parquet", || builder.with_projection(columns).build())
            .map_err(KernelError::generic)?;
        Ok(Box::new(std::iter::from_fn(move || {
            let batch =
                guarded("Parquet", || batches.next().transpose()).map_err(KernelError::generic);
            Some(batch.transpose()?.map(|batch| {
                let actions = StructArray::from(batch);
                LogRows::boxed((0..actions.len()).map(|row| json_of(&actions, row)).collect())
            }))
        })))
    }
}

impl Engine for LogEngine {
    fn evaluation_handler(&self) -> Arc<dyn EvaluationHandler> {
        Arc::new(Evaluation)
    }

    fn storage_handler(&self) -> Arc<dyn StorageHandler> {
        Arc::new(self.clone())
    }

    fn json_handler(&self) -> Arc<dyn JsonHandler> {
        Arc::new(self.clone())
    }

    fn parquet_handler(&self) -> Arc<dyn ParquetHandler> {
        Arc::new(self.clone())
    }
}

impl StorageHandler for LogEngine {
    /// Leaves out subfolders, whose files are read only where a commit or a checkpoint names them.
    fn list_from(&self, from: &Url) -> KernelResult<KernelResultIteratorStatic<FileMeta>> {
        let paths = self.store.entries(&self.find(&from.join(".")?)?.0)?.into_iter();
        let files = paths.filter(|path| matches!(self.store.find(path), Ok(Entry::File(_))));
        let later = files.filter_map(|path| self.store.url_of(&path)).filter(|url| url > from);
        Ok(Box::new(later.map(|url| self.head(&url)).collect::<Vec<_>>().into_iter()))
    }

    fn read_files(&self, files: Vec<FileSlice>) -> KernelResult<KernelResultIteratorStatic<Bytes>> {
        let engine = self.clone();
        Ok(Box::new(files.into_iter().map(move |(url, range)| {
            let bytes = engine.read(&url)?;
            let within = |offset: u64| bytes.len().min(offset as usize);
            Ok(range.map_or(bytes.clone(), |it| {
                bytes.slice(within(it.start)..within(it.end.max(it.start)))
            }))
        })))
    }

    fn head(&self, url: &Url) -> KernelResult<FileMeta> {
        let size = self.store.file(&self.find(url)?.0)?.stamp.size;
        Ok(FileMeta { location: url.clone(), last_modified: 0, size })
    }

    fn copy_atomic(&self, _: &Url, _: &Url) -> KernelResult<()> {
        not_needed("copying")
    }

    fn put(&self, _: &Url, _: Bytes, _: bool) -> KernelResult<()> {
        not_needed("writing")
    }

    fn delete(&self, _: &Url) -> KernelResult<()> {
        not_needed("deleting")
    }
}

impl JsonHandler for LogEngine {
    fn read_json_files(
        &self,
        files: &[FileMeta],
        schema: SchemaRef,
        _: Option<PredicateRef>,
    ) -> KernelResult<FileDataReadResultIterator> {
        let (engine, files) = (self.clone(), files.to_vec());
        let source =
            schema.metadata_column(&MetadataColumnSpec::FilePath).map(|it| it.name.clone());
        Ok(Box::new(files.into_iter().map(move |file| {
            let text = engine.read(&file.location)?;
            let actions = serde_json::Deserializer::from_slice(&text).into_iter::<Map<_, _>>();
            let source = source.clone().map(|name| (name, file.location.as_str().into()));
            let actions =
                actions.map(|action| Ok(action?.into_iter().chain(source.clone()).collect()));
            actions.collect::<KernelResult<_>>().map(LogRows::boxed)
        })))
    }

    fn parse_json(
        &self,
        _: Box<dyn EngineData>,
        _: SchemaRef,
    ) -> KernelResult<Box<dyn EngineData>> {
        not_needed("statistics")
    }

    fn write_json_file(
        &self,
        _: &Url,
        _: KernelResultIterator<'_, FilteredEngineData>,
        _: bool,
    ) -> KernelResult<FileSize> {
        not_needed("writing")
    }
}

impl ParquetHandler for LogEngine {
    fn read_parquet_files(
        &self,
        files: &[FileMeta],
        schema: SchemaRef,
        _: Option<PredicateRef>,
    ) -> KernelResult<FileDataReadResultIterator> {
        let (engine, files) = (self.clone(), files.to_vec());
        Ok(Box::new(files.into_iter().flat_map(move |file| {
            let batches = engine.read_checkpoint(&file.location, schema.clone());
            batches.unwrap_or_else(|error| Box::new(std::iter::once(Err(error))))
        })))
    }

    /// With no statistics to read, the kernel asks only which actions a checkpoint has.
    fn read_parquet_footer(&self, file: &FileMeta) -> KernelResult<ParquetFooter> {
        let (builder, nothing) = (self.parquet(&file.location)?, StructType::try_new([])?);
        let fields = builder.schema().fields().iter();
        let actions = fields.map(|it| StructField::nullable(it.name(), nothing.clone()));
        Ok(ParquetFooter { schema: StructType::try_new(actions)?.into() })
    }

    fn write_parquet_file(
        &self,
        _: Url,
        _: KernelResultIteratorStatic<Box<dyn EngineData>>,
    ) -> KernelResult<FileSize> {
        not_needed("writing")
    }
}
