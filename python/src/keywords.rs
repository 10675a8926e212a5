//! Python's keywords as the library's options. Each keyword has the name of its field.

use std::env;
use std::fmt::Display;
use std::path::PathBuf;
use std::str::FromStr;
use std::sync::Arc;

use cobasket_core::parse::{self, name, positive};
use cobasket_core::{
    CatalogOptions, ClusterOptions, Comparison, Constraints, Count, Error, EvaluateOptions, Input,
    Kind, LoadOptions, Measure, MemoryOptions, Message, NumberOptions, PairQuery, ProcessOptions,
    Query, ReadOptions, RecommendOptions, RuleQuery,
};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict};

use crate::frame::Frame;
use crate::messages::raise;

/// The keywords that a `COBASKET_*` variable stands in for.
const WITH_VARIABLE: [&str; 13] = [
    "checkpoint",
    "credentials",
    "expect_workers",
    "insecure",
    "kernel",
    "local_workers",
    "memory_limit",
    "shared_storage",
    "spill_above",
    "strategy",
    "threads",
    "wait",
    "workers",
];

/// The keywords that were given. The package has dropped `None`, and made a list of any collection.
#[derive(FromPyObject)]
pub struct Keywords<'py>(Bound<'py, PyDict>);

impl<'py> Keywords<'py> {
    pub fn none(py: Python<'py>) -> Self {
        Keywords(PyDict::new(py))
    }

    pub fn load_options(&self) -> PyResult<LoadOptions> {
        let numbers = NumberOptions {
            bins: self.one("bins", parse::bins)?,
            cuts: self.many("cuts", parse::cuts)?,
            max_range_support: self.one("max_range_support", parse::share)?,
            fuzzy: self.flag("fuzzy")?,
            terms: self.path("terms")?,
            t_norm: self.one("t_norm", parse::t_norm)?,
        };
        let (exclude, input, catalog) =
            (self.many("exclude", any)?, self.input()?, self.catalog()?);
        Ok(LoadOptions { exclude, input, numbers, catalog, cluster: self.cluster()? })
    }

    pub fn recommend_options(&self) -> PyResult<RecommendOptions> {
        Ok(RecommendOptions {
            limit: self.one("limit", positive)?,
            sort: self.one("sort", name)?,
            fill: self.flag("fill")?,
            exclude: self.many("exclude", any)?,
            id: self.one("id", any)?,
            plain_items: self.flag("plain_items")?,
            threads: self.one("threads", parse::processes)?,
            memory: self.memory()?,
            input: self.input()?,
            catalog: self.catalog()?,
        })
    }

    pub fn evaluate_options(&self) -> PyResult<EvaluateOptions> {
        Ok(EvaluateOptions {
            save: self.path("save")?,
            limit: self.one("limit", positive)?,
            min_count: self.one("min_count", positive)?,
            min_customers: self.one("min_customers", whole)?,
        })
    }

    pub fn query(&self, command: &str) -> PyResult<Query> {
        let (usual, usual_rules) = (Query::default(), RuleQuery::default());
        let rules = RuleQuery {
            min_confidence: self
                .one("min_confidence", parse::share)?
                .unwrap_or(usual_rules.min_confidence),
            max_antecedent: self.one("max_antecedent", positive)?.unwrap_or(usize::MAX),
            max_consequent: self.one("max_consequent", positive)?.unwrap_or(usize::MAX),
            non_redundant: self.flag("non_redundant")?,
            significant: self.one("significant", parse::share)?.map(|risk| risk.rounded()),
            min_interest: self.one("min_interest", parse::interest)?.or(usual_rules.min_interest),
        };
        let pairs = PairQuery { apart: self.flag("apart")?, all: self.flag("all")? };
        let comparison = Comparison { from: self.one("from_", any)?, to: self.one("to", any)? };
        let mut bounds = self.many("min", |text| parse::bound(text, true))?;
        bounds.extend(self.many("max", |text| parse::bound(text, false))?);
        let lift = |limit| cobasket_core::Bound { measure: Measure::Lift, limit, is_least: true };
        bounds.extend(self.one("min_lift", any)?.map(lift));
        let measures = self.listed("measures", parse::measure_or_all)?;
        Ok(Query {
            min_support: self.one("min_support", parse::support)?,
            min_count: self.one("min_count", positive)?.map(Count),
            top: self.one("top", positive)?,
            min_length: self.one("min_length", positive)?.unwrap_or(usual.min_length),
            max_length: self.one("max_length", positive)?.unwrap_or(usual.max_length),
            kind: Kind::of(self.flag("closed")?, self.flag("maximal")?),
            constraints: Constraints {
                containing: self.many("containing", any)?,
                antecedent: self.many("antecedent", any)?,
                consequent: self.many("consequent", any)?,
                antecedent_from: self.many("antecedent_from", any)?,
                consequent_from: self.many("consequent_from", any)?,
            },
            bounds,
            all_measures: measures.contains(&None),
            measures: measures.into_iter().map_while(|measure| measure).collect(),
            sort: self.one("sort", any)?,
            limit: self.one("limit", positive)?,
            max_results: self.one("max_results", positive)?.unwrap_or(usual.max_results),
            count_only: self.flag("count_only")?,
            across: self.one("across", any)?,
            within: self.one("within", any)?,
            min_customers: self.one("min_customers", whole)?,
            rules: matches!(command, "rules" | "compare").then_some(rules),
            pairs: (command == "pairs").then_some(pairs),
            compare: (command == "compare").then_some(comparison),
            ..usual
        })
    }

    pub fn cluster(&self) -> PyResult<ClusterOptions> {
        Ok(ClusterOptions {
            local_workers: self.one("local_workers", parse::processes)?,
            workers: self.listed("workers", parse::address)?,
            expect_workers: self.one("expect_workers", positive)?,
            shared_storage: self.flag("shared_storage")?,
            wait: self.one("wait", whole)?,
            strategy: self.one("strategy", any)?,
            holds_one_table: self.flag("holds_one_table")?,
            process: ProcessOptions {
                threads: self.one("threads", parse::processes)?,
                credentials: self.path("credentials")?.map(Into::into),
                insecure: self.flag("insecure")?,
                kernel: self.one("kernel", any)?,
                memory: self.memory()?,
            },
        })
    }

    fn memory(&self) -> PyResult<MemoryOptions> {
        let memory_limit = self.one("memory_limit", parse::memory_limit)?;
        Ok(MemoryOptions { memory_limit, spill_above: self.one("spill_above", any)? })
    }

    fn input(&self) -> PyResult<ReadOptions> {
        Ok(ReadOptions {
            layout: self.one("layout", name)?,
            items: self.one("items", any)?,
            item_delimiter: self.one("item_delimiter", any)?,
            yes: self.one("yes", any)?,
            ignore: self.many("ignore", any)?,
            categorical: self.many("categorical", any)?,
            basket: self.many("basket", any)?,
            item: self.one("item", any)?,
            customer: self.one("customer", any)?,
            value: self.one("value", any)?,
            time: self.one("time", any)?,
            shared_keys: self.one("shared_keys", name)?,
            conditions: self.many("where", any)?,
            by: Some(self.many::<String>("by", any)?.join(",")).filter(|by| !by.is_empty()),
            time_zone: self.one("time_zone", any)?,
            fill_down: self.flag("fill_down")?,
            fold_case: self.flag("fold_case")?,
            delimiter: self.one("delimiter", any)?,
            escape: self.one("escape", any)?,
            encoding: self.one("encoding", any)?,
            header: self.flag("header")?,
            no_header: self.flag("no_header")?,
            skip_lines: self.one("skip_lines", whole)?,
            date_order: self.one("date_order", name)?,
            decimal: self.one("decimal", name)?,
            sheet: self.one("sheet", any)?,
            ..ReadOptions::default()
        })
    }

    fn catalog(&self) -> PyResult<CatalogOptions> {
        Ok(CatalogOptions {
            catalog: self.single("catalog")?.map(|it| input(&it)).transpose()?,
            catalog_key: self.one("catalog_key", any)?,
            catalog_encoding: self.one("catalog_encoding", any)?,
            label: self.one("label", any)?,
            roll_up: self.one("roll_up", any)?,
            levels: self.many("levels", any)?,
            unlisted: self.one("unlisted", name)?,
            ..CatalogOptions::default()
        })
    }

    pub fn inputs(&self, keyword: &str) -> PyResult<Vec<Input>> {
        self.values(keyword)?.iter().map(input).collect()
    }

    pub fn path(&self, keyword: &str) -> PyResult<Option<PathBuf>> {
        self.single(keyword)?.map(|path| path.extract()).transpose()
    }

    pub fn one<T>(&self, keyword: &str, parse: impl Parse<T>) -> PyResult<Option<T>> {
        self.single(keyword)?
            .map(|value| self.parsed(keyword, &text(keyword, &value)?, &parse))
            .transpose()
    }

    fn many<T>(&self, keyword: &str, parse: impl Parse<T>) -> PyResult<Vec<T>> {
        self.values(keyword)?
            .iter()
            .map(|it| self.parsed(keyword, &text(keyword, it)?, &parse))
            .collect()
    }

    /// As [`many`](Self::many), where one text may hold several values between commas.
    fn listed<T>(&self, keyword: &str, parse: impl Parse<T>) -> PyResult<Vec<T>> {
        let texts: Vec<String> = self.many(keyword, any)?;
        texts
            .iter()
            .flat_map(|it| it.split(','))
            .map(|it| self.parsed(keyword, it, &parse))
            .collect()
    }

    fn parsed<T>(&self, keyword: &str, text: &str, parse: &impl Parse<T>) -> PyResult<T> {
        let name = if self.0.contains(keyword)? { keyword.to_owned() } else { variable(keyword) };
        let start = Message::from(format!("invalid value '{text}' for {name}: "));
        parse(text).map_err(|why| raise(Error::Input(start.and(why))))
    }

    fn flag(&self, keyword: &str) -> PyResult<bool> {
        let Some(value) = self.single(keyword)? else { return Ok(false) };
        let is_off =
            |text: &str| ["n", "no", "f", "false", "off", "0"].contains(&&*text.to_lowercase());
        match self.0.contains(keyword)? {
            true => value.extract().map_err(|_| refusal(keyword, " is True or False".into())),
            false => Ok(!is_off(&value.to_string())),
        }
    }

    fn single(&self, keyword: &str) -> PyResult<Option<Bound<'py, PyAny>>> {
        let mut values = self.values(keyword)?;
        if values.len() > 1 {
            Err(refusal(keyword, " takes one value".into()))
        } else {
            Ok(values.pop())
        }
    }

    /// The values given for a keyword, or else the value of its `COBASKET_*` variable.
    fn values(&self, keyword: &str) -> PyResult<Vec<Bound<'py, PyAny>>> {
        if let Some(values) = self.0.get_item(keyword)? {
            return values.extract();
        }
        let overrides = |(given, others): (&str, &[&str])| {
            others.contains(&keyword) && self.0.contains(given).unwrap_or(false)
        };
        let applies = WITH_VARIABLE.contains(&keyword)
            && !ClusterOptions::OVERRIDES.into_iter().any(overrides);
        let value = applies.then(|| env::var_os(variable(keyword))).flatten();
        value
            .iter()
            .filter(|it| !it.is_empty())
            .map(|it| it.into_bound_py_any(self.0.py()))
            .collect()
    }
}

pub trait Parse<T>: Fn(&str) -> Result<T, Message> {}

impl<T, F: Fn(&str) -> Result<T, Message>> Parse<T> for F {}

/// Reads a value of any type that reads itself.
pub fn any<T: FromStr<Err: Display>>(text: &str) -> Result<T, Message> {
    text.parse().map_err(|error: T::Err| error.to_string().into())
}

pub fn whole<T: FromStr>(text: &str) -> Result<T, Message> {
    text.parse().map_err(|_| "write a whole number".into())
}

fn variable(keyword: &str) -> String {
    format!("COBASKET_{}", keyword.to_uppercase())
}

fn input(value: &Bound<'_, PyAny>) -> PyResult<Input> {
    match value.cast::<Frame>() {
        Ok(frame) => Ok(Input::Frame(Arc::clone(&frame.get().0))),
        Err(_) => value.extract().map(Input::Path),
    }
}

fn text(keyword: &str, value: &Bound<'_, PyAny>) -> PyResult<String> {
    match value.is_instance_of::<PyBool>() {
        true => Err(refusal(keyword, " takes a value, and is not True or False".into())),
        false => value.str()?.extract(),
    }
}

fn refusal(keyword: &str, fault: Message) -> PyErr {
    raise(Error::Input(Message::from(keyword.to_owned()).and(fault)))
}
