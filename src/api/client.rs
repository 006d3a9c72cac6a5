//! Leptos's client, except that a proxy's refusal of a large request is told from a server that is down.

use futures::{Sink, Stream};
use leptos::server_fn::Bytes;
use leptos::server_fn::client::Client;
use leptos::server_fn::client::browser::BrowserClient;
use leptos::server_fn::request::browser::BrowserRequest;
use leptos::server_fn::response::ClientRes;
use leptos::server_fn::response::browser::BrowserResponse;

use crate::domain::protocol::Failure;

pub struct Browser;

impl Client<Failure> for Browser {
    type Request = BrowserRequest;
    type Response = BrowserResponse;

    async fn send(request: BrowserRequest) -> Result<BrowserResponse, Failure> {
        let response = <BrowserClient as Client<Failure>>::send(request).await?;
        match ClientRes::<Failure>::status(&response) {
            status @ 400.. => Err(Failure::answered(status, &ClientRes::<Failure>::try_into_string(response).await?)),
            _ => Ok(response),
        }
    }

    fn open_websocket(
        path: &str,
    ) -> impl Future<
        Output = Result<
            (impl Stream<Item = Result<Bytes, Bytes>> + Send + 'static, impl Sink<Bytes> + Send + 'static),
            Failure,
        >,
    > + Send {
        <BrowserClient as Client<Failure>>::open_websocket(path)
    }

    fn spawn(future: impl Future<Output = ()> + Send + 'static) {
        <BrowserClient as Client<Failure>>::spawn(future);
    }
}
