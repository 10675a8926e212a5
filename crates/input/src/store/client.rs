//! Makes the client of a store, with the credentials that the store's own tools would use.

use std::env;
use std::str::FromStr;
use std::sync::Arc;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use object_store::aws::{AmazonS3Builder, AmazonS3ConfigKey as S3};
use object_store::azure::{AzureConfigKey as Azure, MicrosoftAzureBuilder};
use object_store::gcp::GoogleCloudStorageBuilder;
use object_store::http::HttpBuilder;
use object_store::{Certificate, ClientOptions, HeaderMap, HeaderValue, ObjectStore, RetryConfig};
use percent_encoding::percent_decode_str;

use super::address::{Address, Service};
use super::profile::{Profile, variable};
use crate::error::{InputError, Result};

/// A request fails, to be tried again, once no byte has come for `silence`.
pub(super) fn connect(address: &Address, silence: Duration) -> Result<Arc<dyn ObjectStore>> {
    if address.service != Service::Web && (address.login.is_some() || address.query.is_some()) {
        return Err(InputError::new("the URL of a bucket takes no password or query")
            .hint("giving the credentials in the variables that the store's own tools read"));
    }
    // It fails only if the program has chosen a provider already.
    #[expect(
        deprecated,
        reason = "only aws-lc has post-quantum key exchange, and it is a heavy build"
    )]
    let _ = rustls::crypto::ring::default_provider().install_default();
    // An endpoint is plain HTTP only where the user wrote it so.
    let options = ClientOptions::new().with_allow_http(!address.origin().starts_with("https:"));
    let options = options.with_timeout_disabled().with_read_timeout(silence);
    // An image with nothing but this program has no certificates of its own.
    build(address, options.clone()).or_else(|_| {
        let roots = webpki_root_certs::TLS_SERVER_ROOT_CERTS.iter();
        let roots = roots.filter_map(|it| Certificate::from_der(it).ok());
        let bare = options.with_no_system_certificates(true);
        build(address, roots.fold(bare, ClientOptions::with_root_certificate))
    })
}

fn build(address: &Address, options: ClientOptions) -> Result<Arc<dyn ObjectStore>> {
    // The bucket retries whole requests itself, under one limit.
    let retry = RetryConfig { max_retries: 0, ..RetryConfig::default() };
    let name = &address.host;
    Ok(match address.service {
        Service::S3 => {
            let builder = s3(AmazonS3Builder::new().with_client_options(options))?;
            Arc::new(builder.with_bucket_name(name).with_retry(retry).build().map_err(unusable)?)
        }
        Service::Google => {
            let builder = GoogleCloudStorageBuilder::new().with_client_options(options);
            let builder = settings("GOOGLE_").fold(builder, |all, it| all.with_config(it.0, it.1));
            Arc::new(builder.with_bucket_name(name).with_retry(retry).build().map_err(unusable)?)
        }
        Service::Azure => {
            let builder = azure(MicrosoftAzureBuilder::from_env().with_client_options(options));
            Arc::new(builder.with_container_name(name).with_retry(retry).build().map_err(unusable)?)
        }
        Service::Web => {
            let query = address.query.as_ref().map(|it| format!("?{it}")).unwrap_or_default();
            let builder = HttpBuilder::new().with_url(format!("{}/{query}", address.origin()));
            let options = options.with_default_headers(login(address));
            let client = builder.with_client_options(options).with_retry(retry).build();
            Arc::new(client.map_err(|_| InputError::new("this is not a valid URL"))?)
        }
    })
}

/// The variables with this prefix that the library knows.
fn settings<K: FromStr>(prefix: &str) -> impl Iterator<Item = (K, String)> {
    env::vars_os().filter_map(move |(name, _)| {
        let name = name.to_str().filter(|it| it.starts_with(prefix))?;
        Some((name.to_lowercase().parse().ok()?, variable(name)?))
    })
}

fn s3(builder: AmazonS3Builder) -> Result<AmazonS3Builder> {
    let mut builder = settings("AWS_").fold(builder, |all, it| all.with_config(it.0, it.1));
    let is_on = |name| variable(name).is_some_and(|it| it.eq_ignore_ascii_case("true"));
    let (profile, is_public) = (Profile::current(), is_on("AWS_SKIP_SIGNATURE"));
    let mut wanted = vec![(S3::Region, "region"), (S3::Endpoint, "endpoint_url")];
    let has_any = |builder: &AmazonS3Builder, keys: &[S3]| {
        is_public || keys.iter().any(|it| builder.get_config_value(it).is_some())
    };
    if !has_any(&builder, &[S3::AccessKeyId, S3::SecretAccessKey, S3::WebIdentityTokenFile]) {
        profile.check()?;
        wanted.push((S3::AccessKeyId, "aws_access_key_id"));
        wanted.push((S3::SecretAccessKey, "aws_secret_access_key"));
        wanted.push((S3::Token, "aws_session_token"));
    }
    for (key, setting) in wanted {
        if let (None, Some(value)) = (builder.get_config_value(&key), profile.get(setting)) {
            builder = builder.with_config(key, value);
        }
    }
    let sources = [
        S3::AccessKeyId,
        S3::WebIdentityTokenFile,
        S3::ContainerCredentialsRelativeUri,
        S3::ContainerCredentialsFullUri,
    ];
    if is_on("AWS_EC2_METADATA_DISABLED") && !has_any(&builder, &sources) {
        return Err(InputError::new("there are no credentials for its store")
            .hint("AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE")
            .hint("AWS_SKIP_SIGNATURE=true, if the bucket is public"));
    }
    Ok(builder)
}

/// Adds the variables of the `az` command, which the library spells otherwise.
fn azure(builder: MicrosoftAzureBuilder) -> MicrosoftAzureBuilder {
    let connection = variable("AZURE_STORAGE_CONNECTION_STRING").unwrap_or_default();
    let names = [
        (Azure::AccountName, "AccountName", "AZURE_STORAGE_ACCOUNT"),
        (Azure::AccessKey, "AccountKey", "AZURE_STORAGE_KEY"),
        (Azure::SasKey, "SharedAccessSignature", "AZURE_STORAGE_SAS_TOKEN"),
        (Azure::Endpoint, "BlobEndpoint", "AZURE_STORAGE_SERVICE_ENDPOINT"),
    ];
    names.into_iter().fold(builder, |builder, (key, field, name)| {
        let mut fields = connection.split(';').filter_map(|it| it.split_once('='));
        let stated = fields.find(|it| it.0 == field).map(|it| it.1.to_owned());
        stated.or_else(|| variable(name)).into_iter().fold(builder, |it, v| it.with_config(key, v))
    })
}

/// The header that carries a URL's user and password.
fn login(address: &Address) -> HeaderMap {
    let header = |login: &String| {
        let mut pair: Vec<u8> = percent_decode_str(login).collect();
        pair.extend((!login.contains(':')).then_some(b':'));
        let mut value = HeaderValue::from_str(&format!("Basic {}", BASE64_STANDARD.encode(pair)));
        value.iter_mut().for_each(|it| it.set_sensitive(true));
        Some((reqwest::header::AUTHORIZATION, value.ok()?))
    };
    address.login.iter().filter_map(header).collect()
}

/// Only the start of the library's message is kept, as the rest may quote a setting.
fn unusable(error: object_store::Error) -> InputError {
    let text = std::error::Error::source(&error).map(ToString::to_string).unwrap_or_default();
    let cause = text.split([':', '"', '\'']).next().unwrap_or_default().trim();
    InputError::new(format!("the settings of its store cannot be used: {cause}"))
}
